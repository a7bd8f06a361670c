/* A launch with private copies: their binds, making them, and bringing them in at the end. */
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/beneath.h"
#include "base/fd.h"
#include "base/path.h"
#include "base/stall.h"
#include "base/text.h"
#include "base/whole_file.h"
#include "feature/git/private/private.h"
#include "plan/tree.h"

struct private_runs {
	LIST(int) locks; /* While one is held, nobody brings that copy in. */
	text_list homes; /* The git directories that hold them. */
};

DECLARE_PART(launch, private_runs);

/* The first guard is always a git directory's. */
static const char *home_of(const struct git_plan *git, size_t index)
{
	return git->guards.items[git->guards.items[index].is_work_tree ? 0 : index].source;
}

static const char *run_name(struct arena *arena, const struct plan *plan, size_t index)
{
	return arena_format(arena, GIT_OWN_FOLDER "/" RUN_PREFIX "%s-%zu", plan->id, index);
}

static void lend(struct planner *planner, const struct mount_op *guard, const char *source,
		 const char *place)
{
	struct mount_op op = *guard;

	op.target = path_join(planner->arena, guard->target, place);
	op.read_only = true;
	op.bind.source = source;
	op.bind.is_guard = false;
	if (!tree_at(&planner->plan->spec.mounts, op.target))
		LIST_ADD(planner->arena, planner->plan->spec.mounts, op);
	tree_sort(&planner->plan->spec.mounts);
}

static void lend_hooks(struct planner *planner, const struct mount_op *op,
		       const struct git_guard *guard)
{
	LIST_EACH(place, git_facts(planner->facts)->places) {
		const char *hooks = path_join(planner->arena, place->directory, "hooks");
		const char *rest = path_beneath(hooks, guard->source);
		bool is_opened = false;

		LIST_EACH(opened, guard->opened)
			is_opened |= rest &&
				     (beneath_rest(rest, *opened) || beneath_rest(*opened, rest));
		if (rest && place->has_hooks && !is_opened)
			lend(planner, op, hooks, rest);
	}
}

void private_plan(struct planner *planner)
{
	const struct git_plan *git = git_plan(planner->plan);
	mount_list *ops = &planner->plan->spec.mounts;

	for (size_t i = 0; i < git->guards.count; i++) {
		const struct git_guard *guard = &git->guards.items[i];
		const struct mount_op *op = &git->ops.items[i];

		ops->items[tree_at(ops, op->target) - ops->items].bind.source =
			arena_format(planner->arena, "%s/%s/own", home_of(git, i),
				     run_name(planner->arena, planner->plan, i));
		if (guard->is_work_tree)
			continue;
		lend(planner, op, guard->source, GUARD_LOAN);
		lend_hooks(planner, op, guard);
	}
	if (git->guards.count > 0 && policy_get(planner->policy, OPTION_RUN_OUTSIDE))
		planner_warn(
			planner,
			arena_format(
				planner->arena,
				"%s: without FUSE, a git that runs outside sees the command's commits only after the run",
				git->origin));
}

bool private_is_loan(const struct mount_op *op, const char *target)
{
	return op->kind == MOUNT_BIND && op->cause == CAUSE_GIT_GUARD && op->read_only &&
	       path_beneath(op->target, target);
}

/* With the owner and the rights of the git directory. */
static int make_directory(int home, const char *path)
{
	struct stat model;

	if (fstat(home, &model) < 0 ||
	    (mkdirat(home, path, model.st_mode | S_IRWXU) < 0 && errno != EEXIST))
		return -1;

	AUTO_CLOSE int made = beneath_open(home, path, O_RDONLY | O_DIRECTORY);

	return made < 0 || (geteuid() == 0 && fchown(made, model.st_uid, model.st_gid) < 0)
		       ? -1
		       : fd_take(&made);
}

