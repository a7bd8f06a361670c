#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "base/fd.h"
#include "base/signals.h"
#include "feature/documents/documents.h"
#include "feature/list.h"
#include "ns/protocol.h"
#include "plan/explainer.h"
#include "plan/planner.h"
#include "plan/tree.h"
#include "probe/probe.h"
#include "run/launcher.h"

#define ONLY_IN_PLACE "a file of --share-args cannot be replaced by renaming, from either side"

enum {
	MOST_SERVERS = 64,
	SAVING_PATIENCE_MS = 60000,
};

struct document_facts {
	bool lacks_fuse;
};

struct document_plan {
	LIST(struct document_order) orders;
	const char *hindrance; /* Why the writable ones stay binds, or NULL. */
};

struct document_run {
	struct arena arena;
	size_t count;
	struct served_directory {
		struct launcher *launcher;
		const char *path;
		pid_t pid;
		int socket;
		bool owes_answer, is_dismissed;
	} directories[MOST_SERVERS];
};

DECLARE_PART(facts, document_facts);
DECLARE_PART(plan, document_plan);
DECLARE_PART(launcher, document_run);

static int probe(const struct policy *policy, struct facts *facts, struct error *err)
{
	probe_companions(facts);
	if (facts->arguments.count > 0)
		document_facts_to_fill(facts)->lacks_fuse = !probe_fuse();
	return 0;
}

static bool is_document(const struct planner *planner, const struct mount_op *op)
{
	return op->kind == MOUNT_BIND && op->cause == CAUSE_ARGUMENT && !op->is_directory &&
	       !planner->facts->arguments.items[op->argument].is_companion;
}

/* Programs write lock files and new versions beside a document, but the root is read-only. */
static int plan_room_beside(struct planner *planner)
{
	mount_list *ops = &planner->plan->spec.mounts;

	LIST_EACH(shared, planner->plan->arguments) {
		const struct mount_op *op = tree_at(ops, shared->argument->host.path);
		const char *room =
			op && is_document(planner, op) && planner->plan->engine != ENGINE_LANDLOCK
				? tree_room_beside(planner->arena, ops, op)
				: NULL;

		if (!room)
			continue;
		planner_mount(planner, (struct mount_op){.kind = MOUNT_TMPFS,
							 .rank = RANK_DEFAULT,
							 .target = room,
							 .tmpfs.mode = 0755});
		tree_sort(ops);
	}
	return 0;
}

/* Whether the directory around SHARE is the sandbox's own, and shows none of the host's files. */
static bool can_serve(const struct plan *plan, const struct mount_op *share)
{
	const struct mount_op *holder = tree_holder_above(&plan->spec.mounts, share);

	if (!holder)
		return strrchr(share->target, '/') != share->target;
	return holder->kind == MOUNT_TMPFS || mount_is_rescued(holder) ||
	       (tree_writes_host(holder) && !mount_is_guard(holder) &&
		!tree_shows_the_same(share, holder));
}

/* In a home that lasts, the file that a share lay on must not later open as an empty document. */
static void mark_place(const struct plan *plan, struct mount_op *share)
{
	share->has_marked_place |= can_serve(plan, share);
}

/* Whether OP is a file that a granted directory shows anyway. Its bind would be in a save's way. */
static bool is_needless(const struct plan *wider, const struct mount_op *op, const char *granted)
{
	const struct mount_op *holder = tree_holder_above(&wider->spec.mounts, op);

	return holder && text_equal(holder->target, granted) && tree_writes_host(holder) &&
	       !mount_is_guard(holder) && tree_writes_host(op) && tree_shows_the_same(op, holder) &&
	       !op->is_directory && !op->bind.devices && !op->allows_sockets;
}

static void plan_granted(const struct plan *running, struct plan_grant *grant, struct plan *wider)
{
	mount_list *ops = &wider->spec.mounts;

	mark_place(running, grant->ops.items);
	for (size_t i = ops->count; i-- > 0;)
		if (is_needless(wider, &ops->items[i], grant->path))
			memmove(&ops->items[i], &ops->items[i + 1],
				(--ops->count - i) * sizeof(*ops->items));
}

/* A server has the host's directory either to write to or not. */
static bool has_usual_mode(const struct policy *policy, const struct mount_op *share)
{
	return share->read_only !=
	       (policy_get(policy, OPTION_SHARE_ARGS)->number == ARGUMENTS_WRITE);
}

static const char *find_hindrance(const struct facts *facts, const struct plan *plan)
{
	if (plan->engine == ENGINE_LANDLOCK)
		return "without namespaces";
	if (plan_uses_shim(plan))
		return "under another account";
	return document_facts(facts)->lacks_fuse ? "without access to /dev/fuse" : NULL;
}

