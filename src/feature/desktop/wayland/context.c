#include "feature/desktop/wayland/context.h"

#include "base/fd.h"
#include "feature/desktop/wayland/wayland.h"
#include "proxy/wayland/wire.h"

int wayland_serve(const struct plan *plan, int listener, int *lifeline, struct error *err)
{
	AUTO_CLOSE int hang_up = -1;
	struct wayland_batch batch = {0};
	struct wayland_event event = {0};

	if (fd_pipe(&hang_up, lifeline) < 0)
		return error_errno(err, "cannot make a security context");
	wayland_put_request(&batch, REGISTRY, REGISTRY_BIND);
	wayland_put_word(&batch, wayland_plan(plan)->manager);
	wayland_put_text(&batch, MANAGER_INTERFACE);
	wayland_put_word(&batch, 1);
	wayland_put_word(&batch, MANAGER);
	wayland_put_request(&batch, MANAGER, MANAGER_CREATE_LISTENER);
	wayland_put_word(&batch, CONTEXT);
	wayland_put_request(&batch, CONTEXT, CONTEXT_SET_SANDBOX_ENGINE);
	wayland_put_text(&batch, "fortify");
	wayland_put_request(&batch, CONTEXT, CONTEXT_SET_APP_ID);
	wayland_put_text(&batch, wayland_plan(plan)->application);
	wayland_put_request(&batch, CONTEXT, CONTEXT_SET_INSTANCE_ID);
	wayland_put_text(&batch, plan->id);
	wayland_put_request(&batch, CONTEXT, CONTEXT_COMMIT);
	TRY(wayland_send_and_sync(wayland_plan(plan)->connection, &batch, COMMIT_DONE,
				  (int[]){listener, hang_up}, 2, err));
	while (event.object != COMMIT_DONE)
		TRY(wayland_read_event(wayland_plan(plan)->connection, &event, err));
	return 0;
}
