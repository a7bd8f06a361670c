#include "feature/stage/use.h"

#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fd.h"
#include "base/path.h"
#include "base/process.h"
#include "base/program.h"
#include "base/signals.h"
#include "base/text.h"
#include "feature/stage/bases.h"
#include "feature/stage/memory.h"
#include "feature/stage/merge.h"
#include "feature/stage/objects.h"
#include "feature/stage/repositories.h"
#include "feature/stage/rules.h"
#include "feature/stage/settle.h"
#include "feature/stage/stage.h"
#include "helper/helper.h"
#include "ns/ids.h"
#include "ops/directory.h"
#include "plan/tree.h"
#include "store/prune.h"
#include "store/stage.h"

enum {
	MOST_ATTEMPTS = 5,
	GIT_FATAL = 128,
	LINKER_DELAY_MS = 20,
};

struct stage_use {
	struct stage stage;
	int lock;		 /* Not above 0 until it is held. */
	const char *added_rules; /* The file with this run's, if no earlier run had the same. */
	pid_t linker;		 /* The helper that gives the baselines their objects, or 0. */
	int64_t link_at;	 /* When it is to start, or 0. */
	const char *warning;	 /* For the end of the run, or NULL. */
};

DECLARE_PART(launch, stage_use);

struct tally {
	struct change_count changes;
	size_t conflicts;
	bool was_written;
};

struct settler {
	const struct stage *stage;
	struct tally *tally; /* Shared with the parent. */
};

static int settle_and_count(const void *argument, struct error *err)
{
	const struct settler *settler = argument;
	AUTO_CHANGES struct changes changes = CHANGES_NONE;

	TRY(ids_gain_access(err));
	TRY(stage_settle(settler->stage, &changes, err));
	TRY(objects_settle(settler->stage, err));
	merge_conflicts(&changes);
	settler->tally->was_written = changes.was_written;
	LIST_EACH(change, changes.all) {
		change_count_add(&settler->tally->changes, change);
		settler->tally->conflicts += change->is_conflict;
	}
	return 0;
}

static int settle(const struct stage *stage, struct tally *tally, struct error *err)
{
	AUTO_CHANGES struct changes none = CHANGES_NONE;

	*tally = (struct tally){0};
	if (stage_is_empty(stage)) {
		TRY(stage_settle(stage, &none, err));
		return objects_settle(stage, err);
	}

	struct tally *shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE,
				    MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	if (shared == MAP_FAILED)
		return error_errno(err, "cannot look at the stage");

	const int result = program_call(settle_and_count,
					&(struct settler){.stage = stage, .tally = shared}, err);

	*tally = *shared;
	munmap(shared, sizeof(*shared));
	return result;
}

/* A volatile overlay leaves a mark there, which refuses the next mount, in a directory of mode 0.
 */
static int clear_work(const struct stage *stage, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};

	return prune_empty(path_join(&arena, stage->path, STAGE_WORK), err);
}

static int hold(struct stage_use *use, struct arena *arena, struct error *err)
{
	const struct stage wanted = use->stage;
	const char *all = path_parent(arena, wanted.path);
	int result = -ESTALE;

	for (int attempt = 0; result == -ESTALE && attempt < MOST_ATTEMPTS; attempt++) {
		if (stage_find(arena, all, wanted.directory, wanted.name, &use->stage, err) < 0) {
			if (err->code != ENOENT && err->code != ENOTDIR)
				return -err->code;
			use->stage = wanted;
			stage_forget_orphans(all);
			TRY(directory_make(wanted.path, err));
		}
		result = stage_hold(&use->stage, &use->lock, err);
	}
	if (result == -EBUSY)
		return error_remedy(
			err,
			"run the command in that sandbox with fortify enter (fortify ps lists it), or start another stage with --stage-name NAME");
	return result;
}

/* An earlier run without that rule may have removed, or made, what OP is to be mounted on. */
static int check_place(struct arena *arena, const struct stage *stage, const struct mount_op *op,
		       struct error *err)
{
	const text_list names = text_split(arena, path_beneath(op->target, stage->directory), "/");
	const char *path = path_join(arena, stage->path, STAGE_UPPER);
	struct stat status;

	LIST_EACH(name, names) {
		const bool wants_directory =
			op->is_directory || name < names.items + names.count - 1;

		path = path_join(arena, path, *name);
		if (lstat(path, &status) < 0)
			return 0;
		if (wants_directory ? S_ISDIR(status.st_mode) : S_ISREG(status.st_mode))
			continue;
		error_set(err, EEXIST,
			  "an earlier run has removed or replaced %s in the stage, and %s needs it",
			  op->target, op->origin);
		return error_remedy(err,
				    "first run fortify stage apply, or fortify stage discard %s",
				    text_quote(arena, op->target));
	}
	return 0;
}

static int catch_up(const void *stage, struct error *err)
{
	TRY(ids_gain_access(err));
	return repositories_catch_up(stage, err);
}

