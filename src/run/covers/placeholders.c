#include "run/covers/placeholders.h"

#include <errno.h>

#include "base/fd.h"
#include "base/message.h"
#include "helper/helper.h"

enum worker_message {
	WORKER_DIRECTORY = 1, /* The descriptor has its claims. */
	WORKER_LEASES,	      /* The descriptor lists them. It holds them until we hang up. */
};

static const struct message_rule messages_from_maker[] = {
	{.type = WORKER_DIRECTORY, .phases = PHASE_ONLY, .fd = FD_ALWAYS},
	{.type = WORKER_LEASES, .phases = PHASE_ONLY, .fd = FD_ALWAYS},
	{0},
};

void placeholders_want(struct placeholders *placeholders, const struct plan *plan,
		       const struct mount_op *op)
{
	struct arena *arena = &placeholders->arena;
	const size_t first = placeholders->wanted.count;
	const char *share = plan_share_behind(plan, op);

	share = claims_locate(arena, claims_find(&placeholders->host->leases.claims, share), share);
	plan_placeholders(arena, plan, op, share, &placeholders->wanted);
	/* A grant may replace the plan before the worker starts. */
	for (size_t i = first; i < placeholders->wanted.count; i++) {
		struct host_op *wanted = &placeholders->wanted.items[i];

		wanted->origin = arena_text(arena, wanted->origin);
		wanted->text = wanted->text ? arena_text(arena, wanted->text) : NULL;
	}
}

static int work(void *self, int launcher, struct error *err)
{
	const struct placeholders *placeholders = self;
	struct leases *leases = &placeholders->host->leases;

	leases_start_anew(leases);
	LIST_EACH(op, placeholders->wanted)
		if (lease_take_placeholder(leases, op, err) < 0 && err->kind != ERROR_HOST_CHANGED)
			return error_context(err, op->origin);
	leases_settle(leases);
	if (claims_send(&leases->claims, launcher, WORKER_DIRECTORY) < 0 ||
	    message_give_fd(launcher, WORKER_LEASES, 0,
			    codec_write(leases_code_held, &leases->held)) < 0)
		return error_errno(err, "cannot reach the launcher");
	poll(&(struct pollfd){.fd = launcher, .events = POLLIN}, 1, -1);
	return 0;
}

static int start_worker(struct placeholders *placeholders, struct error *err)
{
	struct host_state *host = placeholders->host;

	TRY(host_join(host, err));
	TRY(helper_start(
		&(struct helper_job){.role = ROLE_LEASE,
				     .serve = work,
				     .argument = placeholders,
				     .kept = (int[]){host->store.directory, host->store.list},
				     .kept_count = 2,
				     .group = &placeholders->workers},
		&placeholders->socket, err));
	arena_free(&placeholders->arena);
	placeholders->wanted = (host_op_list){0};
	return 0;
}

static int hear_worker(struct placeholders *placeholders, struct error *err)
{
	struct leases *leases = &placeholders->host->leases;
	AUTO_ARENA struct arena arena = {0};
	AUTO_MESSAGE struct message message;
	held_lease_list held = {0};

	TRY(message_receive(placeholders->socket, messages_from_maker, PHASE_ONLY, &message, err));
	if (message.type == WORKER_DIRECTORY) {
		claims_adopt(&leases->claims, &message.fd);
		return 0;
	}
	TRY(codec_read(&arena, leases_code_held, message.fd, &held, err));
	TRY(leases_share(leases, &held, err));
	fd_close(&placeholders->socket);
	return 0;
}

int placeholders_attend(struct placeholders *placeholders, bool is_ready, struct error *err)
{
	helpers_reap(&placeholders->workers);
	if (is_ready)
		TRY(hear_worker(placeholders, err));
	return placeholders->socket < 0 && placeholders->wanted.count > 0
		       ? start_worker(placeholders, err)
		       : 0;
}

void placeholders_close(struct placeholders *placeholders)
{
	placeholders->host->is_unsure |= placeholders->socket >= 0;
	fd_close(&placeholders->socket);
	helpers_end(&placeholders->workers);
	arena_free(&placeholders->arena);
}
