#include "tool/explain/verdict.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "base/path.h"
#include "base/text.h"
#include "plan/tree.h"
#include "probe/resolve.h"

/* Whether set-up makes PATH, for an op or on the way to one. */
static bool is_made(const struct plan *plan, const char *path)
{
	LIST_EACH(op, plan->spec.mounts)
		if (path_beneath(op->target, path))
			return true;
	return false;
}

static void judge(struct arena *arena, const struct plan *plan, struct verdict *verdict)
{
	const struct mount_op *holder = tree_holder(&plan->spec.mounts, verdict->path);
	const char *host = tree_host_path(arena, &plan->spec.mounts, verdict->path);
	bool made = is_made(plan, verdict->path);
	bool writable = holder && (!holder->read_only ||
				   (holder->kind == MOUNT_BIND && holder->bind.devices));

	verdict->rule = holder ? holder->origin : ORIGIN_DEFAULT;
	verdict->access = writable ? "read-write" : "read-only";
	verdict->is_missing = host && !made && access(host, F_OK) < 0 && errno == ENOENT;
	if (holder && mount_hides(holder))
		verdict->access = "hidden";
	else if (!made && (!holder || holder->kind == MOUNT_TMPFS || mount_is_rescued(holder)))
		verdict->access = "absent";
}

int verdict_on_path(struct facts *facts, const struct plan *plan, const char *typed,
		    struct verdict *verdict, struct error *err)
{
	struct arena *arena = &facts->arena;
	const char *directory = facts->caller.directory;
	const char *shared =
		directory ? tree_inside_path(arena, &plan->spec.mounts, directory) : NULL;
	const char *path =
		path_absolute(arena, typed, shared ? shared : directory, facts->caller.home);

	if (!*typed || !path || strlen(path) >= PATH_MAX) {
		error_set(err, EINVAL, "--path %s: not a usable path", text_quote(arena, typed));
		return error_remedy(err, "give an absolute path of at most %d bytes", PATH_MAX - 1);
	}
	*verdict = (struct verdict){.path = resolve_inside(arena, plan, path)};
	if (!verdict->path)
		return error_set(err, ELOOP, "--path %s: %s", text_quote(arena, typed),
				 strerror(ELOOP));
	judge(arena, plan, verdict);
	return 0;
}
