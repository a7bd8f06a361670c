/*
 * Turns the tree of a sandbox into what landlock/supervisor.h can carry out. Landlock can only
 * allow, and a rule holds for all beneath it: so no op may take away what the one above it gives.
 */
#include <errno.h>
#include <string.h>

#include "base/kernel.h"
#include "plan/planner.h"
#include "plan/tree.h"

struct converter {
	struct planner *planner;
	struct arena *arena;
	const mount_list *tree;
	const struct mount_op *home; /* The op that holds it in the tree. */
	const char *own_home, *own_temporary;
	mount_list ops;
	text_list unguarded; /* What fortify would have protected of its own accord. */
};

void planner_warn_of_engine(struct planner *planner, const char *weakness)
{
	LIST_EACH(warning, planner->plan->warnings) {
		if (text_after(*warning, planner->plan->origins.engine)) {
			*warning = arena_format(planner->arena, "%s; %s", *warning, weakness);
			return;
		}
	}
	planner_warn(planner, weakness);
}

static void add(struct converter *converter, struct mount_op op)
{
	if (!op.origin) {
		op.origin = ORIGIN_DEFAULT;
		op.cause = CAUSE_DEFAULT;
	}
	LIST_ADD(converter->arena, converter->ops, op);
}

static int refuse(struct converter *converter, const struct mount_op *op,
		  const struct mount_op *holder)
{
	struct planner *planner = converter->planner;

	if (op->rank == RANK_ASKED || !holder) {
		planner_refuse_for_landlock(
			planner, arena_format(converter->arena, "%s, since it lies in %s",
					      op->origin, holder ? holder->target : "/"));
		return error_remedy(planner->err,
				    "leave that out, or share only what lies beside %s",
				    op->target);
	}
	planner_refuse_for_landlock(
		planner, arena_format(converter->arena, "%s without handing over the host's %s too",
				      holder->origin, op->target));
	return error_remedy(
		planner->err,
		"leave that out, and share the directories in it that the command needs");
}

/* Programs look for what is shared of the home beneath $HOME. */
static void link_from_home(struct converter *converter, const struct mount_op *op)
{
	const char *link = path_join(converter->arena, converter->own_home,
				     path_beneath(op->target, converter->home->target));

	add(converter, (struct mount_op){.kind = MOUNT_SYMLINK,
					 .target = link,
					 .origin = op->origin,
					 .cause = op->cause,
					 .link.text = op->target});
	while (!text_equal(link = path_parent(converter->arena, link), converter->own_home))
		add(converter, (struct mount_op){.kind = MOUNT_DIRECTORY,
						 .target = link,
						 .origin = op->origin,
						 .cause = op->cause});
}

static int convert_share(struct converter *converter, const struct mount_op *op,
			 const struct mount_op *holder)
{
	struct mount_op rule = *op;

	if (op->read_only && !op->bind.devices && tree_writes_host(holder))
		return refuse(converter, op, holder);
	if (!text_equal(op->target, op->bind.source) && op != converter->home &&
	    op->rank == RANK_ASKED) {
		planner_refuse_for_landlock(converter->planner, op->origin);
		return error_remedy(converter->planner->err, "share it at its own path");
	}
	if (op->is_directory && !op->bind.devices && path_beneath(op->bind.source, "/dev") &&
	    !path_beneath(op->bind.source, "/dev/shm")) {
		planner_refuse_for_landlock(converter->planner, op->origin);
		return error_remedy(converter->planner->err,
				    "its devices could be opened; use --device");
	}
	rule.target = op->bind.source;
	rule.allows_sockets &= !op->is_directory || !op->read_only;
	converter->planner->plan->spec.landlock.overrides_modes |=
		op->rank == RANK_ASKED && op->bind.owner != 0 &&
		converter->planner->plan->ids.uid == 0;
	add(converter, rule);
	return 0;
}

