/* What --protect-git covers in a repository, its submodules and its worktrees. */
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/path.h"
#include "base/text.h"
#include "feature/git/config.h"
#include "feature/git/survey.h"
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

/*
 * While a commondir exists, git ignores core.bare and core.worktree. It then takes the directory in
 * which it found ".git" for the checkout, which is right for a submodule. With reftables it opens
 * the same tables twice, and every commit fails on its own lock.
 */
static bool commondir_would_mislead(struct survey *survey, const char *own)
{
	const gitconfig_list settings = layout_settings(survey, own, "config");
	const char *storage = gitconfig_last(&settings, "extensions.refStorage");
	const char *top = layout_checkout(survey, own);

	if (storage && text_after(storage, "reftable"))
		return true;
	if (gitconfig_is_true(&settings, "extensions.worktreeConfig"))
		return false;
	if (gitconfig_is_true(&settings, "core.bare"))
		return true;
	return top &&
	       !text_equal(survey_look_up(survey, survey_join(survey, top, ".git")).path, own) &&
	       !text_equal(layout_follow(survey, top, ".git", "gitdir: ").path, own);
}

/* Git dies on an empty one, and libgit2 takes a bare "." for an absolute path. */
static void protect_commondir(struct survey *survey, const char *own)
{
	const struct host_path found =
		survey_look_up(survey, survey_join(survey, own, "commondir"));
	struct cover cover = survey->cover;

	cover.placeholder = "./\n";
	cover.is_ban = found.error == ENOENT && commondir_would_mislead(survey, own);
	probe_cover(survey->facts, cover, &found);
}

/*
 * The host's git would enter a repository that appeared in a submodule's empty directory. A
 * placeholder for one that has been deleted would keep git from seeing that.
 */
static void survey_submodules(struct survey *survey, const char *top)
{
	const gitconfig_list modules = layout_settings(survey, top, ".gitmodules");

	LIST_EACH(module, modules) {
		if (!gitconfig_matches(module, "submodule.*.path"))
			continue;

		const char *place =
			survey_look_up(survey, survey_join(survey, top, module->value)).path;
		const char *rest = path_beneath(place, top);

		if (!rest || !*rest)
			continue;
		if (!survey_look_up(survey, survey_join(survey, place, ".git")).error)
			add_checkout(survey, place);
		else if (survey_type(survey, place))
			survey_protect(survey, place, NULL);
	}
}

static void note_callers(struct survey *survey, const char *common)
{
	struct git_facts *git = git_facts_to_fill(survey->facts);
	const gitconfig_list settings = git->sets_upstreams
						? layout_settings(survey, common, "config")
						: (gitconfig_list){0};

	git->common = common;
	git->remotes.count = 0;
	LIST_EACH(entry, settings) {
		if (!gitconfig_matches(entry, "remote.*.url"))
			continue;

		const char *name = strchr(entry->key, '.') + 1;
		const char *remote = arena_copy(survey->arena, name, strlen(name) - strlen(".url"));

		if (!text_find(&git->remotes, remote))
			LIST_ADD(survey->arena, git->remotes, remote);
	}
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
	if (repository.is_callers)
		note_callers(survey, common);

	const char *configured = layout_checkout(survey, own);

	top = configured ? configured : top;
	survey->usual_hooks = survey_join(survey, common, "hooks");
	survey_protect_programs(survey, &programs, top ? top : own);
	if (top)
		survey_protect_push_hooks(survey, &programs, own);
	if (git_facts_to_fill(survey->facts)->named_top && repository.is_callers)
		survey_protect_programs(survey, &programs,
					git_facts_to_fill(survey->facts)->named_top);
	if (top && !text_find(&survey->checkouts, top))
		survey_submodules(survey, top);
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

int probe_git_covers(const struct policy *policy, struct facts *facts, struct error *err)
{
	const char *origin =
		policy_describe(&facts->arena, policy_service(policy, OPTION_PROTECT_GIT));
	struct survey survey = {
		.facts = facts,
		.arena = &facts->arena,
		.cover = {.kind = COVER_PROTECT, .origin = origin, .cause = CAUSE_GIT_GUARD},
		.knows_shares = true};
	size_t checkouts = 0;
	size_t repositories = 0;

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
