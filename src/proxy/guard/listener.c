/* Hears of calls through a seccomp listener, where ptrace is the command's or cannot be had. */
#include <errno.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "proxy/guard/state.h"

static int answer(struct guard *guard, int listener, const struct seccomp_notif *call)
{
	const int error = guard_judge(guard, call);
	struct seccomp_notif_resp response = {.id = call->id,
					      .error = -error,
					      .flags =
						      error ? 0 : SECCOMP_USER_NOTIF_FLAG_CONTINUE};

	if (error == GUARD_NO_ANSWER)
		return 0;
	if (!error && monitor_is_concerned(guard, call))
		monitor_observe(guard, call);
	return TEMP_FAILURE_RETRY(ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &response));
}

int listener_serve(struct guard *guard, int listener, struct error *err)
{
	for (;;) {
		struct pollfd polled = {.fd = listener, .events = POLLIN};
		struct seccomp_notif call = {0};

		if (poll(&polled, 1, -1) > 0 && !(polled.revents & POLLIN))
			return 0;
		/* ENOENT: the caller has been interrupted, or is dead. */
		if ((ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &call) < 0 ||
		     answer(guard, listener, &call) < 0) &&
		    errno != EINTR && errno != ENOENT)
			return error_errno(err, "cannot answer a system call");
	}
}
