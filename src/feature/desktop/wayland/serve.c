
#include <unistd.h>

#include "base/fd.h"
#include "base/socket.h"
#include "feature/desktop/wayland/context.h"
#include "feature/desktop/wayland/wayland.h"
#include "proxy/dialer.h"
#include "proxy/wayland/filter.h"

int wayland_start(const struct plan *plan, struct helpers *helpers, int listener, int *lifeline,
		  struct error *err)
{
	AUTO_CLOSE int dialer = -1;
	AUTO_CLOSE int ours = -1;
	AUTO_CLOSE int theirs = -1;
	pid_t child = -1;

	if (!wayland_plan(plan)->is_filtered)
		return wayland_serve(plan, listener, lifeline, err);
	if (dialer_start(wayland_plan(plan)->compositor, helpers, &dialer) >= 0 &&
	    socket_pair(&ours, &theirs) == 0)
		child = helpers_fork(helpers, "fortify-wayland", (int[]){listener, dialer, theirs},
				     3);
	if (child < 0)
		return error_errno(err, "cannot start the Wayland filter");
	if (child == 0) {
		wayland_filter_serve(listener, dialer, theirs, err);
		message_send_failure(theirs, err);
		_exit(0);
	}
	fd_close(&theirs);
	return message_expect(ours, WAYLAND_FILTER_READY, NULL, err);
}
