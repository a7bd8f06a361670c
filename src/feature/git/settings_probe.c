/* Git's configuration: its files, its variables, and how it spells paths. */
#include <errno.h>
#include <string.h>

#include "base/path.h"
#include "base/text.h"
#include "feature/git/config.h"
#include "feature/git/shell_words.h"
#include "feature/git/survey.h"
#include "probe/accounts.h"
#include "probe/resolve.h"

/* A user whom only a directory service knows cannot be looked up, unless it is the caller. */
static const char *home_of(struct survey *survey, const char *name)
{
	const char *home = accounts_find(survey->arena, "/etc/passwd", ACCOUNT_NAME, name)
				   .fields[ACCOUNT_HOME];

	if (home && *home == '/')
		return home;
	if (!text_equal(name, facts_variable(survey->facts, "USER"))) {
		survey->error = ENOENT;
		survey->unreadable = arena_format(
			survey->arena, "~%s, which git's configuration names and /etc/passwd lacks",
			name);
	}
	return survey->facts->caller.home;
}

/* Where the git on PATH is installed. */
static const char *git_prefix(struct survey *survey)
{
	const struct host_path git =
		resolve_program(survey->facts, facts_variable(survey->facts, "PATH"), "git");

	return git.error ? "/usr"
			 : path_parent(survey->arena, path_parent(survey->arena, git.path));
}

const char *survey_expand(struct survey *survey, const char *directory, const char *value)
{
	const char *in_prefix = text_after(value, "%(prefix)/");
	const size_t first = strcspn(value, "/");

	if (in_prefix)
		return survey_join(survey, git_prefix(survey), in_prefix);
	if (value[0] == '~' && first > 1)
		return arena_format(
			survey->arena, "%s%s",
			home_of(survey, arena_copy(survey->arena, value + 1, first - 1)),
			value + first);
	return path_absolute(survey->arena, value, directory, survey->facts->caller.home);
}

/* Each new repository gets its hooks and configuration from there. */
static void protect_template(struct survey *survey, const char *directory, const char *value)
{
	const char *optional = text_after(value, ":(optional)");
	const char *path = optional ? optional : value;

	if (*path && strchr("/~%", *path))
		survey_protect(survey, survey_expand(survey, directory, path), NULL);
}

/* Only the first repository is the caller's. */
static void note_file(struct survey *survey, struct git_users_file *file, const char *path)
{
	if (git_facts(survey->facts)->places.count > 0)
		return;
	file->path = survey_look_up(survey, path).path;
	file->text = survey_read(survey, file->path);
}

/* An include that is relative starts from DIRECTORY. */
static void take_settings(struct survey *survey, const gitconfig_list *entries,
			  const char *directory, text_list *files, gitconfig_list *programs)
{
	struct git_facts *git = git_facts_to_fill(survey->facts);

	LIST_EACH(entry, *entries) {
		if (!*entry->value)
			continue;
		if (gitconfig_matches(entry, "include*.path")) {
			LIST_ADD(survey->arena, *files,
				 survey_expand(survey, directory, entry->value));
		} else if (gitconfig_matches(entry, "core.attributesFile")) {
			note_file(survey, &git->attributes,
				  survey_expand(survey, directory, entry->value));
		} else if (gitconfig_matches(entry, "core.excludesFile")) {
			note_file(survey, &git->excludes,
				  survey_expand(survey, directory, entry->value));
		} else if (gitconfig_matches(entry, "init.templateDir")) {
			protect_template(survey, directory, entry->value);
		} else if (gitconfig_matches(entry, "core.hooksPath") || survey_is_command(entry)) {
			LIST_ADD(survey->arena, *programs, *entry);
		}
	}
}

void survey_protect_settings(struct survey *survey, text_list files, gitconfig_list *programs)
{
	text_list seen = {0};

	for (size_t i = 0; i < files.count && files.count < MOST_PLACES; i++) {
		const char *path = files.items[i];
		const char *real = survey_protect(survey, path, "").path;

		if (text_find(&seen, real))
			continue;
		LIST_ADD(survey->arena, seen, real);

		gitconfig_list entries = survey_settings(survey, real);
		const char *directory =
			arena_copy(survey->arena, path, (size_t)(strrchr(path, '/') - path) + 1);

		take_settings(survey, &entries, directory, &files, programs);
	}
	if (files.count >= MOST_PLACES) {
		survey->error = EMLINK;
		survey->unreadable = files.items[0];
	}
}

