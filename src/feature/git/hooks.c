/* The hooks that git runs. */
#include <string.h>
#include <sys/stat.h>

#include "base/path.h"
#include "base/text.h"
#include "feature/git/survey.h"

/* A hook is often a link to a script in the checkout. */
void survey_protect_hooks(struct survey *survey, const char *path)
{
	struct host_path hooks = survey_protect(survey, path, NULL);
	text_list names = probe_list(survey->facts, hooks.path, "");

	LIST_EACH(name, names) {
		const char *hook = path_join(survey->arena, hooks.path, *name);

		if (!text_equal(strrchr(*name, '.'), ".sample") &&
		    S_ISLNK(survey_type(survey, hook)))
			survey_protect(survey, hook, "");
	}
	/* Husky's hooks only run the scripts in the directory above. */
	if (text_equal(path_name(hooks.path), "_"))
		survey_protect(survey, path_parent(survey->arena, hooks.path), NULL);
}

static bool has_usual_hooks(struct survey *survey)
{
	const text_list names = probe_list(survey->facts, survey->usual_hooks, "");

	LIST_EACH(name, names)
		if (!strchr(*name, '.'))
			return true;
	return false;
}

/* While an optional directory is absent, git runs the usual hooks. A placeholder would end that. */
static void protect_optional_hooks(struct survey *survey, const char *path)
{
	if (!has_usual_hooks(survey) || !survey_ban_absent(survey, path))
		survey_protect_hooks(survey, path);
}

/* A git that does not know ":(optional)" takes it for part of the name. */
static void protect_hooks_path(struct survey *survey, const char *directory, const char *value)
{
	const char *optional = text_after(value, ":(optional)");

	survey_protect_hooks(survey, survey_expand(survey, directory, value));
	if (optional && *optional)
		protect_optional_hooks(survey, survey_expand(survey, directory, optional));
}

void survey_protect_programs(struct survey *survey, const gitconfig_list *programs,
			     const char *directory)
{
	LIST_EACH(entry, *programs) {
		if (gitconfig_matches(entry, "core.hooksPath"))
			protect_hooks_path(survey, directory, entry->value);
		else
			survey_protect_command(survey, directory, entry);
	}
}

void survey_protect_push_hooks(struct survey *survey, const gitconfig_list *programs,
			       const char *own)
{
	LIST_EACH(entry, *programs)
		if (gitconfig_matches(entry, "core.hooksPath"))
			protect_hooks_path(survey, own, entry->value);
}
