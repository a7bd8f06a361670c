#include "feature/stage/rules.h"
#include "feature/git/git.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"
#include "plan/tree.h"
#include "probe/probe.h"
#include "run/run.h"

/* Such a file has the working directory, then each rule's option, value and profile; all end in
 * NUL. */
#define PREFIX "rules-"

int stage_rules_record(struct arena *arena, const struct stage *stage, const struct policy *policy,
		       const struct facts *facts, const char **added, struct error *err)
{
	text_list words = {0};

	LIST_ADD(arena, words,
		 facts->caller.directory ? facts->caller.directory : stage->directory);
	POLICY_EACH_WITH(setting, policy, is_kept_with_stage) {
		LIST_ADD(arena, words, setting->option->name);
		LIST_ADD(arena, words, setting->text ? setting->text : "");
		LIST_ADD(arena, words, setting->source ? setting->source : "");
	}
	*added = NULL;
	if (words.count == 1)
		return 0;

	const char *name = arena_format(arena, PREFIX "%016" PRIx64,
					text_digest(text_join(arena, &words, "\n")));

	*added = path_join(arena, stage->path, name);
	if (access(*added, F_OK) == 0) {
		*added = NULL;
		return 0;
	}
	return stage_write_words(stage, name, &words, err);
}

/* A relative PATH stays as it is if the directory HERE, in which it was typed, has moved too. */
static const char *follow_move(struct arena *arena, const struct stage *stage, const char *here,
			       const char *path)
{
	const char *home = getenv("HOME");

	if (!*path || (!strchr("/~", *path) && path_beneath(here, stage->former)))
		return path;

	const char *absolute = path_absolute(arena, path, here, home);
	const char *rest =
		absolute ? path_beneath(path_clean(arena, absolute), stage->former) : NULL;

	return rest ? path_join(arena, stage->directory, rest) : path;
}

int stage_rules_move(const struct stage *stage, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	const text_list names = fd_list_directory(&arena, AT_FDCWD, stage->path, PREFIX);

	LIST_EACH(name, names) {
		text_list words = {0};

		TRY(stage_read_words(&arena, stage, *name, &words, err));
		for (size_t i = 2; i < words.count; i += 3)
			words.items[i] = follow_move(&arena, stage, words.items[0], words.items[i]);
		if (words.count > 0)
			words.items[0] = follow_move(&arena, stage, "/", words.items[0]);
		TRY(stage_write_words(stage, *name, &words, err));
	}
	return 0;
}

void stage_rules_forget(const struct stage *stage)
{
	AUTO_ARENA struct arena arena = {0};
	const text_list names = fd_list_directory(&arena, AT_FDCWD, stage->path, PREFIX);

	LIST_EACH(name, names)
		unlink(path_join(&arena, stage->path, *name));
}

/* The policy of that run, had it written to the directory itself. */
static int load(const struct stage *stage, const char *name, struct policy *policy,
		struct error *err)
{
	const char *file = path_join(&policy->arena, stage->path, name);
	const char *directory = stage->directory;
	text_list words = {0};

	TRY(stage_read_words(&policy->arena, stage, name, &words, err));
	if (words.count % 3 != 1)
		return error_set(err, EINVAL, "%s is damaged", file);
	if (chdir(words.items[0]) < 0 && chdir(directory) < 0)
		return error_errno(err, "cannot enter %s", directory);
	for (const char **rule = words.items + 1; *rule; rule += 3) {
		const struct option *option = option_find(rule[0]);

		if (!option)
			return error_set(err, EINVAL, "%s has a rule of a newer fortify, --%s",
					 file, rule[0]);
		policy->source = *rule[2] ? rule[2] : NULL;
		TRY(policy_add(policy, option_id(option), *rule[1] ? rule[1] : NULL, NULL, err));
	}
	policy->source = NULL;
	return policy_add(policy, OPTION_RW, directory, NULL, err);
}

/* What is not a directory must not take the place of one above a protected path. */
static const char *rule_against(const mount_list *ops, const char *path,
				const struct change *change)
{
	const struct mount_op *holder = tree_holder(ops, path);
	const struct mount_op *end = ops->items + ops->count;

	if (holder && !tree_writes_host(holder))
		return holder->origin;
	for (const struct mount_op *op = tree_first_beneath(ops, path);
	     op && op < end && path_beneath(op->target, path); op++)
		if (S_ISDIR(change->staged.mode)
			    ? op->kind == MOUNT_BAN && text_equal(op->target, path)
			    : !tree_writes_host(op) &&
				      (change->staged.mode || op->kind == MOUNT_PIN))
			return op->origin;
	return NULL;
}

/* fortify writes a linked worktree's commondir itself. */
static bool can_reach_host(const struct change *change)
{
	return (change->letter || change_is_silent(change)) &&
	       !(change_is_gits(change) && text_equal(beneath_name(change->path), "commondir"));
}

static int check_run(struct changes *changes, const char *name, const char **rules,
		     struct error *err)
{
	AUTO_POLICY struct policy policy = {0};
	AUTO_FACTS struct facts facts = {0};
	AUTO_PLAN struct plan plan = {0};

	TRY(load(changes->stage, name, &policy, err));
	TRY(probe_facts(&policy, &facts, err));
	git_facts_to_fill(&facts)->needs_no_guard = true;
	TRY(run_make_plan(&policy, &facts, &plan, err));
	for (size_t i = 0; i < changes->all.count; i++) {
		const struct change *change = &changes->all.items[i];
		const char *rule =
			can_reach_host(change) && !rules[i]
				? rule_against(&plan.spec.mounts,
					       path_join(&plan.arena, changes->stage->directory,
							 change->path),
					       change)
				: NULL;

		if (rule)
			rules[i] = arena_text(&changes->arena, rule);
	}
	return 0;
}

int stage_rules_check(struct changes *changes, const char **rules, struct error *err)
{
	const text_list names =
		fd_list_directory(&changes->arena, AT_FDCWD, changes->stage->path, PREFIX);

	if (errno)
		return error_errno(err, "cannot list %s", changes->stage->path);
	LIST_EACH(name, names)
		if (check_run(changes, *name, rules, err) < 0)
			return error_context(err, "cannot check the rules of an earlier run");
	return 0;
}