static struct document_order *order_for(struct plan *plan, const struct mount_op *share)
{
	struct document_plan *documents = document_plan_to_fill(plan);
	const char *directory = path_parent(&plan->arena, share->target);

	LIST_EACH(order, documents->orders)
		if (text_equal(path_beneath(order->share->target, directory),
			       order->names.items[0]))
			return order;
	if (documents->orders.count == MOST_SERVERS)
		return NULL;
	LIST_ADD(&plan->arena, documents->orders, (struct document_order){.share = share});
	plan->spec.limits.processes += plan->spec.limits.processes > 0;
	plan->spec.waits = true;
	return &documents->orders.items[documents->orders.count - 1];
}

static int plan_servers(struct planner *planner)
{
	struct plan *plan = planner->plan;
	struct document_plan *documents = document_plan_to_fill(plan);
	const char *hindrance = find_hindrance(planner->facts, plan);

	LIST_EACH(op, plan->spec.mounts) {
		if (op->cause == CAUSE_ARGUMENT)
			mark_place(plan, op);
		if (!is_document(planner, op) || !can_serve(plan, op) ||
		    !has_usual_mode(planner->policy, op))
			continue;

		struct document_order *order = hindrance ? NULL : order_for(plan, op);

		if (order) {
			LIST_ADD(planner->arena, order->names, path_name(op->target));
			op->upkeep = UPKEEP_NONE;
		} else if (hindrance && !op->read_only) {
			documents->hindrance =
				arena_format(planner->arena, "%s, " ONLY_IN_PLACE, hindrance);
		}
	}
	if (!documents->hindrance)
		return 0;
	LIST_ADD(planner->arena, plan->notes, documents->hindrance);
	/* A program with a window does not exit when a save fails. */
	if (plan->has_service[OPTION_WAYLAND] || plan->has_service[OPTION_X11])
		LIST_ADD(planner->arena, plan->hints, documents->hindrance);
	return 0;
}

static const char *hint(struct facts *facts, const struct plan *plan,
			const struct run_outcome *outcome)
{
	return outcome->wait_status != 0 && WIFEXITED(outcome->wait_status) &&
			       !text_find(&plan->hints, document_plan(plan)->hindrance)
		       ? document_plan(plan)->hindrance
		       : NULL;
}

static void explain(struct explainer *explainer)
{
	LIST_EACH(order, document_plan(explainer->plan)->orders)
		explain_step(explainer, "serve",
			     path_parent(explainer->arena, order->share->target),
			     arena_format(explainer->arena, "through FUSE; of the host's, only %s",
					  text_quote_all(explainer->arena, &order->names)),
			     "--share-args");
}

static void warn(const struct served_directory *directory, const char *text)
{
	AUTO_ARENA struct arena arena = {0};

	report_say(directory->launcher->report, RUN_WARNING,
		   arena_format(&arena, "--share-args: in %s, %s",
				text_quote(&arena, directory->path), text));
}

/* If the server fails, the binds stay. */
static int hear_server(void *self, struct error *err)
{
	static const struct message_rule rules[] = {
		{.type = DOCUMENT_SERVED, .phases = PHASE_ONLY},
		{.type = DOCUMENT_UNSAVED, .phases = PHASE_ONLY},
		{0}};
	struct served_directory *directory = self;
	struct grants *grants = &directory->launcher->grants;
	AUTO_ARENA struct arena arena = {0};
	struct message message;
	const int result = message_receive(directory->socket, rules, PHASE_ONLY, &message, err);

	if (result < 0)
		fd_close(&directory->socket);
	if (result == 0 && message.type == DOCUMENT_UNSAVED) {
		warn(directory,
		     arena_format(&arena, "a save failed (%s); the sandbox has it as %s",
				  message.value == ECANCELED ? "it was cut short"
							     : strerror(message.value),
				  text_quote(&arena, arena_copy(&arena, message.data, NAME_MAX))));
		return 0;
	}
	if (result < 0 && !directory->owes_answer && !directory->is_dismissed)
		warn(directory, "the server has died, and no file can be used any more");
	if (!directory->owes_answer)
		return 0;
	if (result < 0 || message.value)
		warn(directory, arena_format(&arena, ONLY_IN_PLACE ": %s",
					     result < 0 ? err->text : strerror(message.value)));
	directory->owes_answer = false;
	if (grants_are_busy(grants))
		grants_answer(grants, 0, err);
	return 0;
}