static int write_record(const struct private_run *run, int directory)
{
	const text_list words = guard_to_words(run->arena, &run->guard);
	text_list all = {0};
	size_t size = 0;

	LIST_ADD(run->arena, all, RECORD_VERSION);
	LIST_EACH(word, words)
		LIST_ADD(run->arena, all, *word);

	AUTO_CLOSE int file = fd_from_words(&all);
	const char *bytes =
		file < 0 ? NULL : fd_read_all(run->arena, file, LARGEST_GIT_FILE, &size);

	return bytes ? whole_file_write(&(struct whole_file){.directory = directory,
							     .path = "record",
							     .draft = "record.new",
							     .mode = 0644},
					bytes, size)
		     : -1;
}

/* The command can run only once the record is there. */
static int make_run(struct launch *launch, const struct plan *plan, size_t index, struct error *err)
{
	const struct git_plan *git = git_plan(plan);
	struct private_runs *runs = private_runs_to_fill(launch);
	AUTO_ARENA struct arena arena = {0};
	const char *name = run_name(&arena, plan, index);
	AUTO_CLOSE int home = private_take_turn(home_of(git, index));
	AUTO_CLOSE int folder = make_directory(home, GIT_OWN_FOLDER);
	const int lock = folder < 0 ? -1 : make_directory(home, name);

	if (!text_find(&runs->homes, home_of(git, index)))
		LIST_ADD(&launch->facts.arena, runs->homes,
			 arena_text(&launch->facts.arena, home_of(git, index)));
	if (lock < 0)
		return error_errno(err, "cannot write to %s", home_of(git, index));
	LIST_ADD(&launch->facts.arena, runs->locks, lock);

	AUTO_CLOSE int host =
		fd_open_exact(git->guards.items[index].source, O_RDONLY | O_DIRECTORY);
	AUTO_CLOSE int base = make_directory(home, beneath_join(&arena, name, "base"));
	AUTO_CLOSE int own = make_directory(home, beneath_join(&arena, name, "own"));
	const struct private_run run = {.arena = &arena,
					.guard = git->guards.items[index],
					.path = path_join(&arena, home_of(git, index), name),
					.host = host,
					.base = base,
					.own = own};

	if (host < 0 || base < 0 || own < 0 || flock(lock, LOCK_EX | LOCK_NB) < 0)
		return error_errno(err, "cannot make %s", run.path);
	TRY(private_copy(&run, git->ops.items[index].target, &plan->spec.mounts, err));
	return write_record(&run, lock) < 0 ? error_errno(err, "cannot write to %s", run.path) : 0;
}

static void say(struct launch *launch, text_list *lines)
{
	LIST_EACH(line, *lines)
		report_say(&launch->report, RUN_WARNING, *line);
	lines->count = 0;
}

void private_leave(struct launch *launch)
{
	struct private_runs *runs = private_runs_to_fill(launch);
	struct git_facts *git = git_facts_to_fill(&launch->facts);

	LIST_EACH(lock, runs->locks)
		close(*lock);
	LIST_EACH(home, runs->homes)
		if (stall_is_absent(*home))
			git_bring_in_left(&launch->facts.arena, *home, &git->news);
	*runs = (struct private_runs){0};
	say(launch, &git->news);
}

int private_enter(struct launch *launch, const struct plan *plan, struct error *err)
{
	const struct git_plan *git = git_plan(plan);

	private_leave(launch);
	for (size_t i = 0; !git->is_served && i < git->guards.count; i++)
		if (make_run(launch, plan, i, err) < 0)
			return error_classify(err, ERROR_COPY);
	return 0;
}

/* A full disk must not stop the launch that would free it. */
bool private_give_way(struct launch *launch, const struct plan *plan, const struct error *failure)
{
	struct git_facts *git = git_facts_to_fill(&launch->facts);

	if (failure->kind != ERROR_COPY || git->why_no_copy)
		return false;
	git->why_no_copy = arena_text(&launch->facts.arena, failure->text);
	LIST_ADD(&launch->facts.arena, git->news,
		 arena_format(&launch->facts.arena,
			      "%s: the git directory is read-only for this run: %s",
			      git_plan(plan)->origin, failure->text));
	return true;
}