/* OP would have hidden or protected a part of what HOLDER shows of the host. */
static int convert_exclusion(struct converter *converter, const struct mount_op *op,
			     const struct mount_op *holder)
{
	const bool is_cover = mount_is_cover(op);

	if (op->rank == RANK_ASKED)
		return refuse(converter, op, holder);
	if (holder->read_only)
		add(converter, (struct mount_op){.kind = MOUNT_HIDDEN, .target = op->target});
	else if (is_cover && (!mount_hides(op) || op->cover.is_absent))
		LIST_ADD(converter->arena, converter->unguarded, op->target);
	else
		return refuse(converter, op, holder);
	return 0;
}

static int convert(struct converter *converter, const struct mount_op *op)
{
	const struct mount_op *holder = tree_holder_above(converter->tree, op);
	const bool lies_in_share = holder && holder->kind == MOUNT_BIND;

	if (holder && holder == converter->home && holder->kind == MOUNT_TMPFS &&
	    (op->kind == MOUNT_BIND || op->kind == MOUNT_SYMLINK))
		link_from_home(converter, op);
	switch (op->kind) {
	case MOUNT_BIND:
		return convert_share(converter, op, holder);
	case MOUNT_SYMLINK: /* The host has it. */
		add(converter, *op);
		return 0;
	case MOUNT_FILE:
	case MOUNT_DIRECTORY:
		return 0;
	case MOUNT_PROC:
		add(converter, (struct mount_op){.kind = MOUNT_BIND,
						 .rank = RANK_DEFAULT,
						 .target = "/proc",
						 .read_only = true,
						 .is_directory = true,
						 .bind.source = "/proc"});
		return tree_writes_host(holder) ? refuse(converter, op, holder) : 0;
	default:
		if (lies_in_share)
			return convert_exclusion(converter, op, holder);
		return op->rank == RANK_ASKED && holder != converter->home
			       ? refuse(converter, op, holder)
			       : 0;
	}
}

static void set_variable(struct planner *planner, const char *name, const char *value)
{
	POLICY_EACH_WITH(setting, planner->policy, names_variable) {
		const char *rest = text_after(setting->text, name);

		if (rest && (*rest == '=' || !*rest))
			return;
	}
	planner_replace_variable(planner, name, value, planner->plan->origins.engine);
}

/* Where the command finds what would be at PATH with namespaces. */
static const char *moved_path(struct converter *converter, const char *home, const char *path)
{
	const struct mount_op *holder = tree_holder(converter->tree, path);
	const char *place = NULL;

	if (holder == converter->home)
		place = home;
	else if (holder && holder->kind == MOUNT_TMPFS && text_equal(holder->target, "/tmp"))
		place = converter->own_temporary;
	return place ? path_join(converter->arena, place, path_beneath(path, holder->target))
		     : path;
}

static void move_to_own_directories(struct converter *converter)
{
	struct plan *plan = converter->planner->plan;
	const char **directory = &plan->spec.command.directory;
	const char *home = converter->home->kind == MOUNT_BIND ? converter->home->bind.source
							       : converter->own_home;

	set_variable(converter->planner, "HOME", home);
	set_variable(converter->planner, "TMPDIR", converter->own_temporary);
	set_variable(converter->planner, "XDG_RUNTIME_DIR", converter->own_temporary);
	LIST_EACH(variable, plan->variables)
		if (variable->is_path)
			variable->value = moved_path(converter, home, variable->value);
	/* A directory beneath /tmp that only leads to a share is not made in the new one. */
	if (tree_holder(converter->tree, *directory) == converter->home ||
	    text_equal(*directory, "/tmp"))
		*directory = moved_path(converter, home, *directory);
}

static void add_home(struct converter *converter)
{
	const char *rescued = converter->planner->kept_home;

	if (!rescued) {
		add(converter, (struct mount_op){.kind = MOUNT_DIRECTORY,
						 .target = converter->own_home,
						 .read_only = converter->planner->closes_home});
		return;
	}
	converter->own_home = rescued;
	add(converter, (struct mount_op){.kind = MOUNT_BIND,
					 .target = rescued,
					 .is_directory = true,
					 .bind = {.source = rescued, .is_private = true}});
}

