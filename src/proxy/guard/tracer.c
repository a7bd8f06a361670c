/*
 * Hears of calls through ptrace. The guard attaches to init, and so to all that init starts. A
 * process that slips away (CLONE_UNTRACED) gets ENOSYS for each call that is watched.
 */
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include "proxy/guard/registers.h"
#include "proxy/guard/resume.h"
#include "proxy/guard/state.h"

enum {
	RETURN_STOP = SIGTRAP | 0x80
};

struct tracer {
	struct guard *guard;
	LIST(struct seccomp_notif) open_calls; /* Those whose result the monitor waits for. */
	struct resumed_writes writes;
};

/* Without PTRACE_O_EXITKILL, a call that was waiting would go ahead when the guard died. */
bool tracer_attach(pid_t init)
{
	const long options = PTRACE_O_TRACESECCOMP | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
			     PTRACE_O_TRACECLONE | PTRACE_O_TRACESYSGOOD | PTRACE_O_EXITKILL;

	return REGISTERS_ARE_KNOWN && ptrace(PTRACE_SEIZE, init, NULL, options) == 0;
}

static int resume(pid_t pid, int signal)
{
	return (int)ptrace(PTRACE_CONT, pid, NULL, (long)signal);
}

static int resume_until_call_stop(pid_t pid)
{
	return (int)ptrace(PTRACE_SYSCALL, pid, NULL, 0L);
}

static bool close_call(struct tracer *tracer, pid_t pid, struct seccomp_notif *closed)
{
	LIST_EACH(call, tracer->open_calls) {
		if (call->pid != (uint32_t)pid)
			continue;
		*closed = *call;
		*call = tracer->open_calls.items[--tracer->open_calls.count];
		return true;
	}
	return false;
}

static int on_call(struct tracer *tracer, pid_t pid)
{
	struct __ptrace_syscall_info info = {0};

	if (ptrace(PTRACE_GET_SYSCALL_INFO, pid, sizeof(info), &info) < 0)
		return -1;

	struct seccomp_notif call = {.pid = (uint32_t)pid,
				     .data = {.nr = (int)info.seccomp.nr, .arch = info.arch}};

	memcpy(call.data.args, info.seccomp.args, sizeof(call.data.args));

	/* A filter of the command's own gets what it would without a tracer. */
	const int error = info.seccomp.ret_data == WATCH_TRACE_DATA
				  ? guard_judge(tracer->guard, &call)
				  : ENOSYS;

	if (error == GUARD_NO_ANSWER)
		return 0;
	if (error && registers_refuse_call(pid, error) < 0)
		return -1;
	if (error || !monitor_is_concerned(tracer->guard, &call))
		return resume(pid, 0);
	if (tracer->guard->plan->records) {
		monitor_observe(tracer->guard, &call);
		return resume(pid, 0);
	}
	close_call(tracer, pid, &(struct seccomp_notif){0});
	LIST_ADD(&tracer->guard->arena, tracer->open_calls, call);
	return resume_until_call_stop(pid);
}

/* The monitor looks at a path only once it has failed, so a stalled file system holds only the
 * caller. */
static int on_return(struct tracer *tracer, pid_t pid)
{
	struct __ptrace_syscall_info info = {0};
	struct seccomp_notif call;

	if (ptrace(PTRACE_GET_SYSCALL_INFO, pid, sizeof(info), &info) < 0)
		return -1;
	/* The kernel's own codes, for a call that a signal has interrupted, are below these. */
	if (close_call(tracer, pid, &call) && info.exit.is_error && info.exit.rval >= -EHWPOISON &&
	    info.exit.rval != -EINTR)
		monitor_observe(tracer->guard, &call);
	return resume(pid, 0);
}

static int on_stop(struct tracer *tracer, pid_t pid, int status)
{
	const int event = status >> 16;
	const int number = WSTOPSIG(status);

	const bool was_writing = event && resume_give_up(&tracer->writes, pid);

	if (event == PTRACE_EVENT_SECCOMP)
		return was_writing ? resume(pid, 0) : on_call(tracer, pid);
	if (number == RETURN_STOP)
		return resume_at_call_stop(&tracer->writes, pid) ? resume_until_call_stop(pid)
								 : on_return(tracer, pid);
	/* Job control: it stays stopped until SIGCONT. */
	if (event == PTRACE_EVENT_STOP && number != SIGTRAP)
		return (int)ptrace(PTRACE_LISTEN, pid, NULL, 0L);
	/* Only an init that is not traced is safe from a SIGSTOP of the sandbox's. */
	if (event || (pid == tracer->guard->init && number == SIGSTOP))
		return resume(pid, 0);
	return resume_at_signal(&tracer->writes, pid, number) ? resume_until_call_stop(pid)
							      : resume(pid, number);
}

int tracer_serve(struct guard *guard, struct error *err)
{
	struct tracer tracer = {.guard = guard, .writes = {.arena = &guard->arena}};
	int status = 0;

	for (pid_t pid; (pid = waitpid(-1, &status, __WALL)) > 0 || errno == EINTR;) {
		if (pid > 0 && !WIFSTOPPED(status)) {
			close_call(&tracer, pid, &(struct seccomp_notif){0});
			resume_give_up(&tracer.writes, pid);
		}
		/* ESRCH: it has been killed since it stopped. */
		if (pid > 0 && WIFSTOPPED(status) && on_stop(&tracer, pid, status) < 0 &&
		    errno != ESRCH)
			return error_errno(err, "cannot answer a system call");
	}
	return errno == ECHILD ? 0 : error_errno(err, "cannot wait for the sandbox's processes");
}
