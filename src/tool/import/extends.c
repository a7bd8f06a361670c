/* Fence's "extends": a file, the user's own settings, or a template of the installed Fence. */
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/process.h"
#include "base/text.h"
#include "tool/import/importer.h"

enum {
	LONGEST_CHAIN = 10, /* Fence's own limit. */
	PATIENCE_MS = 20000,
};

/* Here false overrules the base's true. Every other switch is on if either has it on. */
static bool can_be_turned_off(const char *key)
{
	return text_equal(key, "forceNewSession") || text_equal(key, "allowLocalOutbound") ||
	       text_equal(key, "wslInterop") || text_equal(key, "useDefaults");
}

static bool is_unset(const cJSON *value)
{
	return !value || cJSON_IsNull(value) || text_equal(cJSON_GetStringValue(value), "") ||
	       (cJSON_IsFalse(value) && !can_be_turned_off(value->string));
}

static int merge_value(cJSON *object, const cJSON *inherited, struct error *err)
{
	cJSON *own = cJSON_GetObjectItemCaseSensitive(object, inherited->string);

	if (is_unset(inherited))
		return 0;
	if (is_unset(own)) {
		cJSON_DeleteItemFromObjectCaseSensitive(object, inherited->string);
		cJSON_AddItemToObject(object, inherited->string, cJSON_Duplicate(inherited, true));
	} else if (own->type != inherited->type &&
		   !(cJSON_IsBool(own) && cJSON_IsBool(inherited))) {
		return error_set(err, EINVAL,
				 "\"%s\" has another type than in the file that extends it",
				 own->string);
	} else if (cJSON_IsArray(own)) {
		for (const cJSON *item = inherited->child; item; item = item->next)
			cJSON_AddItemToArray(own, cJSON_Duplicate(item, true));
	}
	return 0;
}

static int merge(cJSON *settings, const cJSON *base, struct error *err)
{
	for (const cJSON *inherited = base->child; inherited; inherited = inherited->next) {
		cJSON *own = cJSON_GetObjectItemCaseSensitive(settings, inherited->string);

		if (!cJSON_IsObject(own) || !cJSON_IsObject(inherited)) {
			TRY(merge_value(settings, inherited, err));
			continue;
		}
		for (const cJSON *inner = inherited->child; inner; inner = inner->next)
			TRY(merge_value(own, inner, err));
	}
	return 0;
}

/* Returns an errno. */
static int start_fence(const char *option, int output, pid_t *child)
{
	const char *arguments[] = {"fence", "config", "show", option, NULL};
	posix_spawn_file_actions_t actions;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
	posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
	posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);

	const int error =
		posix_spawnp(child, arguments[0], &actions, NULL, (char **)arguments, environ);

	posix_spawn_file_actions_destroy(&actions);
	return error;
}

/* Templates change with each release, so only the user's own Fence knows what one means. */
static int read_template(struct importer *importer, const char *name, cJSON **base)
{
	const char *option = arena_format(importer->arena, "--template=%s", name);
	AUTO_CLOSE int output = fd_from_bytes("", 0);
	pid_t child = 0;
	const int error = output < 0 ? errno : start_fence(option, output, &child);

	if (error) {
		error_set(importer->err, error,
			  "that template is part of Fence, and `fence` cannot be run: %s",
			  strerror(error));
		return error_remedy(
			importer->err,
			"put fence on PATH; or where it is installed, run `fence config show --settings FILE >whole.json`, and import that");
	}

	const int status = process_await(child, PATIENCE_MS);

	if (status < 0)
		process_kill(child, PATIENCE_MS);
	if (status == 0)
		return json_read(fd_link(output).path, base, importer->err);
	error_set(importer->err, EIO, "Fence did not print that template");
	return error_remedy(importer->err, "see what this says: fence config show %s",
			    text_quote(importer->arena, option));
}

/* NULL if the user has none. */
static const char *find_users_file(struct importer *importer)
{
	const char *directory = getenv("XDG_CONFIG_HOME");
	const char *const stems[] = {path_join(importer->arena,
					       directory && *directory ? directory : "~/.config",
					       "fence/fence"),
				     "~/.fence"};

	for (size_t i = 0; i < 2 * COUNT_OF(stems); i++) {
		const char *path =
			path_absolute(importer->arena,
				      arena_format(importer->arena, "%s.%s", stems[i / 2],
						   i % 2 ? "json" : "jsonc"),
				      importer->directory, importer->home);

		if (access(path, F_OK) == 0)
			return path;
	}
	return NULL;
}

/* PATH is the file that has NAME, and becomes the one that NAME means. BASE may stay NULL. */
static int read_base(struct importer *importer, const char *name, const char **path, cJSON **base)
{
	const char *slash = strrchr(*path, '/');
	struct stat status;

	if (text_equal(name, "@base"))
		*path = find_users_file(importer);
	else if (name[0] != '.' && !strpbrk(name, "/\\"))
		return read_template(importer, name, base);
	else if (name[0] == '/' || !slash)
		*path = name;
	else
		*path = arena_format(importer->arena, "%.*s/%s", (int)(slash - *path), *path, name);
	if (!*path)
		return 0;
	if (stat(*path, &status) == 0 && !S_ISREG(status.st_mode))
		return error_set(importer->err, EINVAL, "that is not a file");
	return json_read(*path, base, importer->err);
}

int import_extends(struct importer *importer, const char *path, cJSON *settings)
{
	for (int length = 0; path; length++) {
		AUTO_JSON cJSON *base = NULL;
		const char *name = "";

		TRY(json_get_text(importer->arena, settings, "extends", &name, importer->err));
		if (!*name)
			return 0;
		if (length == LONGEST_CHAIN)
			return error_set(
				importer->err, ELOOP,
				"\"extends\" makes a cycle, or a chain of more than %d files",
				LONGEST_CHAIN);
		cJSON_DeleteItemFromObjectCaseSensitive(settings, "extends");
		if (read_base(importer, name, &path, &base) < 0 ||
		    (base && merge(settings, base, importer->err) < 0))
			return error_context(importer->err,
					     arena_format(importer->arena, "extends %s", name));
	}
	return 0;
}
