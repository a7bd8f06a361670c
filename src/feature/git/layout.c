/* What leads from a checkout to its git directory, and back. */
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "base/path.h"
#include "base/text.h"
#include "feature/git/survey.h"

struct host_path layout_follow(struct survey *survey, const char *directory, const char *name,
			       const char *prefix)
{
	char *text = survey_read(survey, survey_join(survey, directory, name));

	for (size_t size = strlen(text); size > 0 && strchr("\r\n", text[size - 1]);)
		text[--size] = '\0';

	const char *path = text_after(text, prefix);

	return path && *path ? survey_look_up(survey, survey_join(survey, directory, path))
			     : (struct host_path){.error = ENOENT};
}

/* A command can remove HEAD in one run and put it back in the next. It cannot remove the others. */
bool layout_is_git_directory(struct survey *survey, const char *path)
{
	return survey_type(survey, survey_join(survey, path, "HEAD")) ||
	       S_ISREG(survey_type(survey, survey_join(survey, path, "config"))) ||
	       S_ISREG(survey_type(survey, survey_join(survey, path, "commondir")));
}

gitconfig_list layout_settings(struct survey *survey, const char *directory, const char *name)
{
	return survey_settings(survey, survey_join(survey, directory, name));
}

const char *layout_checkout(struct survey *survey, const char *directory)
{
	struct host_path file = layout_follow(survey, directory, "gitdir", "");

	if (file.path)
		return path_parent(survey->arena, file.path);

	const gitconfig_list shared = layout_settings(survey, directory, "config");
	const char *top = NULL;

	if (gitconfig_is_true(&shared, "extensions.worktreeConfig")) {
		const gitconfig_list own = layout_settings(survey, directory, "config.worktree");

		top = gitconfig_last(&own, "core.worktree");
	}
	top = top ? top : gitconfig_last(&shared, "core.worktree");
	return top ? survey_look_up(survey, survey_join(survey, directory, top)).path : NULL;
}