static void take_ops(struct converter *converter)
{
	struct plan *plan = converter->planner->plan;
	size_t kept = 0;

	tree_sort(&converter->ops);
	plan->spec.mounts = (mount_list){0};
	LIST_EACH(op, converter->ops)
		if (op->kind != MOUNT_DIRECTORY || !text_equal(op->target, op[-1].target))
			LIST_ADD(converter->arena, plan->spec.mounts, *op);
	LIST_EACH(op, plan->host.ops)
		if (op->kind == HOST_DIRECTORY)
			plan->host.ops.items[kept++] = *op;
	plan->host.ops.count = kept;
}

static void choose_seals(struct plan *plan)
{
	struct spec *spec = &plan->spec;
	const int abi = spec->landlock.abi;

	spec->landlock.seals = (spec->host_network ? 0 : SEAL_NETWORK) |
			       (abi < LANDLOCK_ABI_SOCKETS ? SEAL_UNIX_SOCKETS : 0) |
			       (abi < LANDLOCK_ABI_TRUNCATE ? SEAL_TRUNCATION : 0) |
			       (spec->filter & FILTER_MULTIARCH ? SEAL_MULTIARCH : 0);
	spec->lends_namespace = false;
	plan->notes.count = 0;
	LIST_ADD(&plan->arena, plan->notes,
		 "without namespaces, the command cannot use /tmp, UDP or System V IPC");
	if (spec->calls.chown.ignores_all)
		LIST_ADD(&plan->arena, plan->notes,
			 "chown to another owner succeeds, and changes nothing");
	if (spec->calls.chown.ignores_all)
		LIST_ADD(&plan->arena, plan->notes,
			 "chown to another ID succeeds, and changes nothing");
	if (abi < LANDLOCK_ABI_SOCKETS)
		LIST_ADD(
			&plan->arena, plan->notes,
			"without Landlock 9 (Linux 7.1), it can open no Unix socket, not even a shared one");
	if (abi < LANDLOCK_ABI_REFER)
		LIST_ADD(
			&plan->arena, plan->notes,
			"without Landlock 2 (Linux 5.19), moving a file to another directory gives EXDEV");
}

int plan_landlock(struct planner *planner)
{
	struct plan *plan = planner->plan;
	struct arena *arena = planner->arena;
	const mount_list tree = plan->spec.mounts;
	const char *own = path_join(arena, planner->facts->engine.temporary_directory,
				    arena_format(arena, "fortify-%s", plan->id));
	const char *home = tree_resolve(arena, &tree,
					path_clean(arena, planner->facts->caller.home), RANK_ASKED);
	struct converter converter = {.planner = planner,
				      .arena = arena,
				      .tree = &tree,
				      .home = home ? tree_holder(&tree, home) : NULL,
				      .own_home = path_join(arena, own, "home"),
				      .own_temporary = path_join(arena, own, "tmp")};
	struct error refusals = {0};

	if (!converter.home)
		return error_set(planner->err, ELOOP, "%s: the home, %s, leads nowhere",
				 plan->origins.engine, planner->facts->caller.home);
	add(&converter, (struct mount_op){.kind = MOUNT_TMPFS, .target = own});
	add_home(&converter);
	add(&converter,
	    (struct mount_op){.kind = MOUNT_DIRECTORY, .target = converter.own_temporary});
	LIST_EACH(op, tree)
		if (convert(&converter, op) < 0)
			error_append(&refusals, planner->err);
	if (refusals.code) {
		*planner->err = refusals;
		return -refusals.code;
	}
	if (converter.unguarded.count > 0)
		planner_warn_of_engine(
			planner,
			arena_format(arena,
				     "fortify cannot protect its own files from the command: %s",
				     text_join(arena, &converter.unguarded, ", ")));
	move_to_own_directories(&converter);
	take_ops(&converter);
	choose_seals(plan);
	return 0;
}