/* What `git -c` hands down, as 'key'='value' or 'key=value'. A subsection may have a "=" too. */
static void add_parameters(struct survey *survey, const char *text, gitconfig_list *entries)
{
	const shell_commands lines = shell_split(survey->arena, text);

	LIST_EACH(words, lines)
		LIST_EACH(word, *words)
			for (const char *sign = *word; (sign = strchr(sign, '=')); sign++)
				LIST_ADD(survey->arena, *entries,
					 (struct gitconfig_entry){
						 .key = arena_copy(survey->arena, *word,
								   (size_t)(sign - *word)),
						 .value = sign + 1});
}

static gitconfig_list settings_of_variables(struct survey *survey)
{
	static const char *const stand_ins[][2] = {
		{"GIT_ASKPASS", "core.askPass"},
		{"GIT_CONFIG_GLOBAL", "include.path"},
		{"GIT_CONFIG_SYSTEM", "include.path"},
		{"GIT_EDITOR", "core.editor"},
		{"GIT_EXTERNAL_DIFF", "diff.external"},
		{"GIT_PAGER", "core.pager"},
		{"GIT_PROXY_COMMAND", "core.gitProxy"},
		{"GIT_SEQUENCE_EDITOR", "sequence.editor"},
		{"GIT_SSH", "core.sshCommand"},
		{"GIT_SSH_COMMAND", "core.sshCommand"},
		{"GIT_TEMPLATE_DIR", "init.templateDir"},
	};
	const struct facts *facts = survey->facts;
	const char *parameters = facts_variable(facts, "GIT_CONFIG_PARAMETERS");
	gitconfig_list entries = {0};

	for (size_t i = 0; i < COUNT_OF(stand_ins); i++) {
		const char *value = facts_variable(facts, stand_ins[i][0]);

		if (value)
			LIST_ADD(survey->arena, entries,
				 (struct gitconfig_entry){.key = stand_ins[i][1], .value = value});
	}
	if (parameters)
		add_parameters(survey, parameters, &entries);
	for (size_t i = 0;; i++) {
		const struct gitconfig_entry entry = {
			.key = facts_variable(facts,
					      arena_format(survey->arena, "GIT_CONFIG_KEY_%zu", i)),
			.value = facts_variable(
				facts, arena_format(survey->arena, "GIT_CONFIG_VALUE_%zu", i))};

		if (!entry.key || !entry.value)
			return entries;
		LIST_ADD(survey->arena, entries, entry);
	}
}

void survey_protect_users_settings(struct survey *survey)
{
	const char *base = facts_nonempty_variable(survey->facts, "XDG_CONFIG_HOME");
	const char *here = survey->facts->caller.directory ? survey->facts->caller.directory : "/";
	const char *installed = survey_expand(survey, here, "%(prefix)/etc/gitconfig");
	const gitconfig_list entries = settings_of_variables(survey);
	const char *classic = survey_expand(survey, here, "~/.gitconfig");
	const char *modern = survey_expand(
		survey, here, path_join(survey->arena, base ? base : "~/.config", "git/config"));
	const char *folder = path_parent(survey->arena, modern);
	struct git_facts *git = git_facts_to_fill(survey->facts);
	text_list files = {0};

	note_file(survey, &git->attributes, path_join(survey->arena, folder, "attributes"));
	note_file(survey, &git->excludes, path_join(survey->arena, folder, "ignore"));
	LIST_ADD(survey->arena, files, "/etc/gitconfig");
	/* Once ~/.gitconfig exists, `git config --global` passes the other file over. */
	if (!*survey_read(survey, modern) || !survey_ban_absent(survey, classic))
		LIST_ADD(survey->arena, files, classic);
	LIST_ADD(survey->arena, files, modern);
	if (survey_type(survey, installed))
		LIST_ADD(survey->arena, files, installed);
	take_settings(survey, &entries, here, &files, &survey->users_programs);
	survey_protect_settings(survey, files, &survey->users_programs);
}
