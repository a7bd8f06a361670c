#include "run/helper.h"

#include <errno.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/socket.h"
#include "proxy/guard/guard.h"
#include "proxy/network/agent.h"
#include "run/amend.h"
#include "run/covers/keeper.h"
#include "run/ids/shim.h"

/* Each is sent once, in this order. */
enum helper_message {
	HELPER_ORDER = 1, /* The descriptor holds it. */
	HELPER_DESCRIPTOR,
	HELPER_DONE, /* From one that exits. */
};

static void code_order(struct codec *codec, void *value)
{
	struct helper_order *order = value;

	CODE(codec, order->kind);
	spec_code(codec, &order->spec);
	CODE(codec, order->host_ids);
	CODE(codec, order->guard.monitored);
	codec_flag(codec, &order->guard.sees_addresses);
	codec_flag(codec, &order->guard.records);
	CODE_LENGTH(codec, order->guard.rules);
	LIST_EACH(rule, order->guard.rules) {
		CODE(codec, rule->action);
		codec_text(codec, &rule->program);
		codec_texts(codec, &rule->words);
		CODE_LIST(codec, rule->files);
		codec_text(codec, &rule->origin);
	}
	codec_flag(codec, &order->relay.only_observes);
	CODE_LIST(codec, order->relay.host_ports);
	CODE(codec, order->relay.range);
}

struct helper_order helper_order_for(enum helper_kind kind, const struct plan *plan)
{
	struct helper_order order = {kind,
				     plan->spec,
				     {plan->ids.host_uid, plan->ids.host_gid},
				     plan->guard,
				     plan->relay};

	if (kind == HELPER_GUARD || kind == HELPER_NETWORK_AGENT)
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
	switch (order.kind) {
	case HELPER_GUARD:
		prctl(PR_SET_NAME, "fortify-guard");
		guard_main(&order.spec, &order.guard, fd, socket);
		return 0;
	case HELPER_NETWORK_AGENT:
		prctl(PR_SET_NAME, "fortify-agent");
		agent_main(&order.spec.ids, &order.relay, fd, socket);
		return 0;
	case HELPER_COVERS:
		return cover_keeper_serve(&order.spec, fd, socket, err);
	case HELPER_SHARE:
		TRY(amend_share(&order, fd, socket, err));
		break;
	}
	message_send(socket, HELPER_DONE, 0);
	return 0;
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
