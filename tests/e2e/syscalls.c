/* The system call filter, and the options that widen it. */
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include "harness/shell.h"

SUITE(syscalls);

#define EVERYTHING "--nest --devel --multiarch "

static void refused_unless(const char *action, const char *option)
{
	prints(format(EXEC "attempt %s", action), "EPERM");
	prints(format(EXEC "%s attempt %s", option, action), "ok");
}

/* Outside, the kernel either obeys or has a reason of its own, which is never EPERM here. */
static void always_refused(const char *action)
{
	cr_expect_str_neq(succeeds(format("attempt %s", action)), "EPERM", "%s", action);
	prints(format(EXEC EVERYTHING "attempt %s", action), "EPERM");
}

Test(syscalls, typing_into_a_terminal_is_always_refused)
{
	const unsigned long requests[] = {TIOCSTI, TIOCLINUX};

	for (size_t i = 0; i < COUNT_OF(requests); i++) {
		prints(format(EXEC "attempt ioctl %lu", requests[i]), "EPERM");
		always_refused(format("ioctl %lu", requests[i]));
		always_refused(format("ioctl 0xdeadbeef%08lx", requests[i]));
	}
	prints(format(EXEC "attempt ioctl %d", TIOCSWINSZ), "ok");
}

#ifdef __x86_64__
Test(syscalls, foreign_abis_need_multiarch_and_get_the_same_rules)
{
	prints(EXEC "attempt getpid32", "ENOSYS");
	prints(EXEC "--multiarch attempt getpid32", "ok");
	prints(format(EXEC "attempt ioctl32 %d", TIOCSTI), "ENOSYS");
	prints(format(EXEC "--multiarch attempt ioctl32 %d", TIOCSWINSZ), "ok");
	always_refused(format("ioctl32 %d", TIOCSTI));
	always_refused(format("ioctl32 %d", TIOCLINUX));
	prints(format(EXEC EVERYTHING "attempt syscall %d", 0x40000000 + 514), "ENOSYS");
}

Test(syscalls, a_32_bit_program_is_told_what_it_lacks)
{
	succeeds("echo '.globl _start; _start: mov $1, %eax; mov $7, %ebx; int $0x80; hlt' |"
		 "gcc -m32 -nostdlib -static -x assembler -o old -");
	exits("fortify exec --ro . ./old", 139, "add --multiarch");
	exits("fortify exec --ro . --multiarch ./old", 7, "");
}
#endif

Test(syscalls, known_calls_get_eperm_and_unknown_ones_enosys)
{
	always_refused("keyctl");
	always_refused(format("syscall %d", SYS_io_uring_setup));
	prints("attempt clone3", "EINVAL");
	prints(EXEC EVERYTHING "attempt clone3", "ENOSYS");
	prints(EXEC "attempt syscall 1000", "ENOSYS");
}

Test(syscalls, only_common_socket_families_are_allowed)
{
	prints(format(EXEC "attempt socket %d", AF_INET), "ok");
	prints(format(EXEC "attempt socket %d", AF_NETLINK), "ok");
	always_refused(format("socket %d", AF_VSOCK));
	always_refused(format("socket 0x1%08x", AF_VSOCK));
}

Test(syscalls, userns_allows_namespaces_but_no_mounting)
{
	refused_unless("userns", "--userns");
	prints(EXEC "--userns attempt mount", "EPERM");
	prints(EXEC "--userns --no-userns attempt userns", "EPERM");
}

Test(syscalls, chroot_needs_a_user_namespace)
{
	exits("fortify exec /usr/sbin/chroot / true", 125, "not permitted");
	succeeds("fortify exec --userns unshare -r /usr/sbin/chroot / true");
}

Test(syscalls, nest_allows_other_sandboxes)
{
	refused_unless("mount", "--nest");
	prints(EXEC "--nest fortify exec echo nested", "nested");
	refuses(EXEC "fortify exec true", "start the outer one with --nest");
}

Test(syscalls, nesting_cannot_make_a_share_writable)
{
	const char *remount = "--nest unshare -Urm sh -c 'mount -o remount,bind,rw . ; touch new'";

	fails(format("fortify exec --ro . %s", remount), "Read-only file system");
	succeeds(format("fortify exec --rw . %s", remount));
}

Test(syscalls, devel_allows_debuggers)
{
	refused_unless("ptrace", "--devel");
}

Test(syscalls, calls_can_be_allowed_and_denied)
{
	prints(EXEC "attempt keyctl; " EXEC "--allow-syscall keyctl attempt keyctl", "EPERM\nok");
	prints(EXEC "--allow-syscall keyctl --deny-syscall keyctl attempt keyctl", "EPERM");
	prints(EXEC "--devel --deny-syscall ptrace attempt ptrace", "EPERM");
	prints(EXEC "--deny-syscall sendmsg --deny-syscall wait4 --deny-syscall poll echo ok",
	       "ok");
	prints(EXEC "--allow-syscall ioctl attempt ioctl 0x5412", "EPERM");
	exits(EXEC "--allow-syscall clone3 true", 0, "also allows nested namespaces");
	refuses(EXEC "--allow-syscall TIOCSTI true", "cannot be allowed");
	refuses(EXEC "--deny-syscall no_such_call true", "no such system call");
}

Test(syscalls, socket_families_can_be_allowed_and_denied)
{
	prints(EXEC "attempt socket 2; " EXEC "--deny-socket inet attempt socket 2", "ok\nEPERM");
	prints(EXEC "--deny-socket unix attempt socket 1; " EXEC
		    "--deny-socket unix attempt socket 2",
	       "EPERM\nok");
	prints(EXEC "attempt socket 38; " EXEC "--allow-socket alg attempt socket 40",
	       "EPERM\nEPERM");
	cr_assert_str_eq(succeeds(EXEC "--allow-socket AF_ALG attempt socket 38"),
			 succeeds("attempt socket 38"));
}

/* Inside, each gets the kernel's own answer, whether or not this kernel has it. */
Test(syscalls, the_newest_calls_pass_and_can_be_denied_by_name)
{
	static const struct {
		const char *name;
		int number;
	} calls[] = {{.name = "statmount", .number = 457},
		     {.name = "listmount", .number = 458},
		     {.name = "mseal", .number = 462},
		     {.name = "getxattrat", .number = 464}};

	for (size_t i = 0; i < COUNT_OF(calls); i++) {
		const char *attempt = format("attempt syscall %d", calls[i].number);

		prints(format(EXEC "%s", attempt), succeeds(attempt));
		exits(format(EXEC "--multiarch --monitor=syscall --deny-syscall %s %s | grep EPERM",
			     calls[i].name, attempt),
		      0, format("refused %s", calls[i].name));
	}
}
