/* bubblewrap's options for the file system, each as one or more mount ops. */
#include <errno.h>
#include <sched.h>
#include <sys/stat.h>

#include "base/path.h"
#include "bwrap/plan.h"

static const struct shape {
	bool is_op;
	enum bwrap_op_kind kind;
	mode_t mode; /* Without --perms. Parents are closed to whoever this is. */
	bool read_only, devices, is_optional;
} shapes[BWRAP_COUNT] = {
	[BWRAP_BIND] = {.is_op = true, .kind = OP_BIND},
	[BWRAP_BIND_TRY] = {.is_op = true, .kind = OP_BIND, .is_optional = true},
	[BWRAP_DEV_BIND] = {.is_op = true, .kind = OP_BIND, .devices = true},
	[BWRAP_DEV_BIND_TRY] = {.is_op = true,
				.kind = OP_BIND,
				.devices = true,
				.is_optional = true},
	[BWRAP_RO_BIND] = {.is_op = true, .kind = OP_BIND, .read_only = true},
	[BWRAP_RO_BIND_TRY] = {.is_op = true,
			       .kind = OP_BIND,
			       .read_only = true,
			       .is_optional = true},
	[BWRAP_BIND_FD] = {.is_op = true, .kind = OP_BIND},
	[BWRAP_RO_BIND_FD] = {.is_op = true, .kind = OP_BIND, .read_only = true},
	[BWRAP_REMOUNT_RO] = {.is_op = true, .kind = OP_SEAL},
	[BWRAP_OVERLAY] = {.is_op = true, .kind = OP_OVERLAY},
	[BWRAP_TMP_OVERLAY] = {.is_op = true, .kind = OP_OVERLAY},
	[BWRAP_RO_OVERLAY] = {.is_op = true, .kind = OP_OVERLAY, .read_only = true},
	[BWRAP_PROC] = {.is_op = true, .kind = OP_PROC},
	[BWRAP_DEV] = {.is_op = true, .kind = OP_TMPFS},
	[BWRAP_TMPFS] = {.is_op = true, .kind = OP_TMPFS, .mode = 0755},
	[BWRAP_MQUEUE] = {.is_op = true, .kind = OP_MQUEUE},
	[BWRAP_DIR] = {.is_op = true, .kind = OP_DIRECTORY, .mode = 0755},
	[BWRAP_FILE] = {.is_op = true, .kind = OP_COPY, .mode = 0666},
	[BWRAP_BIND_DATA] = {.is_op = true, .kind = OP_DATA, .mode = 0600},
	[BWRAP_RO_BIND_DATA] = {.is_op = true, .kind = OP_DATA, .mode = 0600, .read_only = true},
	[BWRAP_SYMLINK] = {.is_op = true, .kind = OP_SYMLINK},
	[BWRAP_CHMOD] = {.is_op = true, .kind = OP_CHMOD},
};

struct planner {
	struct arena *arena;
	const struct bwrap_facts *facts;
	struct bwrap_plan *plan;
};

static void add(struct planner *planner, struct bwrap_op op)
{

	LIST_ADD(planner->arena, planner->plan->ops, op);
}

static void add_beneath(struct planner *planner, const struct bwrap_op *above, const char *name,
			struct bwrap_op op)
{
	op.target = arena_format(planner->arena, "%s/%s", above->target, name);
	op.origin = above->origin;
	add(planner, op);
}

static void add_dev(struct planner *planner, struct bwrap_op *dev)
{
	static const char *const nodes[] = {"/dev/null",   "/dev/zero",	   "/dev/full",
					    "/dev/random", "/dev/urandom", "/dev/tty"};
	static const char *const links[][2] = {
		{"stdin", "/proc/self/fd/0"},  {"stdout", "/proc/self/fd/1"},
		{"stderr", "/proc/self/fd/2"}, {"fd", "/proc/self/fd"},
		{"core", "/proc/kcore"},       {"ptmx", "pts/ptmx"}};
	const char *console = planner->facts->console.path;

	dev->mode = 0755;
	add(planner, *dev);
	for (size_t i = 0; i < COUNT_OF(nodes); i++)
		add_beneath(
			planner, dev, path_name(nodes[i]),
			(struct bwrap_op){.kind = OP_BIND, .source = nodes[i], .devices = true});
	for (size_t i = 0; i < COUNT_OF(links); i++)
		add_beneath(planner, dev, links[i][0],
			    (struct bwrap_op){.kind = OP_SYMLINK, .source = links[i][1]});
	add_beneath(planner, dev, "shm", (struct bwrap_op){.kind = OP_DIRECTORY, .mode = 0755});
	add_beneath(planner, dev, "pts", (struct bwrap_op){.kind = OP_DEVPTS});
	if (console)
		add_beneath(planner, dev, "console",
			    (struct bwrap_op){.kind = OP_BIND, .source = console, .devices = true});
}

/* A new one takes a PID namespace of the sandbox's. */
static void add_proc(struct planner *planner, struct bwrap_op *proc)
{
	static const char *const powerful[] = {"sys", "sysrq-trigger", "irq", "bus"};
	const struct bwrap_plan *plan = planner->plan;

	if (!(plan->namespaces & CLONE_NEWPID) && plan->pid_namespace < 0) {
		proc->kind = OP_BIND;
		proc->source = "/proc";
	}
	add(planner, *proc);
	for (size_t i = 0; i < COUNT_OF(powerful); i++)
		add_beneath(planner, proc, powerful[i], (struct bwrap_op){.kind = OP_PROC_COVER});
}

static struct bwrap_op op_for(const struct bwrap_use *use, const struct bwrap_operand *operand)
{
	const struct shape *shape = &shapes[use->id];
	const mode_t mode = use->id == BWRAP_CHMOD	   ? (mode_t)use->number
			    : use->perms == BWRAP_NO_PERMS ? shape->mode
							   : (mode_t)use->perms;

	return (struct bwrap_op){
		.kind = shape->kind,
		.target = use->last_word,
		.source = use->id == BWRAP_SYMLINK ? use->words[0] : operand->sources[0].path,
		.size = (size_t)use->size,
		.mode = mode,
		.parent_mode = 0700 | (mode & S_IRWXG ? 0050 : 0) | (mode & S_IRWXO ? 0005 : 0),
		.read_only = shape->read_only,
		.devices = shape->devices,
		.has_fd = bwrap_takes_descriptor(use->id),
		.fd = (int)use->number,
		.work = operand->sources[1].path,
		.origin = use->origin};
}

void bwrap_plan_mounts(struct bwrap_policy *policy, const struct bwrap_facts *facts,
		       struct bwrap_plan *plan)
{
	struct planner *planner =
		&(struct planner){.arena = &policy->arena, .facts = facts, .plan = plan};
	const struct bwrap_operand *operand = facts->operands;
	text_list layers = {0};

	LIST_EACH(use, policy->uses) {
		const struct host_path *source = operand->sources;
		struct bwrap_op op = op_for(use, operand++);

		if (use->id == BWRAP_OVERLAY_SRC)
			LIST_ADD(planner->arena, layers, source->path);
		if (!shapes[use->id].is_op ||
		    (shapes[use->id].is_optional && source->error == ENOENT))
			continue;
		op.layers = layers;
		layers = (text_list){0};
		if (use->id == BWRAP_DEV)
			add_dev(planner, &op);
		else if (use->id == BWRAP_PROC)
			add_proc(planner, &op);
		else
			add(planner, op);
	}
}
