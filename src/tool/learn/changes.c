/* Whose files a command has changed: the user's, a cache's, or those that the host's programs run.
 */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/path.h"
#include "base/text.h"
#include "probe/moved.h"
#include "probe/resolve.h"
#include "tool/learn/lesson.h"

/* Besides the toolchains and settings that "dev" shares. */
#define STARTUP_PLACES                                                                             \
	".profile .bash_profile .bash_login .bash_logout .bashrc .bashrc.d .bash_aliases "         \
	".bash_completion .local/share/bash-completion .zshenv .zprofile .zshrc .zlogin .zlogout " \
	".config/zsh .oh-my-zsh .kshrc .mkshrc .cshrc .tcshrc .login .logout .config/fish "        \
	".config/nushell .pam_environment .xprofile .xinitrc .xsession .xsessionrc .forward "      \
	".config/autostart .config/autostart-scripts .config/plasma-workspace .config/systemd "    \
	".config/environment.d .local/share/systemd .local/share/dbus-1 .config/mimeapps.list "    \
	".local/share/applications .local/share/gnome-shell/extensions .local/share/flatpak "      \
	".config/sway .config/i3 .config/hypr .tmux.conf .config/tmux .screenrc .vim .emacs "      \
	".emacs.d .config/emacs .gdbinit .config/git .config/direnv .local/share/direnv "          \
	".vimrc .config/nvim .config/helix "                                                       \
	".cargo/env .gradle/init.gradle .gradle/init.d .config/fortify"

/* Besides the caches that "dev" persists. The last three only remember what was done. */
#define CACHE_PLACES ".local/share/pnpm/store .viminfo .lesshst .wget-hsts"

static void add_run_place(struct lesson *lesson, const char *path)
{
	const struct host_path found = resolve_path(&lesson->arena, path);

	if (!found.error && !places_is_mixed(&lesson->places, found.path))
		LIST_ADD(&lesson->arena, lesson->run_places, found.path);
}

/* Those of the profile's paths for the option ID that lie in the home, as relative ones. */
static text_list names_in_home(struct lesson *lesson, enum option_id id, const char *others)
{
	text_list names = text_split(&lesson->arena, others, " ");

	POLICY_EACH(setting, &lesson->dev, id)
		if (text_after(setting->text, "~/"))
			LIST_ADD(&lesson->arena, names, setting->text + strlen("~/"));
	return names;
}

void changes_prepare(struct lesson *lesson)
{
	struct arena *arena = &lesson->arena;
	const text_list run = names_in_home(lesson, OPTION_RO_TRY, STARTUP_PLACES);
	const text_list caches = names_in_home(lesson, OPTION_PERSIST, CACHE_PLACES);
	const text_list searched = text_split(arena, getenv("PATH"), ":");

	LIST_EACH(name, run) {
		const text_list moved = moved_by_variables(arena, *name, false);

		add_run_place(lesson, path_join(arena, lesson->places.home, *name));
		LIST_EACH(path, moved)
			add_run_place(lesson, *path);
	}
	LIST_EACH(directory, searched)
		if (**directory == '/')
			add_run_place(lesson, *directory);
	LIST_EACH(name, caches)
		LIST_ADD(arena, lesson->caches,
			 path_clean(arena, path_join(arena, lesson->places.home, *name)));
	text_sort(&lesson->caches);
}

bool changes_is_cache(const struct lesson *lesson, const char *path)
{
	return path_is_under_any(&lesson->caches, path, "/");
}

bool changes_is_an_argument(struct arena *arena, const struct lesson *lesson, const char *path)
{
	const text_list *words = &lesson->trial->command;

	for (size_t i = 1; i < words->count; i++) {
		const char *named = path_absolute(arena, words->items[i], lesson->places.directory,
						  lesson->places.home);

		if (named && text_equal(path_clean(arena, named), path))
			return true;
	}
	return false;
}

const char *changes_run_place(struct arena *arena, const struct lesson *lesson, const char *path)
{
	const char *target = resolve_path(arena, path).path;

	LIST_EACH(place, lesson->run_places)
		if (path_beneath(path, *place) || path_beneath(target, *place))
			return *place;
	return NULL;
}

bool changes_is_users(struct arena *arena, const struct lesson *lesson, const char *path)
{
	const struct places *places = &lesson->places;
	const char *unit = places_unit(arena, places, path);
	const bool exists = access(path, F_OK) == 0;

	if (!unit || access(unit, F_OK) < 0 || places_is_credential(places, path))
		return false;
	/* A toolchain's log, or an entry that would start the program at login, is its own. */
	if (changes_run_place(arena, lesson, path))
		return exists || !places_is_programs(places, path);
	return !changes_is_cache(lesson, path) ||
	       (exists && changes_is_an_argument(arena, lesson, path));
}
