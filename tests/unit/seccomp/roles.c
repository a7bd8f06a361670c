/* What each role's filter refuses, as the kernel answers a helper that helper_start() has made. */
#include <criterion/criterion.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/netlink.h>
#include <linux/sockios.h>
#include <netinet/in.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "helper/helper.h"
#include "seccomp/names.h"

#define ROLE(name) (1ULL << ROLE_##name)
#define NETWORKERS                                                                                 \
	(ROLE(RELAY) | ROLE(NETWORK_AGENT) | ROLE(RESOLVER) | ROLE(SEARCH) | ROLE(BROKER))
#define WALKERS (ROLE(KEEPER) | ROLE(SWEEPER) | ROLE(GIT_SERVER))
#define WRITERS (WALKERS | ROLE(LOGGER) | ROLE(LOGIN) | ROLE(DOCUMENTS) | ROLE(BROKER))
#define AT(pointer) ((long)(pointer))

enum {
	/* These stand for what only the helper knows. */
	SELF = -1001,
	SOCKET = -1002,
	PROCESS = -1003,
};

/* Each works without a filter, and touches only the helper that makes it. */
struct attempt {
	const char *call;
	long arguments[6];
	uint64_t allowed_to;
};

struct trial {
	const struct attempt *attempt;
	int number;
	long arguments[6];
};

static int prepare(void *self, int link, struct error *err)
{
	struct trial *trial = self;

	for (size_t i = 0; i < COUNT_OF(trial->arguments); i++) {
		const long given = trial->attempt->arguments[i];

		trial->arguments[i] = given == SELF	 ? getpid()
				      : given == SOCKET	 ? socket(AF_INET, SOCK_STREAM, 0)
				      : given == PROCESS ? syscall(SYS_pidfd_open, getpid(), 0)
							 : given;
	}
	return 0;
}

static int call(void *self, int link, struct error *err)
{
	const struct trial *trial = self;
	const long *given = trial->arguments;
	const long result =
		syscall(trial->number, given[0], given[1], given[2], given[3], given[4], given[5]);

	return result < 0 ? errno : 0;
}

static int status_of(const struct helper_job *job)
{
	struct error err;
	const pid_t helper = helper_start(job, NULL, &err);

	cr_assert_gt(helper, 0, "%s", err.text);

	const int status = process_await(helper, -1);

	cr_assert(WIFEXITED(status), "%s: status %#x", roles[job->role].name, status);
	return WEXITSTATUS(status);
}

/* The roles that keep their rights are the control. */
static void try_in_every_role(const struct attempt *attempts, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		struct trial trial = {.attempt = &attempts[i],
				      .number = call_number(attempts[i].call)};

		for (enum role_id role = 0; role < ROLE_COUNT; role++) {
			const bool may =
				roles[role].keeps_rights || attempts[i].allowed_to >> role & 1;
			const int code = status_of(&(struct helper_job){
				.role = role, .enter = prepare, .serve = call, .argument = &trial});

			cr_expect_eq(code, may ? 0 : EPERM, "%s, attempt %zu, %s: %s",
				     roles[role].name, i, attempts[i].call, strerror(code));
		}
	}
}

Test(roles, only_these_keep_their_rights)
{
	const uint64_t trusted = ROLE(MOUNTER) | ROLE(GRANT) | ROLE(LEASE) | ROLE(UNDO) |
				 ROLE(OBJECTS) | ROLE(SECRETS) | ROLE(WATCHER) | ROLE(RUNNER) |
				 ROLE(DISPLAY);

	for (enum role_id role = 0; role < ROLE_COUNT; role++)
		cr_expect_eq(roles[role].keeps_rights, trusted >> role & 1, "%s", roles[role].name);
}

Test(roles, none_can_signal_a_process)
{
	const int nobody = 0;
	const struct f_owner_ex owner = {.type = F_OWNER_PID};
	const siginfo_t queued = {.si_code = SI_QUEUE};
	struct rlimit limit;
	const struct attempt attempts[] = {
		{.call = "kill", .arguments = {SELF}},
		{.call = "tkill", .arguments = {SELF}},
		{.call = "tgkill", .arguments = {SELF, SELF}},
		{.call = "rt_sigqueueinfo", .arguments = {SELF, 0, AT(&queued)}},
		{.call = "pidfd_send_signal", .arguments = {PROCESS}},
		{.call = "prlimit64", .arguments = {SELF, RLIMIT_CPU, 0, AT(&limit)}},
		{.call = "fcntl", .arguments = {SOCKET, F_SETOWN, SELF}},
		{.call = "fcntl", .arguments = {SOCKET, F_SETOWN | 1L << 32, SELF}},
		{.call = "fcntl", .arguments = {SOCKET, F_SETOWN_EX, AT(&owner)}},
		{.call = "fcntl", .arguments = {SOCKET, F_SETSIG, SIGKILL}},
		{.call = "fcntl", .arguments = {SOCKET, F_SETFL, O_ASYNC}},
		{.call = "fcntl",
		 .arguments = {SOCKET, F_SETFL, O_NONBLOCK},
		 .allowed_to = ROLE(RELAY)},
		{.call = "fcntl",
		 .arguments = {SOCKET, F_GETFL},
		 .allowed_to = ROLE(RELAY) | ROLE(BROKER) | WALKERS},
		{.call = "ioctl", .arguments = {SOCKET, FIOSETOWN, AT(&nobody)}},
		{.call = "ioctl", .arguments = {SOCKET, SIOCSPGRP, AT(&nobody)}},
		{.call = "ioctl", .arguments = {SOCKET, FIOASYNC, AT(&nobody)}},
	};

	try_in_every_role(attempts, COUNT_OF(attempts));
}

