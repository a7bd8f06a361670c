#include <errno.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>

#include "base/fd.h"
#include "base/kernel.h"
#include "base/message.h"
#include "base/signals.h"
#include "proxy/login/login.h"

enum {
	/* A program may write its log beside its login all the time. */
	REST_MS = 50
};

static int keep_to_states(const struct login_order *order)
{
	const uint64_t first_rights = LANDLOCK_ACCESS_FS_REFER - 1;
	const struct kernel_landlock_ruleset wanted = {
		.handled_access_fs = order->landlock_abi < LANDLOCK_ABI_TRUNCATE
					     ? first_rights
					     : first_rights | LANDLOCK_ACCESS_FS_TRUNCATE};
	AUTO_CLOSE int ruleset =
		(int)syscall(SYS_landlock_create_ruleset, &wanted, sizeof(wanted), 0);

	if (ruleset < 0 || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0)
		return -1;
	for (size_t side = 0; side < LOGIN_SIDES; side++)
		if (kernel_landlock_allow(ruleset, order->states[side], first_rights) < 0)
			return -1;
	return (int)syscall(SYS_landlock_restrict_self, ruleset, 0);
}

int login_enter(void *self, int socket, struct error *err)
{
	static struct arena arena; /* For as long as the helper lives. */
	struct login_order *order = self;
	const size_t count = order->files.count * LOGIN_SIDES;

	order->watches = arena_alloc(&arena, count * sizeof(int));
	for (size_t i = 0; i < count; i++)
		order->watches[i] = -1;
	order->signals = signals_open();
	if (order->signals < 0 || (order->landlock_abi > 0 && keep_to_states(order) < 0))
		return error_errno(err, "cannot confine its helper");
	return 0;
}

/* A copy that nobody has asked for fails in silence. The next change, or the exit, repeats it. */
int login_serve(void *self, int socket, struct error *err)
{
	const struct login_order *order = self;
	struct pollfd waits[] = {{.fd = socket, .events = POLLIN},
				 {.fd = order->signals, .events = POLLIN}};

	while (poll(waits, COUNT_OF(waits), -1) >= 0 || errno == EINTR) {
		const bool is_asked = waits[0].revents;
		struct signalfd_siginfo heard;

		if (is_asked)
			TRY(message_expect(socket, LOGIN_COPY, NULL, err));
		while (read(order->signals, &heard, sizeof(heard)) > 0)
			continue;

		const int result = login_copy(order, err);

		if (!is_asked)
			poll(waits, 1, REST_MS);
		else if (result < 0)
			message_send_failure(socket, err);
		else
			message_send(socket, LOGIN_COPIED, 0);
	}
	return error_errno(err, "its helper cannot wait");
}
