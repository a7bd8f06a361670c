/* The checkout's ignored .env files read as empty. Hidden, they would crash tools such as Vite. */
#include <sys/wait.h>

#include "base/pattern.h"
#include "feature/redact/redact.h"
#include "plan/tree.h"
#include "probe/resolve.h"
#include "run/launcher.h"

enum {
	MOST_MENTIONED = 5
};

const char *redact_dotenv_name(const struct setting *setting)
{
	const char *name = text_after(setting->text, "**/");

	return name && text_after(name, ".env") ? name : NULL;
}

/* The user's own lists of what git ignores. */
static text_list find_excludes(struct facts *facts)
{
	const char *settings = facts_variable(facts, "XDG_CONFIG_HOME");
	struct host_path usual = resolve_typed(
		facts, path_join(&facts->arena, settings && *settings ? settings : "~/.config",
				 "git/ignore"));
	text_list paths = {0};

	LIST_EACH(file, redact_facts(facts)->files)
		if (file->holds_excludes && file->text)
			LIST_ADD(&facts->arena, paths, file->host.path);
	if (paths.count == 0 && !usual.error)
		LIST_ADD(&facts->arena, paths, usual.path);
	return paths;
}

void probe_dotenvs(const struct policy *policy, const struct plan *plan, struct facts *facts)
{
	struct redact_facts *redact = redact_facts_to_fill(facts);
	struct sought_files sought = {.hear = dotenvs_empty_new};

	if (redact->dotenv_setting)
		return;
	POLICY_EACH(setting, policy, OPTION_REDACT) {
		if (!redact_dotenv_name(setting))
			continue;
		LIST_ADD(&facts->arena, sought.names, redact_dotenv_name(setting));
		if (!redact->dotenv_setting)
			redact->dotenv_setting = setting;
	}
	if (!redact->dotenv_setting)
		return;
	sought.excludes = find_excludes(facts);
	redact->dotenvs = checkout_find_ignored(policy, plan, facts, &sought);
}

const char *dotenv_option_to_show(struct arena *arena, const struct facts *facts, const char *path)
{
	const char *here = facts->caller.directory;
	const char *rest = here ? path_beneath(path, here) : NULL;

	return arena_format(arena, "--unhide %s",
			    text_quote(arena, pattern_escape(arena, rest ? rest : path)));
}

static bool is_hidden(const struct facts *facts, const char *path)
{
	LIST_EACH(cover, facts->covers)
		if (cover->kind == COVER_HIDE && path_beneath(path, cover->path))
			return true;
	return false;
}

int plan_dotenvs(struct planner *planner)
{
	const struct redact_facts *redact = redact_facts(planner->facts);
	struct arena *arena = planner->arena;

	LIST_EACH(path, redact->dotenvs) {
		const mount_list *ops = &planner->plan->spec.mounts;
		const char *place = tree_inside_path(arena, ops, *path);

		if (!place || tree_at(ops, place) || is_hidden(planner->facts, *path))
			continue;

		struct mount_op *op = planner_file(
			planner, place,
			arena_format(
				arena,
				"# fortify shows this file as empty. To read it, start the sandbox with %s\n",
				dotenv_option_to_show(arena, planner->facts, *path)),
			policy_describe(arena, redact->dotenv_setting));

		op->file.original = *path;
		op->rank = RANK_ASKED; /* So its directory cannot move to where git does not ignore
					  it. */
		tree_sort(&planner->plan->spec.mounts);
	}
	return 0;
}

int dotenvs_note(struct launch *launch, const struct plan *plan, struct error *err)
{
	struct redact_facts *redact = redact_facts_to_fill(&launch->facts);

	redact->emptied.count = 0;
	LIST_EACH(path, redact->dotenvs)
		LIST_EACH(op, plan->spec.mounts)
			if (mount_is_copy(op) && text_equal(op->file.original, *path))
				LIST_ADD(&launch->facts.arena, redact->emptied, *path);
	return 0;
}

/* It is no hint(), of which only one is said: this is a guess, and must not displace a finding. */
void dotenvs_mention(struct launch *launch)
{
	AUTO_ARENA struct arena arena = {0};
	const text_list *paths = &redact_facts(&launch->facts)->emptied;
	const int status = launch->outcome->wait_status;
	text_list options = {0};

	if (paths->count == 0 || !WIFEXITED(status) || WEXITSTATUS(status) == 0)
		return;
	for (size_t i = 0; i < paths->count && i < MOST_MENTIONED; i++)
		LIST_ADD(&arena, options,
			 dotenv_option_to_show(&arena, &launch->facts, paths->items[i]));
	report_say(&launch->report, RUN_HINT,
		   arena_format(
			   &arena,
			   "ignored .env files read as empty; if the command needs them, add %s%s",
			   text_join(&arena, &options, " "),
			   paths->count > options.count ? " and so on" : ""));
}
