#include <errno.h>
#include <fcntl.h>
#include <linux/netlink.h>
#include <seccomp.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/process.h"
#include "base/status.h"
#include "ns/helper_link.h"
#include "proxy/broker/state.h"
#include "proxy/guard/peek.h"

static struct broker the_broker;

struct answer answer_result(int result)
{
	return (struct answer){.kind = ANSWER_RESULT, .value = result < 0 ? -errno : 0};
}

struct answer answer_descriptor(int result, bool closes_on_exec)
{
	return result < 0 ? answer_result(result)
			  : (struct answer){.kind = ANSWER_DESCRIPTOR,
					    .value = result,
					    .closes_on_exec = closes_on_exec};
}

static struct answer judge(struct broker *broker, const struct seccomp_notif *call)
{
	struct answer answer = {.kind = ANSWER_PASS};

	if (monitor_refuses(&broker->guard, call))
		return (struct answer){.kind = ANSWER_RESULT, .value = -EPERM};
	if (call->data.arch != seccomp_arch_native())
		return answer;
	if (call->data.nr != SYS_socket && call->data.nr != SYS_bind &&
	    call->data.nr != SYS_listen && call->data.nr != SYS_connect)
		answer = broker_file(broker, call);
	else if (broker->order->spec->landlock.has_loopback)
		answer = broker_socket(broker, call);
	if (answer.kind == ANSWER_PASS && monitor_is_concerned(&broker->guard, call))
		monitor_observe(&broker->guard, call);
	return answer;
}

int broker_give(const struct broker *broker, uint64_t call, struct answer answer)
{
	struct seccomp_notif_resp response = {
		.id = call,
		.error = answer.value,
		.flags = answer.kind == ANSWER_PASS ? SECCOMP_USER_NOTIF_FLAG_CONTINUE : 0};

	if (answer.kind == ANSWER_DESCRIPTOR) {
		const struct seccomp_notif_addfd gift = {
			.id = call,
			.flags = SECCOMP_ADDFD_FLAG_SEND,
			.srcfd = (uint32_t)answer.value,
			.newfd_flags = answer.closes_on_exec ? O_CLOEXEC : 0};
		const int number = ioctl(broker->listener, SECCOMP_IOCTL_NOTIF_ADDFD, &gift);

		if (number >= 0)
			return number;
		response.error = -errno;
	}
	/* ENOENT: the caller is gone. Any other would wait for ever, unless the sandbox ends. */
	if (answer.kind != ANSWER_NONE &&
	    ioctl(broker->listener, SECCOMP_IOCTL_NOTIF_SEND, &response) < 0 && errno != ENOENT)
		_exit(STATUS_SETUP);
	return -1;
}

static void serve_call(struct broker *broker, const struct message *message)
{
	struct seccomp_notif call;

	memcpy(&call, message->data, sizeof(call));

	const struct answer answer = judge(broker, &call);

	broker_give(broker, call.id, answer);
	if (answer.kind == ANSWER_DESCRIPTOR)
		close(answer.value);
}

int broker_enter(void *argument, int launcher, struct error *err)
{
	static struct guard_plan plan;
	const struct broker_order *order = argument;

	plan.monitored = order->monitored;
	the_broker = (struct broker){
		.order = order,
		.guard = {.spec = order->spec,
			  .plan = &plan,
			  .init = order->supervisor,
			  .goes_by_spec = true,
			  .launcher = {.socket = launcher, .type = GUARD_REFUSAL}},
		.shared_memory = order->shared_memory
					 ? fd_open_exact(order->shared_memory, O_PATH | O_DIRECTORY)
					 : -1,
		.diag = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_SOCK_DIAG)};
	if (chdir("/proc") < 0)
		return error_errno(err, "cannot enter /proc");
	process_raise_descriptor_limit();
	monitor_prepare(&the_broker.guard);
	return monitor_prepare_filters(&the_broker.guard, WATCH_LISTENER, err);
}

int broker_serve(void *argument, int launcher, struct error *err)
{
	const int link = the_broker.order->link;
	AUTO_CLOSE int memory = -1;
	struct message message;

	TRY(message_expect(link, LINK_LISTENER, &the_broker.listener, err));
	for (;;) {
		broker_await(&the_broker, link);
		if (message_receive(link, messages_to_helper, PHASE_BROKERING, &message, err) < 0)
			break;
		if (message.type == LINK_CALL) {
			peek_through(memory);
			serve_call(&the_broker, &message);
		}
		fd_replace(&memory, message.fd);
	}
	if (err->code != EPIPE)
		return -err->code;
	message_send(launcher, GUARD_DONE, 0);
	return 0;
}
