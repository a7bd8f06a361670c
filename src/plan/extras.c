/* What ordinary programs look for beyond the system's directories. It gives way to every option. */
#include "base/cgroupfs.h"
#include "plan/planner.h"

#define TERMINFO_DIRECTORY "/run/fortify/terminfo"

static bool is_vacant(const struct planner *planner, const char *path)
{
	LIST_EACH(op, planner->plan->spec.mounts)
		if (op->kind != MOUNT_IMAGE &&
		    (path_beneath(path, op->target) || path_beneath(op->target, path)))
			return false;
	return true;
}

static void add_directory(struct planner *planner, const char *source, const char *inside)
{
	if (is_vacant(planner, inside))
		planner_mount(planner, (struct mount_op){.kind = MOUNT_BIND,
							 .target = inside,
							 .bind.source = source,
							 .read_only = true,
							 .is_directory = true});
}

static void add_copy(struct planner *planner, const struct extra *file, const char *inside)
{
	planner_mount(planner,
		      (struct mount_op){
			      .kind = MOUNT_FILE,
			      .target = inside,
			      .read_only = true,
			      .file = {.bytes = file->bytes, .size = file->size, .mode = 0644}});
}

/* Without namespaces there is no place for a copy, so the file itself may be read. */
static void add_terminfo(struct planner *planner, const struct extra *entry)
{
	if (planner->plan->engine == ENGINE_NAMESPACES) {
		add_copy(planner, entry,
			 path_join(planner->arena, TERMINFO_DIRECTORY, entry->inside));
		planner_variable(planner, "TERMINFO", TERMINFO_DIRECTORY, ORIGIN_DEFAULT);
		return;
	}
	planner_variable(planner, "TERMINFO", planner->facts->terminfo_database, ORIGIN_DEFAULT);
	LIST_EACH(op, planner->plan->spec.mounts)
		if (op->kind == MOUNT_BIND && path_beneath(entry->source, op->target))
			return;
	planner_mount(planner, (struct mount_op){.kind = MOUNT_BIND,
						 .target = entry->source,
						 .read_only = true,
						 .bind.source = entry->source});
}

int plan_extras(struct planner *planner)
{
	static const char *const links[][2] = {{"/var/run", "/run"}, {"/var/lock", "/dev/shm"}};
	const struct facts *facts = planner->facts;

	for (size_t i = 0; i < COUNT_OF(links); i++)
		if (is_vacant(planner, links[i][0]))
			planner_link(planner, links[i][0], links[i][1], NULL);
	LIST_EACH(directory, facts->machine)
		add_directory(planner, directory->source, directory->inside);
	if (facts->cgroup.way)
		add_directory(planner,
			      arena_format(planner->arena, "%s/fortify-%s/" CGROUP_LEAF,
					   facts->cgroup.parent, facts->sandbox_id),
			      CGROUP_ROOT);

	if (facts->terminfo.bytes)
		add_terminfo(planner, &facts->terminfo);
	return 0;
}

/* The host's path that OP shows, if it is one of these, a copy, or of --discard-writes;
 * otherwise NULL. */
static const char *shown_extra(const struct planner *planner, const struct mount_op *op)
{
	LIST_EACH(directory, planner->facts->paths[OPTION_DISCARD_WRITES])
		if (op->rank == RANK_DEFAULT && text_equal(op->target, directory->path))
			return directory->path;
	if (op->kind == MOUNT_FILE)
		return op->file.original;
	if (op->rank != RANK_DEFAULT || op->cause != CAUSE_DEFAULT)
		return NULL;
	if (op->kind == MOUNT_BIND && path_beneath(op->bind.source, "/sys"))
		return op->bind.source;

	return NULL;
}

static bool is_hidden(const struct planner *planner, const char *path)
{
	LIST_EACH(cover, planner->facts->covers)
		if (cover->kind == COVER_HIDE && cover->path && path_beneath(path, cover->path))
			return true;
	return false;
}

/* A share beneath a hidden directory would show, as the deeper rule. No one has asked for these. */
int plan_hidden_extras(struct planner *planner)
{
	mount_list *ops = &planner->plan->spec.mounts;
	size_t kept = 0;

	LIST_EACH(op, *ops) {
		const char *path = shown_extra(planner, op);

		if (!path || !is_hidden(planner, path))
			ops->items[kept++] = *op;
	}
	ops->count = kept;
	return 0;
}
