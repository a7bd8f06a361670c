/* What the launcher does for the server: starts it, passes its refusals on, and sees it off. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>

#include "base/beneath.h"
#include "base/clock.h"
#include "base/fd.h"
#include "base/path.h"
#include "base/stall.h"
#include "base/text.h"
#include "feature/git/git.h"
#include "feature/git/served/served.h"
#include "ns/protocol.h"
#include "repo/git.h"

enum {
	TIDYING_PATIENCE_MS = 1000
};

struct server_link {
	int socket; /* 0 unless there is a server to hear. */
	bool has_died;
	struct arena arena;
	text_list packs; /* Those that the command has added, without a suffix. */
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

static void note_pack(struct server_link *link, const struct message *message)
{
	const char *dot = memrchr(message->data, '.', sizeof(message->data));

	if (dot)
		LIST_ADD(&link->arena, link->packs,
			 arena_copy(&link->arena, message->data, (size_t)(dot - message->data)));
}

static int hear_server(void *context, struct error *err)
{
	static const struct message_rule rules[] = {{.type = SERVER_REFUSAL, .phases = PHASE_ONLY},
						    {.type = SERVER_NEW_PACK, .phases = PHASE_ONLY},
						    {0}};
	struct launcher *launcher = context;
	struct server_link *link = server_link_to_fill(launcher);
	struct message message;

	link->has_died = message_receive(link->socket, rules, PHASE_ONLY, &message, err) < 0;
	if (link->has_died)
		fd_close_if_set(&link->socket);
	else if (message.type == SERVER_NEW_PACK)
		note_pack(link, &message);
	else
		report_refusal(launcher->report, refusal_from(&message));
	return 0;
}

void served_watch(struct launcher *launcher, struct loop *loop)
{
	const int socket = server_link(launcher)->socket;

	if (socket > 0)
		loop_watch(loop, socket, POLLIN, hear_server, launcher);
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

/*
 * Git believes a pack's index, and looks in the newest pack first. So a false object there would
 * take the place of the user's, and for good after the next `git gc`.
 */
static void check_pack(struct arena *arena, const char *pack, text_list *lines)
{
	const char *index = arena_format(arena, "%s.idx", pack);
	const char *folder = path_parent(arena, pack);
	const struct repo repo = repo_at(arena, path_parent(arena, path_parent(arena, folder)));
	const char *shown = text_quote(arena, index);
	AUTO_CLOSE int directory = fd_open_exact(folder, O_PATH | O_DIRECTORY);
	struct error err;

	if (!beneath_type(directory, path_name(index)))
		return;

	const int is_sound = git_test(&repo, GIT_WORDS("verify-pack", index), &err);

	if (is_sound == 0 && renameat(directory, path_name(index), directory,
				      arena_format(arena, "%s.refused", path_name(pack))) == 0)
		LIST_ADD(
			arena, *lines,
			arena_format(
				arena,
				"the command has added a pack that git verify-pack refuses; %s is now *.refused, so that git passes it over",
				shown));
	else if (is_sound <= 0)
		LIST_ADD(arena, *lines,
			 arena_format(arena,
				      "cannot check %s, which the command has added; run git fsck",
				      shown));
}

void served_finish(struct launcher *launcher, text_list *lines)
{
	struct server_link *link = server_link_to_fill(launcher);

	fd_close_if_set(&link->socket);
	text_sort(&link->packs);
	LIST_EACH(pack, link->packs)
		if ((pack == link->packs.items || !text_equal(pack[-1], *pack)) &&
		    stall_is_absent(*pack))
			check_pack(&launcher->launch->facts.arena, *pack, lines);
	link->packs = (text_list){0};
	arena_free(&link->arena);
}
