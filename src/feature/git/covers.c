/* What --protect-git covers in a repository, its submodules and its worktrees. */
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/path.h"
#include "base/text.h"
#include "feature/git/config.h"
#include "feature/git/index.h"
#include "feature/git/survey.h"
#include "plan/tree.h"
#include "probe/probe.h"
#include "probe/resolve.h"

static void add_checkout(struct survey *survey, const char *top)
{
	if (top && !text_find(&survey->checkouts, top))
		LIST_ADD(survey->arena, survey->checkouts, top);
}

static void add_repository(struct survey *survey, struct repository repository)
{
	LIST_EACH(known, survey->repositories) {
		if (text_equal(known->directory, repository.directory)) {
			known->is_callers |= repository.is_callers;
			return;
		}
	}
	if (layout_is_git_directory(survey, repository.directory))
		LIST_ADD(survey->arena, survey->repositories, repository);
}

/* A submodule's name may have slashes. */
static void add_repositories_beneath(struct survey *survey, const char *path)
{
	text_list places = {0};

	LIST_ADD(survey->arena, places, path);
	for (size_t i = 0; i < places.count; i++) {
		const char *place = places.items[i];

		if (!S_ISDIR(survey_type(survey, place)))
			continue;
		if (i > 0 && layout_is_git_directory(survey, place)) {
			add_repository(survey, (struct repository){.directory = place});
			continue;
		}

		text_list names = probe_list(survey->facts, place, "");

		LIST_EACH(name, names)
			LIST_ADD(survey->arena, places, path_join(survey->arena, place, *name));
	}
}

/* Git ignores core.bare and core.worktree while one exists, so it can have no placeholder. */
static void protect_commondir(struct survey *survey, const char *own)
{
	const char *path = survey_join(survey, own, "commondir");

	if (!survey_ban_absent(survey, path))
		survey_protect(survey, path, "");
}

/* The host's git would enter a repository that appeared in a submodule's directory. */
static void survey_submodule(struct survey *survey, const char *top, const char *path,
			     bool is_in_index)
{
	struct git_facts *git = git_facts_to_fill(survey->facts);
	const struct host_path place = survey_look_up(survey, survey_join(survey, top, path));
	const char *rest = path_beneath(place.path, top);

	if (!rest || !*rest || text_find(&git->empty_modules, place.path))
		return;
	if (!survey_look_up(survey, survey_join(survey, place.path, ".git")).error)
		add_checkout(survey, place.path);
	else if (is_in_index || !place.error)
		survey_protect(survey, place.path, NULL);
	/* A private copy would not show what is in it. */
	if (S_ISDIR(place.mode) && !text_find(&survey->checkouts, place.path) &&
	    (!git->lacks_fuse || probe_list(survey->facts, place.path, "").count == 0))
		LIST_ADD(survey->arena, git->empty_modules, place.path);
}

static void survey_submodules(struct survey *survey, const char *top)
{
	const gitconfig_list modules = layout_settings(survey, top, ".gitmodules");

	LIST_EACH(module, modules)
		if (gitconfig_matches(module, "submodule.*.path"))
			survey_submodule(survey, top, module->value, false);
}

static void survey_index(struct survey *survey, const char *own, const char *common,
			 const char *top)
{
	struct git_facts *git = git_facts_to_fill(survey->facts);
	const gitconfig_list settings = layout_settings(survey, common, "config");
	const char *path = survey_join(survey, own, "index");
	const bool uses_sha256 =
		text_equal(gitconfig_last(&settings, "extensions.objectFormat"), "sha256");
	const text_list wanted = tracked_list_protected(survey->arena, survey->facts, false);
	const bool is_callers = text_equal(top, git->top);
	struct git_index index = {0};
	struct stat status = {0};
	struct error err;

	stat(path, &status);
	if (index_read_confined(survey->arena, own, uses_sha256, is_callers ? &wanted : NULL,
				&index, &err) < 0) {
		survey->error = err.code;
		survey->unreadable = path;
	}
	text_sort(&index.picked);
	if (is_callers)
		git->index = (struct git_index_facts){.directory = own,
						      .uses_sha256 = uses_sha256,
						      .changed = status.st_ctim,
						      .picked = index.picked};
	LIST_EACH(gitlink, index.gitlinks)
		if (**gitlink)
			survey_submodule(survey, top, *gitlink, true);
}