static int start_server(struct launcher *launcher, struct document_order order, struct error *err)
{
	struct document_run *run = document_run_to_fill(launcher);
	struct served_directory *directory = &run->directories[run->count];

	order.plan = launcher->plan;
	order.namespace = launcher->sandbox.mount_namespace;
	*directory =
		(struct served_directory){.launcher = launcher,
					  .path = path_parent(&run->arena, order.share->target),
					  .owes_answer = true};
	TRY(directory->pid = documents_start_server(&order, &directory->socket, err));
	run->count++;
	return 0;
}

/* One at a time, since each must find those of the directories above it in place. */
static int hear(struct launcher *launcher, struct message *message, struct error *err)
{
	struct document_run *run = document_run_to_fill(launcher);

	/* A tree that is to outlast the sandbox could not be read without its servers. */
	if (message->type != INIT_BUILT || launcher->report->request->mount_namespace)
		return 0;
	LIST_EACH(order, document_plan(launcher->plan)->orders) {
		TRY(start_server(launcher, *order, err));
		signals_allow_ending();
		while (run->directories[run->count - 1].owes_answer)
			hear_server(&run->directories[run->count - 1], err);
		signals_block_all();
	}
	return 0;
}

/* Returns whether one is to answer for the file that has just been granted. */
static bool ask_server(struct launcher *launcher, struct error *err)
{
	struct grants *grants = &launcher->grants;
	struct document_run *run = document_run_to_fill(launcher);
	const struct host_path *granted = &grants->pending.change.path;
	struct mount_op *share =
		(struct mount_op *)tree_at(&launcher->plan->spec.mounts, granted->path);
	AUTO_ARENA struct arena arena = {0};
	struct document_order order = {.share = share};
	struct served_directory *directory = run->directories;

	if (!S_ISREG(granted->mode) || !grants->pending.change.adds_rule || !share ||
	    !can_serve(launcher->plan, share) || !has_usual_mode(&grants->policy, share) ||
	    find_hindrance(&launcher->launch->facts, launcher->plan) || !probe_fuse())
		return false;

	const char *name = path_name(share->target);
	const char *path = path_parent(&arena, share->target);

	while (directory < run->directories + run->count &&
	       (directory->socket < 0 || !text_equal(directory->path, path)))
		directory++;
	LIST_ADD(&arena, order.names, name);
	if (directory == run->directories + run->count
		    ? run->count == MOST_SERVERS || start_server(launcher, order, err) < 0
		    : message_send_data(directory->socket, DOCUMENT_ADD, 0, name, strlen(name)) < 0)
		return false;
	directory->owes_answer = true;
	share->upkeep = UPKEEP_NONE;
	return true;
}

/* That is how the arguments of a launch that joins arrive. */
static int serve_granted(struct launcher *launcher, struct error *err)
{
	if (!ask_server(launcher, err))
		grants_answer(&launcher->grants, 0, err);
	return 0;
}

static int start(struct launcher *launcher, struct error *err)
{
	launcher->grants.after_path = serve_granted;
	return 0;
}

static void watch(struct launcher *launcher, struct loop *loop)
{
	struct document_run *run = document_run_to_fill(launcher);

	for (size_t i = 0; i < run->count; i++)
		loop_watch(loop, run->directories[i].socket, POLLIN, hear_server,
			   &run->directories[i]);
}

/* The newest first, since it may write through an older one. */
static void stop(struct launcher *launcher)
{
	struct document_run *run = document_run_to_fill(launcher);
	struct error ignored;

	while (run->count > 0) {
		struct served_directory *directory = &run->directories[--run->count];

		directory->owes_answer = false;
		directory->is_dismissed = true;
		shutdown(directory->socket, SHUT_WR);
		while (directory->socket >= 0 &&
		       poll(&(struct pollfd){.fd = directory->socket, .events = POLLIN}, 1,
			    SAVING_PATIENCE_MS) > 0)
			hear_server(directory, &ignored);
		fd_close(&directory->socket);
		LIST_ADD(&launcher->helpers.arena, launcher->helpers.pids, directory->pid);
	}
	arena_free(&run->arena);
}

const struct feature documents_feature = {
	.options = FEATURE_OPTIONS(OPTION_SHARE_ARGS),
	.probe = probe,
	.plan[PLAN_GAPS] = plan_room_beside,
	.plan[PLAN_WHOLE] = plan_servers,
	.plan_grant = plan_granted,
	.explain[EXPLAIN_RULES] = explain,
	.hint = hint,
	.start = start,
	.hear = hear,
	.watch = watch,
	.stop = stop,
};
