#include "base/fd.h"
#include "feature/desktop/wayland/context.h"
#include "feature/desktop/wayland/wayland.h"
#include "proxy/dialer.h"
#include "proxy/wayland/filter.h"

int wayland_start(const struct plan *plan, struct helpers *helpers, int listener, int *lifeline,
		  struct error *err)
{
	const struct service_filter filter = {.server = wayland_plan(plan)->compositor,
					      .listener = listener};
	AUTO_CLOSE int socket = -1;

	if (!wayland_plan(plan)->is_filtered)
		return wayland_serve(plan, listener, lifeline, err);
	TRY(dialer_start_with_filter(filter, ROLE_WAYLAND, wayland_filter_serve, helpers, &socket,
				     err));
	return message_expect(socket, WAYLAND_FILTER_READY, NULL, err);
}