Test(roles, none_can_start_a_program_or_change_a_process)
{
	const char *const words[] = {"sh", "-c", "", NULL};
	char byte = 0;
	const struct iovec place = {.iov_base = &byte, .iov_len = 1};
	const struct attempt attempts[] = {
		{.call = "execve", .arguments = {AT("/bin/sh"), AT(words)}},
		{.call = "execveat", .arguments = {AT_FDCWD, AT("/bin/sh"), AT(words)}},
		{.call = "clone", .arguments = {SIGCHLD}},
		{.call = "ptrace", .arguments = {PTRACE_TRACEME}},
		{.call = "process_vm_writev", .arguments = {SELF, AT(&place), 1, AT(&place), 1}},
		{.call = "process_vm_readv",
		 .arguments = {SELF, AT(&place), 1, AT(&place), 1},
		 .allowed_to = ROLE(GUARD)},
		{.call = "mprotect", .arguments = {0, 0, PROT_EXEC}},
		{.call = "prctl", .arguments = {PR_SET_DUMPABLE, 1}},
		{.call = "unshare", .arguments = {CLONE_FS}},
	};

	try_in_every_role(attempts, COUNT_OF(attempts));
}

Test(roles, each_has_only_its_own_kinds_of_socket)
{
	const int on = 1;
	int ends[2];
	const struct attempt attempts[] = {
		{.call = "socket", .arguments = {AF_INET, SOCK_STREAM}, .allowed_to = NETWORKERS},
		{.call = "socket",
		 .arguments = {AF_INET, SOCK_DGRAM},
		 .allowed_to = ROLE(RESOLVER) | ROLE(SEARCH) | ROLE(BROKER)},
		{.call = "socket", .arguments = {AF_INET, SOCK_STREAM, IPPROTO_TCP}},
		{.call = "socket", .arguments = {AF_UNIX, SOCK_STREAM}, .allowed_to = ROLE(DIALER)},
		{.call = "socket", .arguments = {AF_UNIX, SOCK_DGRAM}},
		{.call = "socket",
		 .arguments = {AF_NETLINK, SOCK_RAW, NETLINK_ROUTE},
		 .allowed_to = ROLE(RELAY)},
		{.call = "socket", .arguments = {AF_NETLINK, SOCK_RAW, NETLINK_USERSOCK}},
		{.call = "socketpair", .arguments = {AF_UNIX, SOCK_DGRAM, 0, AT(ends)}},
		{.call = "socketpair",
		 .arguments = {AF_UNIX, SOCK_SEQPACKET, 0, AT(ends)},
		 .allowed_to = ROLE(RESOLVER)},
		{.call = "setsockopt",
		 .arguments = {SOCKET, SOL_SOCKET, SO_REUSEADDR, AT(&on), sizeof(on)},
		 .allowed_to = ROLE(NETWORK_AGENT)},
		{.call = "setsockopt",
		 .arguments = {SOCKET, SOL_SOCKET, SO_REUSEPORT, AT(&on), sizeof(on)}},
		/* The number of TCP_CONGESTION at another level. */
		{.call = "setsockopt",
		 .arguments = {SOCKET, IPPROTO_IP, IP_RECVTOS, AT(&on), sizeof(on)}},
		{.call = "getsockopt",
		 .arguments = {SOCKET, SOL_SOCKET, SO_TYPE, AT(ends),
			       AT(&(socklen_t){sizeof(int)})}},
	};

	try_in_every_role(attempts, COUNT_OF(attempts));
}

Test(roles, few_can_open_a_file_and_fewer_can_write_one)
{
	const uint64_t how[3] = {O_PATH};
	const struct attempt attempts[] = {
		{.call = "openat",
		 .arguments = {AT_FDCWD, AT("/dev/null"), O_RDONLY},
		 .allowed_to = WRITERS | ROLE(GUARD) | ROLE(RESOLVER)},
		{.call = "openat",
		 .arguments = {AT_FDCWD, AT("/dev/null"), O_WRONLY},
		 .allowed_to = WRITERS},
		{.call = "openat",
		 .arguments = {AT_FDCWD, AT("/dev/null"), O_RDONLY | O_TRUNC},
		 .allowed_to = WRITERS},
		{.call = "openat2",
		 .arguments = {AT_FDCWD, AT("/dev/null"), AT(how), sizeof(how)},
		 .allowed_to = WALKERS | ROLE(DIALER) | ROLE(LOGIN)},
		{.call = "fchmod",
		 .arguments = {SOCKET, 0600},
		 .allowed_to = ROLE(SWEEPER) | ROLE(GIT_SERVER) | ROLE(DOCUMENTS)},
	};

	try_in_every_role(attempts, COUNT_OF(attempts));
}

/* Its bits: TOKEN is set; its VALUE is still in memory; LOCALDOMAIN is set. */
static int find_variable(void *value, int link, struct error *err)
{
	return (getenv("TOKEN") != NULL) | (*(const char *)value != '\0') << 1 |
	       (getenv("LOCALDOMAIN") != NULL) << 2;
}

Test(roles, each_has_only_the_variables_of_its_row)
{
	setenv("TOKEN", "value", 1);
	setenv("LOCALDOMAIN", "test", 1);
	for (enum role_id role = 0; role < ROLE_COUNT; role++)
		cr_expect_eq(status_of(&(struct helper_job){.role = role,
							    .serve = find_variable,
							    .argument = getenv("TOKEN")}),
			     role == ROLE_RUNNER || role == ROLE_GRANT || role == ROLE_DISPLAY ||
					     role == ROLE_WATCHER
				     ? 7
			     : role == ROLE_RESOLVER ? 4
						     : 0,
			     "%s", roles[role].name);
}
