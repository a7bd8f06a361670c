#include "run/helper.h"

#include <errno.h>

#include "base/fd.h"
#include "base/socket.h"
#include "run/amend.h"
#include "run/covers/keeper.h"
#include "run/ids/shim.h"

static const struct inner_helper *find_helper(int role)
{
	for (const struct feature *const *feature = all_features; *feature; feature++)
		if ((*feature)->helper && (int)(*feature)->helper->role == role)
			return (*feature)->helper;
	if (role == ROLE_KEEPER)
		return &cover_keeper;
	return role == ROLE_MOUNTER ? &share_mounter : NULL;
}

static void code_order(struct codec *codec, void *value)
{
	struct helper_order *order = value;

	spec_code(codec, &order->spec);
	CODE(codec, order->host_ids);
	if (!order->helper->code_own)
		return;
	if (codec->input)
		order->own = arena_alloc(codec->arena, order->helper->own_size);
	order->helper->code_own(codec, order->own);
}

struct helper_order helper_order_for(const struct inner_helper *helper, const struct plan *plan,
				     const void *own)
{
	struct helper_order order = {
		.helper = helper,
		.spec = plan->spec,
		.host_ids = {.uid = plan->ids.host_uid, .gid = plan->ids.host_gid},
		.own = (void *)own};

	if (!helper->needs_mounts)
		order.spec.mounts = (mount_list){0};
	return order;
}

static int enter(void *argument, int socket, struct error *err)
{
	static struct arena arena; /* For as long as the helper lives. */
	struct helper_order *order = argument;
	AUTO_CLOSE int file = -1;

	TRY(message_expect(socket, HELPER_ORDER, &file, err));
	TRY(codec_read(&arena, code_order, file, order, err));
	TRY(message_expect(socket, HELPER_DESCRIPTOR, &order->fd, err));
	return order->helper->enter ? order->helper->enter(order, socket, err) : 0;
}

static int serve(void *argument, int socket, struct error *err)
{
	struct helper_order *order = argument;

	return order->helper->serve(order, socket, err);
}

int inner_helper_fork(struct helpers *helpers, int role, int socket, struct error *err)
{
	struct helper_order order = {.helper = find_helper(role), .fd = -1};

	if (!order.helper)
		return error_set(err, EPROTO, "there is no such helper");
	TRY(helper_start_on(
		&(struct helper_job){.role = order.helper->role,
				     .enter = enter,
				     .serve = serve,
				     .argument = &order,
				     .group = helpers,
				     .also_told = order.helper->is_linked ? &order.fd : NULL},
		socket, err));
	return 0;
}

int inner_helper_start(struct sandbox *sandbox, const struct helper_order *order, int fd,
		       int *socket, struct error *err)
{
	const int role = (int)order->helper->role;
	AUTO_CLOSE int helpers_end = -1;

	if (socket_pair(socket, &helpers_end) < 0 ||
	    message_give_fd(*socket, HELPER_ORDER, 0, codec_write(code_order, order)) < 0 ||
	    message_send_fd(*socket, HELPER_DESCRIPTOR, 0, fd) < 0)
		return error_errno(err, "cannot start a helper process");
	if (sandbox->shim.pid <= 0)
		return inner_helper_fork(&sandbox->helpers, role, helpers_end, err);
	if (message_send_fd(sandbox->shim.control, SHIM_HELPER, role, helpers_end) < 0)
		return error_errno(err, "cannot reach the shim");
	return 0;
}

int inner_helper_call(struct sandbox *sandbox, const struct helper_order *order, struct error *err)
{
	struct sandbox own = {.shim = sandbox->shim};
	AUTO_CLOSE int socket = -1;
	int result = inner_helper_start(&own, order, sandbox->mount_namespace, &socket, err);

	if (result == 0)
		result = message_expect(socket, HELPER_DONE, NULL, err);
	helpers_end(&own.helpers);
	return result == -EPIPE ? error_set(err, EPIPE, "a helper process died") : result;
}
