/* The helper that serves all guards of a sandbox, one request at a time. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/fd.h"
#include "feature/git/git.h"
#include "feature/git/served/served.h"
#include "feature/git/served/volume.h"
#include "ns/helper_link.h"
#include "proxy/confine.h"

struct server {
	struct arena arena;
	const struct git_plan *plan;
	struct refusal_channel launcher;
	int link;
	int events;
	int lock_note, empty;
	struct message source; /* The one whose device comes next. */
	volume_list volumes;
};

static void code_plan(struct codec *codec, void *value)
{
	struct git_plan *plan = value;

	CODE_LENGTH(codec, plan->ops);
	LIST_EACH(op, plan->ops)
		codec_text(codec, &op->origin);
	CODE_LENGTH(codec, plan->guards);
	LIST_EACH(guard, plan->guards) {
		AUTO_ARENA struct arena arena = {0};
		text_list words = codec->input ? (text_list){0} : guard_to_words(&arena, guard);

		codec_texts(codec, &words);
		if (codec->input)
			*guard = guard_from_words(codec->arena, &words);
	}
}

static int receive_source(struct server *server, struct error *err)
{
	static const struct message_rule rules[] = {
		{.type = LINK_SOURCE, .phases = PHASE_ONLY, .fd = FD_ALWAYS}, {0}};

	return message_receive(server->link, rules, PHASE_ONLY, &server->source, err);
}

static int watch(const struct server *server, int fd, void *owner)
{
	return epoll_ctl(server->events, EPOLL_CTL_ADD, fd,
			 &(struct epoll_event){.events = EPOLLIN, .data.ptr = owner});
}

/* It outlives a launcher that is killed, to remove the command's locks. */
static int enter(struct helper_order *order, int launcher, struct error *err)
{
	static struct server server;

	server = (struct server){.plan = order->own,
				 .launcher = {.socket = launcher, .type = SERVER_REFUSAL},
				 .link = order->fd};
	order->state = &server;
	TRY(confine_join_sandbox(server.link, &order->spec.ids, err));
	TRY(receive_source(&server, err));
	served_raise_limits();
	server.events = epoll_create1(EPOLL_CLOEXEC);
	server.lock_note = fd_from_bytes(GUARD_LOCK_NOTE, sizeof(GUARD_LOCK_NOTE) - 1);
	server.empty = fd_from_bytes("", 0);
	if (server.events < 0 || server.lock_note < 0 || server.empty < 0 ||
	    watch(&server, launcher, &server.launcher) < 0 ||
	    watch(&server, server.link, &server.link) < 0 || fchdir(server.source.fd) < 0 ||
	    chroot(".") < 0 || prctl(PR_SET_PDEATHSIG, 0) < 0)
		return error_errno(err, "cannot start the server of git directories");
	return 0;
}

static int add_volume(struct server *server, struct error *err)
{
	const size_t index = (size_t)server->source.value - 1;
	struct volume *volume = arena_alloc(&server->arena, sizeof(*volume));
	int device = -1;

	if (index >= server->plan->guards.count)
		return error_set(err, EPROTO, "there is no such guard");
	TRY(message_expect(server->link, LINK_DEVICE, &device, err));
	*volume = (struct volume){.all = &server->volumes,
				  .guard = &server->plan->guards.items[index],
				  .origin = server->plan->ops.items[index].origin,
				  .launcher = &server->launcher,
				  .top = server->source.fd,
				  .lock_note = server->lock_note,
				  .empty = server->empty,
				  .root = {.name = (char *)"", .type = S_IFDIR, .fd = -1}};
	volume->session = served_start(&served_calls, volume, device);
	if (!volume->session || watch(server, device, volume) < 0)
		return error_errno(err, "cannot serve %s", volume->guard->source);
	LIST_ADD(&server->arena, server->volumes, volume);
	message_send(server->link, LINK_READY, 0);
	return 0;
}

/* Init hangs up before the command starts. */
static int hear_init(struct server *server, struct error *err)
{
	if (receive_source(server, err) == 0)
		return add_volume(server, err);
	epoll_ctl(server->events, EPOLL_CTL_DEL, server->link, NULL);
	fd_close(&server->link);
	return 0;
}

/* A request that is neither read nor failed would make its caller wait for ever. */
static int answer(const struct server *server, const struct volume *volume,
		  struct fuse_buf *request, struct error *err)
{
	const int size = fuse_session_receive_buf(volume->session, request);

	if (size > 0)
		fuse_session_process_buf(volume->session, request);
	else if (size == 0)
		epoll_ctl(server->events, EPOLL_CTL_DEL, fuse_session_fd(volume->session), NULL);
	else if (size != -EAGAIN && size != -EINTR)
		return error_set(err, -size, "cannot serve %s: %s", volume->guard->source,
				 strerror(-size));
	return 0;
}

static int serve(struct helper_order *order, int launcher, struct error *err)
{
	struct server *server = order->state;
	struct fuse_buf request = {0};
	struct epoll_event event = {0};

	TRY(add_volume(server, err));
	while (event.data.ptr != &server->launcher) {
		if (epoll_wait(server->events, &event, 1, -1) != 1)
			continue;
		if (event.data.ptr == &server->link)
			TRY(hear_init(server, err));
		else if (event.data.ptr != &server->launcher)
			TRY(answer(server, event.data.ptr, &request, err));
	}
	LIST_EACH(volume, server->volumes)
		remove_drafts(*volume);
	return 0;
}

const struct inner_helper git_server = {.role = ROLE_GIT_SERVER,
					.is_linked = true,
					.own_size = sizeof(struct git_plan),
					.code_own = code_plan,
					.enter = enter,
					.serve = serve};
