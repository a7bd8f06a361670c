/* What the launcher does for the server: starts it, passes its refusals on, and sees it off. */
#include <errno.h>
#include <poll.h>
#include <sys/socket.h>

#include "base/clock.h"
#include "base/fd.h"
#include "feature/git/git.h"
#include "feature/git/served/served.h"
#include "ns/protocol.h"

enum {
	TIDYING_PATIENCE_MS = 1000
};

struct server_link {
	int socket; /* 0 unless there is a server to hear. */
	bool has_died;
	int indexer; /* The socket to one, or 0. */
};

DECLARE_PART(launcher, server_link);

int served_hear(struct launcher *launcher, struct message *message, struct error *err)
{
	if (message->type != INIT_FILE_SERVER)
		return 0;

	const struct helper_order order =
		helper_order_for(&git_server, launcher->plan, git_plan(launcher->plan));

	return inner_helper_start(&launcher->sandbox, &order, message->fd,
				  &server_link_to_fill(launcher)->socket, err);
}

static int hear_indexer(void *context, struct error *ignored)
{
	struct server_link *link = context;
	struct error err;

	if (message_expect(link->indexer, SERVER_PACK_INDEXED, NULL, &err) < 0)
		message_send_failure(link->socket, &err);
	else
		message_send(link->socket, SERVER_PACK_INDEXED, 0);
	fd_close_if_set(&link->indexer);
	return 0;
}

static void start_indexer(struct launcher *launcher, int *pack)
{
	struct server_link *link = server_link_to_fill(launcher);
	struct error err;

	fd_close_if_set(&link->indexer);
	if (helper_start(&(struct helper_job){.role = ROLE_OBJECTS,
					      .serve = packs_index,
					      .argument = pack,
					      .kept = pack,
					      .kept_count = 1,
					      .group = &launcher->helpers},
			 &link->indexer, &err) < 0)
		message_send_failure(link->socket, &err);
}

static int hear_server(void *context, struct error *err)
{
	static const struct message_rule rules[] = {
		{.type = SERVER_REFUSAL, .phases = PHASE_ONLY},
		{.type = SERVER_NEW_PACK, .phases = PHASE_ONLY, .fd = FD_ALWAYS},
		{0}};
	struct launcher *launcher = context;
	struct server_link *link = server_link_to_fill(launcher);
	AUTO_MESSAGE struct message message;

	link->has_died = message_receive(link->socket, rules, PHASE_ONLY, &message, err) < 0;
	if (link->has_died)
		fd_close_if_set(&link->socket);
	else if (message.type == SERVER_NEW_PACK)
		start_indexer(launcher, &message.fd);
	else
		report_refusal(launcher->report, refusal_from(&message));
	return 0;
}

void served_watch(struct launcher *launcher, struct loop *loop)
{
	struct server_link *link = server_link_to_fill(launcher);

	if (link->socket <= 0)
		return;
	if (link->indexer > 0)
		loop_watch(loop, link->indexer, POLLIN, hear_indexer, link);
	loop_watch(loop, link->socket, POLLIN, hear_server, launcher);
}

/* Without the server, nothing reaches the host. A shim kills it as soon as init has exited. */
int served_conclude(struct launcher *launcher, struct error *err)
{
	const struct server_link *link = server_link(launcher);
	const int64_t deadline = clock_milliseconds() + TIDYING_PATIENCE_MS;
	struct error ignored;

	if (link->has_died && !plan_uses_shim(launcher->plan))
		report_say(
			launcher->report, RUN_WARNING,
			"the server of the git directory has died, and git could not work after that");
	if (link->socket > 0)
		shutdown(link->socket, SHUT_WR);
	while (link->socket > 0 && clock_until(deadline) > 0 &&
	       poll(&(struct pollfd){.fd = link->socket, .events = POLLIN}, 1,
		    clock_until(deadline)) > 0)
		hear_server(launcher, &ignored);
	return 0;
}

void served_finish(struct launcher *launcher)
{
	fd_close_if_set(&server_link_to_fill(launcher)->socket);
	fd_close_if_set(&server_link_to_fill(launcher)->indexer);
}