static int prepare(struct stage_use *use, const struct policy *policy, struct facts *facts,
		   const struct plan *plan, struct error *err)
{
	const struct stage *stage = &use->stage;
	struct arena *arena = &facts->arena;
	struct tally tally;

	TRY(stage_follow_directory(arena, &use->stage, err));
	TRY(stage_make(stage, err));
	TRY(stage_remember_shares(stage, plan, err));
	if (!bases_are_settled(stage))
		TRY(settle(stage, &tally, err));
	if (repositories_lag(stage)) {
		/* The command may be the one to mend it. */
		if (program_call(catch_up, stage, err) < 0)
			use->warning = arena_format(
				arena, "your latest work with git did not show in the stage: %s",
				err->text);
		TRY(settle(stage, &tally, err));
	}
	LIST_EACH(op, plan->spec.mounts)
		if (mount_is_stage(tree_holder_above(&plan->spec.mounts, op)) &&
		    !mount_is_optional(op) && op->kind != MOUNT_SYMLINK)
			TRY(check_place(arena, stage, op, err));
	TRY(stage_rules_record(arena, stage, policy, facts, &use->added_rules, err));
	baselines_take(stage);
	use->link_at = clock_milliseconds() + LINKER_DELAY_MS;
	return bases_mark_start(stage, err);
}

int stage_enter(struct launch *launch, const struct plan *plan, struct error *err)
{
	const struct policy *policy = launch->report.request->policy;
	struct stage_use *use = stage_use_to_fill(launch);
	struct facts *facts = &launch->facts;
	const struct mount_op *op = NULL;

	LIST_EACH(each, plan->spec.mounts)
		op = mount_is_stage(each) ? each : op;
	if (!op)
		return 0;
	if (use->lock <= 0) {
		use->lock = -1;
		TRY(stage_for(&facts->arena, path_parent(&facts->arena, stage_facts(facts)->path),
			      arena_text(&facts->arena, op->bind.source), stage_facts(facts)->name,
			      &use->stage, err));
		if (!text_equal(use->stage.path, stage_facts(facts)->path))
			return error_set(err, ESTALE, "%s: the directory has just been replaced",
					 op->origin);
		if (hold(use, &facts->arena, err) < 0 ||
		    prepare(use, policy, facts, plan, err) < 0) {
			fd_close(&use->lock);
			/* Another launch of the same sandbox has come first, or is ending. */
			if (err->code == EBUSY && plan->joins)
				error_classify(err, ERROR_NAME_TAKEN);
			return error_context(err, op->origin);
		}
	}
	return clear_work(&use->stage, err);
}

static int link_objects(void *stage, int socket, struct error *err)
{
	objects_follow_run(stage);
	return 0;
}

static int start_linker(void *self, struct error *err)
{
	struct stage_use *use = self;

	use->link_at = 0;
	use->linker = helper_start(&(struct helper_job){.role = ROLE_OBJECTS,
							.serve = link_objects,
							.argument = &use->stage},
				   NULL, err);
	return 0;
}

/* There can be thousands of objects. A launch does not wait for them, and a short run needs none.
 */
void stage_watch(struct launcher *launcher, struct loop *loop)
{
	struct stage_use *use = stage_use_to_fill(launcher->launch);

	loop_at(loop, use->link_at, start_linker, use);
}

/* What a stage command needs to mean this stage, if it is typed where the launch was. */
static const char *arguments_for(struct arena *arena, const struct stage *stage)
{
	char here[PATH_MAX];
	const bool is_inside = getcwd(here, sizeof(here)) && path_beneath(here, stage->directory);
	const char *name = stage_name_flag(arena, stage);

	return is_inside ? name
			 : arena_format(arena, "%s %s", name, text_quote(arena, stage->directory));
}

static const char *describe(struct arena *arena, const struct stage *stage,
			    const struct tally *tally)
{
	const size_t total = change_count_total(&tally->changes);
	const char *arguments = arguments_for(arena, stage);

	return arena_format(
		arena,
		"%s %s staged for %s%s; see fortify stage diff%s, then fortify stage apply%s or discard%s",
		change_count_describe(arena, &tally->changes), total == 1 ? "is" : "are",
		stage->directory,
		tally->conflicts
			? arena_format(arena, ", %zu in conflict with yours", tally->conflicts)
			: "",
		arguments, arguments, arguments);
}

void stage_leave(struct launch *launch)
{
	struct stage_use *use = stage_use_to_fill(launch);
	struct report *report = &launch->report;
	AUTO_ARENA struct arena arena = {0};
	struct tally tally;
	struct error err;

	if (use->lock <= 0)
		return;
	signals_drop_ending();
	signals_allow_ending();
	process_kill(use->linker, -1);

	int result = settle(&use->stage, &tally, &err);

	if (result == 0)
		result = clear_work(&use->stage, &err);
	signals_block_all();
	if (result == 0 && !tally.was_written && use->added_rules)
		unlink(use->added_rules);
	if (result == 0 && change_count_total(&tally.changes) == 0)
		stage_rules_forget(&use->stage);
	fd_close(&use->lock);
	if (use->warning)
		report_say(report, RUN_WARNING, use->warning);
	if (result < 0)
		report_say(report, RUN_WARNING,
			   arena_format(&arena, "%s; what is staged is kept", err.text));
	else if (change_count_total(&tally.changes) > 0)
		report_say(report, RUN_HINT, describe(&arena, &use->stage, &tally));
}

/* A refused rename leaves no trace. Of the common tools, only git does not then copy instead. */
const char *stage_hint(struct facts *facts, const struct plan *plan,
		       const struct run_outcome *outcome)
{
	AUTO_ARENA struct arena arena = {0};

	if (outcome->wait_status != W_EXITCODE(GIT_FATAL, 0))
		return NULL;
	LIST_EACH(op, plan->spec.mounts)
		if (mount_is_stage(op) &&
		    fnmatch("*git* mv *", text_join(&arena, &plan->spec.command.words, " "), 0) ==
			    0)
			return "in a stage, git mv cannot rename a directory that the host has; use mv, and then git add";
	return NULL;
}
