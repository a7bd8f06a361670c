#include "feature/state/rescue.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/late_close.h"
#include "base/path.h"
#include "base/program.h"
#include "base/state_names.h"
#include "base/text.h"
#include "feature/state/use.h"
#include "ops/directory.h"
#include "plan/tree.h"
#include "run/ids/subuid.h"
#include "store/prune.h"
#include "store/rescue.h"

enum {
	DEEPEST_PLACE = 64
};

/* Another UID must cross those above a place. As to sticky ones, see mount_op.marks_parent. */
static mode_t mode_for(const char *rest, bool is_last)
{
	if (!is_last)
		return 0711;
	return text_equal(rest, STATE_OWN_TREE) ? S_IRWXU : S_IRWXU | S_ISVTX;
}

/* A part of the way may lie in another place, where a running command can put links. */
static int make_place(const struct plan *plan, const struct mount_op *op, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	const struct plan_ids *ids = &plan->ids;
	const char *path = op->bind.source;
	const char *rest = path_beneath(path, rescue_plan(plan)->directory);
	const text_list names = text_split(&arena, rest, "/");
	AUTO_CLOSE int place = fd_open_exact(rescue_plan(plan)->directory, O_PATH);
	int result = 0;

	LIST_EACH(name, names) {
		const bool is_last = name + 1 == names.items + names.count;
		const bool is_new = mkdirat(place, *name, S_IRWXU) == 0;

		if (!is_new && errno != EEXIST)
			return error_errno(err, "cannot make %s", path);
		fd_replace(&place,
			   openat(place, *name, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
		if (place < 0 ||
		    ((is_new || is_last) && fchmodat(place, ".", mode_for(rest, is_last), 0) < 0))
			return error_errno(err, "cannot make %s", path);
	}
	if (plan_uses_shim(plan))
		result = state_open_to_uid(place, ids->host_uid, "rwx");
	else if (ids->host_uid != ids->uid)
		result = fchownat(place, "", ids->host_uid, ids->host_gid, AT_EMPTY_PATH);
	return result < 0 ? error_errno(err, "cannot give %s to the command", path) : 0;
}

static int make_places(const void *argument, struct error *err)
{
	const struct plan *plan = argument;

	if (plan->ids.method == IDS_SUBUID)
		TRY(subuid_join(&plan->ids, err));
	LIST_EACH(op, plan->spec.mounts)
		if (mount_is_rescued(op))
			TRY(make_place(plan, op, err));
	return 0;
}

int rescue_make_places(const struct plan *plan, const mount_list *ops, struct error *err)
{
	struct plan part = *plan;

	part.spec.mounts = *ops;
	return plan->ids.method == IDS_SUBUID ? program_call(make_places, &part, err)
					      : make_places(&part, err);
}

static int make_and_hold(struct rescue_use *use, const struct plan *plan, struct error *err)
{
	const char *path = rescue_plan(plan)->directory;

	if (rescue_hold(path, &use->lock, err) < 0) {
		TRY(directory_make(path_parent(&use->arena, path), err));
		TRY(rescue_hold(path, &use->lock, err));
	}
	return rescue_make_places(plan, &plan->spec.mounts, err);
}

int rescue_enter(struct rescue_use *use, const struct plan *plan, struct error *err)
{
	*use = (struct rescue_use){.plan = plan, .lock = -1};
	if (!rescue_plan(plan)->directory || make_and_hold(use, plan, err) == 0)
		return 0;
	error_context(err, rescue_plan(plan)->origin);
	error_remedy(err,
		     "set XDG_DATA_HOME to a directory that you can write to, or add --no-rescue");
	return error_classify(err, ERROR_RESCUE);
}

/* This may be the very launch that would free the disk. */
bool rescue_give_up(struct report *report, struct facts *facts, const struct error *err)
{
	AUTO_ARENA struct arena arena = {0};

	if (err->kind != ERROR_RESCUE || rescue_facts_to_fill(facts)->is_given_up ||
	    (policy_get(report->request->policy, OPTION_RESCUE) && !error_is_full_disk(err->code)))
		return false;
	rescue_facts_to_fill(facts)->is_given_up = true;
	report_say(
		report, RUN_WARNING,
		arena_format(
			&arena,
			"%s; so for this run, the command cannot save outside its shares (--no-rescue lets it, and keeps nothing)",
			err->text));
	return true;
}

struct takeover {
	const char *path;
	struct plan_ids ids;
};

static int take_over(const void *argument, struct error *err)
{
	const struct takeover *takeover = argument;

	if (takeover->ids.uid != 0)
		TRY(subuid_join(&takeover->ids, err));
	return prune_hand_back(takeover->path, takeover->ids.uid, takeover->ids.gid, err);
}

/* Looks for a place that make_place() has given away. Only ours lead to one. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static bool find_other_owner(struct arena *arena, const char *path, int levels, struct stat *status)
{
	if (lstat(path, status) < 0 || !S_ISDIR(status->st_mode))
		return false;
	if (status->st_uid != geteuid())
		return true;
	if (levels == 0 || (status->st_mode & ACCESSPERMS) != 0711)
		return false;

	const text_list names = fd_list_directory(arena, AT_FDCWD, path, "");

	LIST_EACH(name, names)
		if (find_other_owner(arena, path_join(arena, path, *name), levels - 1, status))
			return true;
	return false;
}

static int take_back(struct arena *arena, const char *path, struct error *err)
{
	struct stat status;

	if (!find_other_owner(arena, path, DEEPEST_PLACE, &status))
		return 0;
	return program_call(take_over,
			    &(struct takeover){.path = path,
					       .ids = {.method = IDS_SUBUID,
						       .uid = geteuid(),
						       .host_uid = status.st_uid,
						       .gid = getegid(),
						       .host_gid = status.st_gid}},
			    err);
}

static const char *describe(struct arena *arena, const struct rescued *rescued)
{
	const char *in_home = path_beneath(rescued->first, STATE_OWN_TREE);
	const char *name = text_quote(arena, in_home ? path_join(arena, "~", in_home)
						     : rescued->first + strlen(STATE_ROOT_TREE));
	const char *rest = rescued->count == 1 ? rescued->first
			   : rescued->tree     ? rescued->tree
					       : "";
	const char *place = text_quote(arena, path_join(arena, rescued->path, rest));

	if (rescued->count == 1)
		return arena_format(arena, "rescued %s, which was in no share; it is now %s", name,
				    place);
	return arena_format(arena,
			    "rescued %zu files that were in no share, such as %s; they are in %s",
			    rescued->count, name, place);
}

/*
 * For its holder. Adds a line to LINES unless it had no files. Returns false if it is still there,
 * as it is if no one would hear of it.
 */
static bool finish(struct arena *arena, const char *path, bool is_heard, text_list *lines)
{
	struct rescued rescued = {0};
	struct error err;

	if (take_back(arena, path, &err) < 0 || rescue_sift(arena, path, &rescued, &err) < 0) {
		LIST_ADD(arena, *lines,
			 arena_format(arena, "%s; what the command has left is in %s", err.text,
				      text_quote(arena, path)));
		return false;
	}
	if (rescued.count == 0)
		return true;
	if (is_heard)
		rescue_make_state(arena, &rescued);
	LIST_ADD(arena, *lines, describe(arena, &rescued));
	return rescued.path != path;
}

void rescue_recover(struct arena *arena, text_list *lines)
{
	const char *all = states_directory(arena);
	const text_list names = fd_list_directory(arena, AT_FDCWD, all, STATE_RESCUING);

	LIST_EACH(name, names) {
		const char *path = path_join(arena, all, *name);
		AUTO_CLOSE int lock = fd_open_exact(path, O_RDONLY | O_DIRECTORY);

		/* Another fortify may have finished it just before. */
		if (flock(lock, LOCK_EX | LOCK_NB) == 0 && access(path, F_OK) == 0)
			finish(arena, path, true, lines);
	}
}

/* What fortify itself has made in it. To hold one of these is to hold those above it too. */
static text_list list_made(struct arena *arena, const struct plan *plan)
{
	text_list made = {0};

	LIST_ADD(arena, made, rescue_plan(plan)->directory);
	LIST_EACH(op, plan->spec.mounts) {
		const struct mount_op *holder = tree_holder_above(&plan->spec.mounts, op);

		if (mount_is_rescued(op))
			LIST_ADD(arena, made, op->bind.source);
		if (mount_is_rescued(holder))
			LIST_ADD(arena, made,
				 path_join(arena, holder->bind.source,
					   path_beneath(op->target, holder->target)));
	}
	return made;
}

/* No one reads what a detached launcher says, so the next fortify says it. */
bool rescue_leave(struct rescue_use *use)
{
	const struct plan *plan = use->plan;

	if (!plan)
		return true;

	bool is_done = !rescue_plan(plan)->directory;

	if (use->lock >= 0) {
		const text_list made = list_made(&use->arena, plan);
		AUTO_CLOSE int held = late_close_hold(&made);

		is_done = finish(&use->arena, rescue_plan(plan)->directory, !plan->detaches,
				 &use->lines);
		fd_close(&use->lock);
	}
	/* Leaving a state may have made another. */
	if (state_plan(plan)->lends && !plan->detaches)
		rescue_recover(&use->arena, &use->lines);
	return is_done && !(state_plan(plan)->lends && plan->detaches);
}

void rescue_report(struct rescue_use *use, struct report *report)
{
	LIST_EACH(line, use->lines)
		report_say(report, RUN_ASKED, *line);
	arena_free(&use->arena);
	*use = (struct rescue_use){0};
}
