#include "run/helper.h"

#include <errno.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/socket.h"
#include "base/text.h"
#include "run/amend.h"
#include "run/covers/keeper.h"
#include "run/ids/shim.h"

/* Each is sent once, in this order. */
enum helper_message {
	HELPER_ORDER = 1, /* The descriptor holds it. */
	HELPER_DESCRIPTOR,
	HELPER_DONE, /* From one that exits. */
};

static int mount_share(const struct helper_order *order, int namespace, int socket,
		       struct error *err)
{
	TRY(amend_share(order, namespace, socket, err));
	message_send(socket, HELPER_DONE, 0);
	return 0;
}

static int keep_covers(const struct helper_order *order, int namespace, int socket,
		       struct error *err)
{
	return cover_keeper_serve(&order->spec, namespace, socket, err);
}

const struct inner_helper share_mounter = {
	.name = "fortify-mount", .needs_mounts = true, .serve = mount_share};
const struct inner_helper cover_keeper = {
	.name = "fortify-covers", .needs_mounts = true, .serve = keep_covers};

static const struct inner_helper *find_helper(const char *name)
{
	for (const struct feature *const *feature = all_features; *feature; feature++)
		if ((*feature)->helper && text_equal((*feature)->helper->name, name))
			return (*feature)->helper;
	if (text_equal(cover_keeper.name, name))
		return &cover_keeper;
	return text_equal(share_mounter.name, name) ? &share_mounter : NULL;
}

static void code_order(struct codec *codec, void *value)
{
	struct helper_order *order = value;
	const char *name = order->helper ? order->helper->name : NULL;

	codec_text(codec, &name);
	spec_code(codec, &order->spec);
	CODE(codec, order->host_ids);
	if (codec->input)
		order->helper = find_helper(name);
	codec->is_broken |= !order->helper;
	if (!order->helper || !order->helper->code_own)
		return;
	if (codec->input)
		order->own = arena_alloc(codec->arena, order->helper->own_size);
	order->helper->code_own(codec, order->own);
}

struct helper_order helper_order_for(const struct inner_helper *helper, const struct plan *plan,
				     const void *own)
{
	struct helper_order order = {.helper = helper,
				     .spec = plan->spec,
				     .host_ids = {plan->ids.host_uid, plan->ids.host_gid},
				     .own = (void *)own};

	if (!helper->needs_mounts)
		order.spec.mounts = (mount_list){0};
	return order;
}

static int receive_order(struct arena *arena, int socket, struct helper_order *order, int *fd,
			 struct error *err)
{
	AUTO_CLOSE int file = -1;

	TRY(message_expect(socket, HELPER_ORDER, &file, err));
	TRY(codec_read(arena, code_order, file, order, err));
	return message_expect(socket, HELPER_DESCRIPTOR, fd, err);
}

static int serve(int socket, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	struct helper_order order = {0};
	int fd = -1;

	TRY(receive_order(&arena, socket, &order, &fd, err));
	prctl(PR_SET_NAME, order.helper->name);
	return order.helper->serve(&order, fd, socket, err);
}

int helper_fork(struct helpers *helpers, int socket, struct error *err)
{
	const pid_t child = helpers_fork(helpers, "fortify-mount", &socket, 1);

	if (child != 0)
		return child < 0 ? error_errno(err, "cannot start a helper process") : 0;
	if (serve(socket, err) < 0)
		message_send_failure(socket, err);
	_exit(0);
}

int helper_start(struct sandbox *sandbox, const struct helper_order *order, int fd, int *socket,
		 struct error *err)
{
	AUTO_CLOSE int helpers_end = -1;

	if (socket_pair(socket, &helpers_end) < 0 ||
	    message_give_fd(*socket, HELPER_ORDER, 0, codec_write(code_order, order)) < 0 ||
	    message_send_fd(*socket, HELPER_DESCRIPTOR, 0, fd) < 0)
		return error_errno(err, "cannot start a helper process");
	if (sandbox->shim.pid <= 0)
		return helper_fork(&sandbox->helpers, helpers_end, err);
	if (message_send_fd(sandbox->shim.control, SHIM_HELPER, 0, helpers_end) < 0)
		return error_errno(err, "cannot reach the shim");
	return 0;
}

int helper_call(struct sandbox *sandbox, const struct helper_order *order, struct error *err)
{
	struct sandbox own = {.shim = sandbox->shim};
	AUTO_CLOSE int socket = -1;
	int result = helper_start(&own, order, sandbox->mount_namespace, &socket, err);

	if (result == 0)
		result = message_expect(socket, HELPER_DONE, NULL, err);
	helpers_end(&own.helpers);
	return result == -EPIPE ? error_set(err, EPIPE, "a helper process died") : result;
}