static void survey_repository(struct survey *survey, struct repository repository)
{
	const char *own = repository.directory;
	const char *common = layout_follow(survey, own, "commondir", "").path;
	const char *top = repository.top ? repository.top : layout_checkout(survey, own);
	text_list files = {0};
	gitconfig_list programs = {0};

	common = common ? common : own;
	if (!top && text_equal(path_name(own), ".git"))
		top = path_parent(survey->arena, own);
	if (top && !survey_look_up(survey, survey_join(survey, top, ".git")).error)
		add_checkout(survey, top);
	protect_commondir(survey, own);
	if (text_equal(common, own)) {
		survey_protect_hooks(survey, survey_join(survey, own, "hooks"));
		add_repositories_beneath(survey, survey_join(survey, own, "worktrees"));
	} else {
		if (survey_type(survey, survey_join(survey, own, "gitdir")))
			survey_protect(survey, survey_join(survey, own, "gitdir"), "");
		add_repository(survey, (struct repository){.directory = common});
	}
	add_repositories_beneath(survey, survey_join(survey, own, "modules"));
	LIST_ADD(survey->arena, files, survey_join(survey, common, "config"));
	LIST_ADD(survey->arena, files, survey_join(survey, own, "config.worktree"));
	LIST_EACH(entry, survey->users_programs)
		LIST_ADD(survey->arena, programs, *entry);
	survey_protect_settings(survey, files, &programs);

	const char *configured = layout_checkout(survey, own);

	top = configured ? configured : top;
	survey->usual_hooks = survey_join(survey, common, "hooks");
	survey_protect_programs(survey, &programs, top ? top : own);
	if (top)
		survey_protect_push_hooks(survey, &programs, own);
	if (git_facts_to_fill(survey->facts)->named_top && repository.is_callers)
		survey_protect_programs(survey, &programs,
					git_facts_to_fill(survey->facts)->named_top);
	if (!top && repository.is_callers)
		top = git_facts(survey->facts)->named_top;
	if (top && !text_find(&survey->checkouts, top))
		survey_submodules(survey, top);
	/* The indexes of other worktrees would only cost time. */
	if (top && (tree_writes_host(tree_holder(&survey->shares, top)) ||
		    mount_is_stage(tree_holder(&survey->shares, top))))
		survey_index(survey, own, common, top);
	LIST_ADD(survey->arena, git_facts_to_fill(survey->facts)->places,
		 (struct git_place){.directory = own,
				    .top = top,
				    .has_hooks = S_ISDIR(survey_type(
					    survey, survey_join(survey, own, "hooks")))});
}

static void survey_checkout(struct survey *survey, const char *top)
{
	const char *entry = survey_join(survey, top, ".git");
	struct host_path directory = survey_look_up(survey, entry);
	struct cover pin = survey->cover;

	if (!S_ISDIR(directory.mode)) {
		survey_protect(survey, entry, NULL);
		directory = layout_follow(survey, top, ".git", "gitdir: ");
	}
	pin.kind = COVER_PIN;
	if (directory.path) {
		probe_cover(survey->facts, pin, &directory);
		add_repository(
			survey,
			(struct repository){.directory = directory.path,
					    .top = top,
					    .is_callers = text_equal(
						    top, git_facts_to_fill(survey->facts)->top)});
	}
	survey_submodules(survey, top);
}

/* PATH is a ".git", a bare repository, or a directory that could not be searched. */
static void add_found(struct survey *survey, const char *path)
{
	const bool is_entry = text_equal(path_name(path), ".git");

	if (is_entry &&
	    (!S_ISDIR(survey_type(survey, path)) || layout_is_git_directory(survey, path)))
		add_checkout(survey, path_parent(survey->arena, path));
	else if (access(path, R_OK | X_OK) < 0)
		survey_protect(survey, path, NULL);
	else
		add_repository(survey, (struct repository){.directory = path});
}

static void add_starting_points(struct survey *survey)
{
	const struct git_facts *git = git_facts_to_fill(survey->facts);
	const char *here = survey->facts->caller.directory;

	add_checkout(survey, git->top);
	for (size_t i = 0; i < git->others.count; i++) {
		if (i < git->own_count)
			add_repository(survey,
				       (struct repository){.directory = git->others.items[i],
							   .is_callers = true});
		else
			add_found(survey, git->others.items[i]);
	}
	if (git->named_top)
		survey_submodules(survey, git->named_top);
	if (here && (git->top || git->own_count > 0) && !text_equal(git->top, here))
		survey_protect(survey, survey_join(survey, here, ".git"), NULL);
}

int probe_git_covers(const struct policy *policy, const struct plan *plan, struct facts *facts,
		     struct error *err)
{
	const char *origin =
		policy_describe(&facts->arena, policy_service(policy, OPTION_PROTECT_GIT));
	struct survey survey = {
		.facts = facts,
		.arena = &facts->arena,
		.cover = {.kind = COVER_PROTECT, .origin = origin, .cause = CAUSE_GIT_GUARD},
		.shares = tree_by_source(&facts->arena, &plan->spec.mounts),
		.knows_shares = true};
	size_t checkouts = 0;
	size_t repositories = 0;

	git_facts_to_fill(facts)->places.count = 0;
	git_facts_to_fill(facts)->empty_modules.count = 0;
	survey_protect_users_settings(&survey);
	add_starting_points(&survey);
	while (checkouts < survey.checkouts.count || repositories < survey.repositories.count) {
		survey.parsed.count = 0;
		if (checkouts < survey.checkouts.count)
			survey_checkout(&survey, survey.checkouts.items[checkouts++]);
		else
			survey_repository(&survey, survey.repositories.items[repositories++]);
		if (survey.repositories.count > MOST_PLACES)
			return error_set(err, E2BIG, "%s: more than %d repositories and worktrees",
					 origin, MOST_PLACES);
	}
	if (!survey.error)
		return 0;
	return error_set(err, survey.error, "%s: cannot read %s: %s", origin, survey.unreadable,
			 strerror(survey.error));
}
