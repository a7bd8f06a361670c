/* Without namespaces: the calls that wait for the broker, and those that would get around it. */
#include <errno.h>
#include <fcntl.h>
#include <linux/netlink.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <seccomp.h>
#include <sys/syscall.h>

#include "seccomp/filter.h"
#include "seccomp/instructions.h"

#define TRAP SECCOMP_RET_USER_NOTIF
#define REFUSE(error) (SECCOMP_RET_ERRNO | (error))
/* clang-format off */
#define MASKED(number, bits, wanted) {.argument = (number), .mask = (bits), .value = (wanted)}
#define NO_SETTING(level, option) {SYS_setsockopt, REFUSE(EPERM), {IS(1, level), IS(2, option)}}
/* clang-format on */
#define IS(number, wanted) MASKED(number, UINT32_MAX, (uint32_t)(wanted))
#define HAS(number, bit) MASKED(number, bit, bit)
#define FROM_HERE IS(0, AT_FDCWD)

/* The first whose tests all pass gives the answer. */
struct trap {
	uint32_t call, answer;
	struct role_test tests[2];
};

/* Those that the C library makes for terminals, shared memory and temporary files. */
static const struct trap for_files[] = {
	/* The newest listener would answer in the broker's place, once that is gone. */
	{SYS_seccomp,
	 REFUSE(EBUSY),
	 {IS(0, SECCOMP_SET_MODE_FILTER), HAS(1, SECCOMP_FILTER_FLAG_NEW_LISTENER)}},
	{SYS_openat, TRAP, {FROM_HERE, HAS(2, O_RDWR)}},
	{SYS_openat, TRAP, {FROM_HERE, HAS(2, O_CREAT)}},
	{SYS_openat, TRAP, {FROM_HERE, MASKED(2, O_NOFOLLOW | O_DIRECTORY, O_NOFOLLOW)}},
#ifdef SYS_open
	{SYS_open, TRAP, {HAS(1, O_RDWR)}},
	{SYS_open, TRAP, {HAS(1, O_CREAT)}},
	{SYS_open, TRAP, {MASKED(1, O_NOFOLLOW | O_DIRECTORY, O_NOFOLLOW)}},
	{SYS_link, TRAP, {{0}}},
	{SYS_unlink, TRAP, {{0}}},
	{SYS_mkdir, TRAP, {{0}}},
#else
	{SYS_linkat, TRAP, {FROM_HERE}},
	{SYS_unlinkat, TRAP, {FROM_HERE}},
	{SYS_mkdirat, TRAP, {FROM_HERE}},
#endif
};

/* See base/loopback.h. Netlink's routing family lists the interfaces, and changes nothing. */
static const struct trap for_loopback[] = {
	{SYS_socket, TRAP, {IS(0, AF_INET)}},
	{SYS_socket, TRAP, {IS(0, AF_INET6)}},
	{SYS_socket, SECCOMP_RET_ALLOW, {IS(0, AF_NETLINK), IS(2, NETLINK_ROUTE)}},
	{SYS_socket, REFUSE(EPERM), {IS(0, AF_NETLINK)}},
	{SYS_bind, TRAP, {{0}}},
	{SYS_listen, TRAP, {{0}}},
	{SYS_connect, TRAP, {{0}}},
	/* These connect where Landlock does not look. */
	{SYS_sendto, REFUSE(EOPNOTSUPP), {HAS(3, MSG_FASTOPEN)}},
	{SYS_sendmsg, REFUSE(EOPNOTSUPP), {HAS(2, MSG_FASTOPEN)}},
	{SYS_sendmmsg, REFUSE(EOPNOTSUPP), {HAS(3, MSG_FASTOPEN)}},
	/* The kernel would announce the group on any device. */
	NO_SETTING(IPPROTO_IP, IP_ADD_MEMBERSHIP),
	NO_SETTING(IPPROTO_IP, IP_ADD_SOURCE_MEMBERSHIP),
	NO_SETTING(IPPROTO_IP, MCAST_JOIN_GROUP),
	NO_SETTING(IPPROTO_IP, MCAST_JOIN_SOURCE_GROUP),
	NO_SETTING(IPPROTO_IPV6, IPV6_JOIN_GROUP),
	NO_SETTING(IPPROTO_IPV6, MCAST_JOIN_GROUP),
	NO_SETTING(IPPROTO_IPV6, MCAST_JOIN_SOURCE_GROUP),
	NO_SETTING(IPPROTO_TCP, TCP_MD5SIG),
	NO_SETTING(IPPROTO_TCP, TCP_MD5SIG_EXT),
};

#define ADD(...) LIST_ADD(arena, *program, (struct sock_filter)__VA_ARGS__)

static void append(struct arena *arena, const struct trap *trap, filter_program *program)
{
	const uint8_t count = (trap->tests[0].mask != 0) + (trap->tests[1].mask != 0);

	ADD(LOAD(offsetof(struct seccomp_data, nr)));
	ADD(IF_EQUAL(trap->call, 0, 3 * count + 1));
	for (uint8_t i = 0; i < count; i++) {
		ADD(LOAD(ARGUMENT(trap->tests[i].argument)));
		ADD(BPF_STMT(BPF_ALU | BPF_AND | BPF_K, trap->tests[i].mask));
		ADD(IF_EQUAL(trap->tests[i].value, 0, 3 * (count - 1 - i) + 1));
	}
	ADD(BPF_STMT(BPF_RET | BPF_K, trap->answer));
}

void filter_append_traps(struct arena *arena, bool has_loopback, filter_program *program)
{
	ADD(LOAD(offsetof(struct seccomp_data, arch)));
	ADD(IF_EQUAL(seccomp_arch_native(), 1, 0));
	ADD(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW));
	for (size_t i = 0; i < COUNT_OF(for_files); i++)
		append(arena, &for_files[i], program);
	for (size_t i = 0; has_loopback && i < COUNT_OF(for_loopback); i++)
		append(arena, &for_loopback[i], program);
	ADD(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW));
}
