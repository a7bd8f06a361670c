#include "policy/directories.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/pattern.h"
#include "base/text.h"
#include "policy/value.h"

#define RUNTIME "XDG_RUNTIME_DIR"

enum {
	LARGEST_FILE = 1 << 20
};

static const struct user_directory usual_places[] = {
	{.name = "XDG_DESKTOP_DIR", .path = "~/Desktop"},
	{.name = "XDG_DOCUMENTS_DIR", .path = "~/Documents"},
	{.name = "XDG_DOWNLOAD_DIR", .path = "~/Downloads"},
	{.name = "XDG_MUSIC_DIR", .path = "~/Music"},
	{.name = "XDG_PICTURES_DIR", .path = "~/Pictures"},
	{.name = "XDG_PUBLICSHARE_DIR", .path = "~/Public"},
	{.name = "XDG_TEMPLATES_DIR", .path = "~/Templates"},
	{.name = "XDG_VIDEOS_DIR", .path = "~/Videos"},
};

/* What follows $NAME or ${NAME} in PATH: nothing, or a slash and more. Otherwise NULL. */
static const char *after_variable(const char *path, const char *name)
{
	const bool is_braced = text_after(path, "${");
	const char *rest = path[0] == '$' ? text_after(path + 1 + is_braced, name) : NULL;

	if (rest && is_braced)
		rest = text_after(rest, "}");
	return rest && (!*rest || *rest == '/') ? rest : NULL;
}

/* VALUE is a shell's word: "$HOME/NAME" or "/PATH". NULL if it is neither. */
static const char *read_place(struct arena *arena, const char *value)
{
	const char *end = *value == '"' ? "\"" : *value == '\'' ? "'" : " \t";
	char *place = arena_alloc(arena, strlen(value) + 1);
	size_t length = 0;

	for (value += *value == *end; *value && !strchr(end, *value); value++) {
		value += *value == '\\' && value[1];
		place[length++] = *value;
	}

	const char *rest = after_variable(place, "HOME");

	return rest ? arena_format(arena, "~%s", rest) : *place == '/' ? place : NULL;
}

/* A directory is switched off by pointing it at the home, which must not be shared for that. */
static bool is_whole_home(struct arena *arena, const char *place, const char *home)
{
	return path_beneath(path_clean(arena, home),
			    path_clean(arena, path_absolute(arena, place, "/", home)));
}

static int look_up(struct arena *arena, struct user_directory *directory, struct error *err)
{
	const char *config = getenv("XDG_CONFIG_HOME");
	const char *given_home = getenv("HOME");
	const char *home = given_home && *given_home == '/' ? given_home : "/nonexistent";
	const char *file = path_join(
		arena, config && *config == '/' ? config : path_join(arena, home, ".config"),
		"user-dirs.dirs");
	const char *text = fd_read_file(arena, file, LARGEST_FILE, NULL);

	if (!text)
		return errno == ENOENT || errno == ENOTDIR
			       ? 0
			       : error_errno(err, "cannot read %s", file);

	const text_list lines = text_split(arena, text_after_mark(text), "\r\n");

	LIST_EACH(line, lines) {
		const char *rest = text_after(*line + strspn(*line, " \t"), directory->name);
		const char *value = rest ? text_after(rest + strspn(rest, " \t"), "=") : NULL;
		const char *place = value ? read_place(arena, value + strspn(value, " \t")) : NULL;

		if (value && !place)
			return error_set(err, EINVAL,
					 "%s: %s is neither \"$HOME/NAME\" nor \"/PATH\"", file,
					 directory->name);
		if (place && !is_whole_home(arena, place, home))
			directory->path = place;
	}
	return 0;
}

static int find_user_directory(struct policy *policy, struct user_directory usual,
			       const char **place, struct error *err)
{
	LIST_EACH(known, policy->user_directories) {
		if (text_equal(known->name, usual.name)) {
			*place = known->path;
			return 0;
		}
	}
	TRY(look_up(&policy->arena, &usual, err));
	LIST_ADD(&policy->arena, policy->user_directories, usual);
	*place = usual.path;
	return 0;
}

const char *directories_find(struct arena *arena, const char *name)
{
	struct user_directory directory = {0};
	struct error ignored;

	for (size_t i = 0; i < COUNT_OF(usual_places); i++) {
		if (text_equal(usual_places[i].name, name)) {
			directory = usual_places[i];
			look_up(arena, &directory, &ignored);
		}
	}
	return directory.path;
}

static const char *runtime_directory(struct arena *arena, bool is_inside)
{
	const char *host = getenv(RUNTIME);

	return !is_inside && host && *host == '/' ? path_clean(arena, host)
						  : arena_format(arena, "/run/user/%u", geteuid());
}

static int expand(struct policy *policy, struct setting *setting, const char **path, bool is_inside,
		  struct error *err)
{
	struct arena *arena = &policy->arena;
	const char *rest = after_variable(*path, RUNTIME);
	const char *place = rest ? runtime_directory(arena, is_inside) : NULL;

	setting->in_runtime_directory |= rest && !is_inside;
	for (size_t i = 0; !rest && i < COUNT_OF(usual_places); i++) {
		rest = after_variable(*path, usual_places[i].name);
		if (!rest)
			continue;
		TRY(find_user_directory(policy, usual_places[i], &place, err));
		setting->is_made = !*rest && option_id(setting->option) == OPTION_RW;
	}
	if (rest && setting->option->is_pattern)
		place = pattern_escape(arena, place);
	if (rest)
		*path = arena_format(arena, "%s%s", place, rest);
	return 0;
}

int directories_expand(struct policy *policy, struct error *err)
{
	for (enum option_id id = 0; id < OPTION_COUNT; id++) {
		const struct option *option = &option_table[id];

		if (option->parse != value_path)
			continue;
		POLICY_EACH(setting, policy, id) {
			if (setting->text[0] == '$')
				TRY(expand(policy, setting, &setting->text,
					   option->names_place && !option->names_host_path, err));
			if (setting->second)
				TRY(expand(policy, setting, &setting->second, true, err));
		}
	}
	return 0;
}
