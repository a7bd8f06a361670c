#include "plan/places.h"

#include <fnmatch.h>
#include <string.h>

#include "base/json.h"
#include "base/path.h"
#include "base/text.h"
#include "policy/builtin.h"

static text_list list_of(struct arena *arena, const char *name, const char *key)
{
	const struct builtin_profile *profile = builtin_profiles;
	AUTO_JSON cJSON *object = NULL;
	text_list list = {0};
	struct error ignored;

	while (!text_equal(profile->name, name))
		profile++;
	if (json_parse(profile->text, strlen(profile->text), &object, &ignored) == 0)
		json_get_texts(arena, object, key, &list, &ignored);
	return list;
}

struct places places_around(struct arena *arena, const char *home, const char *directory)
{
	const text_list redacted = list_of(arena, "dev", "redact");
	struct places places = {.home = home,
				.directory = directory,
				.credentials = list_of(arena, "agent", "hide")};

	LIST_EACH(file, redacted) {
		if (strchr(*file, '*'))
			continue;
		LIST_ADD(arena, places.credentials, *file);
		LIST_ADD(arena, places.settings, *file);
	}
	return places;
}

static bool matches(const char *pattern, const char *path, int flags)
{
	return path && fnmatch(pattern, path, FNM_EXTMATCH | flags) == 0;
}

bool places_is_always_mixed(const struct places *places, const char *path)
{
	LIST_EACH(moved, places->moved_mixed)
		if (path_beneath(*moved, path))
			return true;
	return path_beneath(places->home, path) ||
	       matches("@(" PLACES_OF_PROGRAMS "|" PLACES_OF_DATA ")",
		       path_beneath(path, places->home), 0) ||
	       matches("/@(dev|home|media|mnt|root|run|srv|sys|tmp|var)", path, 0) ||
	       matches("/@(?(var/)home|?(run/)media)?(/+([!/]))", path, 0) ||
	       matches("/@(run/user?(/+([0-9]))|var/@(cache|lib|log|mnt|roothome|spool|srv|tmp))",
		       path, 0);
}

bool places_is_mixed(const struct places *places, const char *path)
{
	const char *to_directory = places->directory ? path_beneath(places->directory, path) : NULL;

	return (to_directory && *to_directory) || places_is_always_mixed(places, path);
}

const char *places_unit(struct arena *arena, const struct places *places, const char *path)
{
	const char *unit = NULL;

	for (; !places_is_mixed(places, path); path = path_parent(arena, path))
		unit = path;
	return unit;
}

bool places_is_programs(const struct places *places, const char *path)
{
	const char *rest = path_beneath(path, places->home);

	return rest && *rest == '.';
}

const char *places_to_share(struct arena *arena, const struct places *places, const char *path,
			    bool is_directory)
{
	const char *unit = places_unit(arena, places, path);

	if (!unit || text_equal(unit, path) || places_is_programs(places, path))
		return unit;
	return is_directory ? path : path_parent(arena, path);
}

bool places_is_credential(const struct places *places, const char *path)
{
	const char *rest = path_beneath(path, places->home);

	LIST_EACH(store, places->moved_stores)
		if (path_beneath(path, store->path))
			return true;
	LIST_EACH(pattern, places->credentials) {
		const char *name = *pattern + strlen("~/");

		if (strchr(name, '*') ? matches(name, rest, FNM_PATHNAME | FNM_LEADING_DIR)
				      : rest && path_beneath(rest, name))
			return true;
	}
	return false;
}

bool places_holds_credential(const struct places *places, const char *path)
{
	const char *rest = path_beneath(path, places->home);

	LIST_EACH(pattern, places->credentials) {
		const char *after = rest ? text_after(*pattern + strlen("~/"), rest) : NULL;

		if (after && *after == '/')
			return true;
	}
	return false;
}

bool places_is_settings(const struct places *places, const char *path)
{
	const char *rest = path_beneath(path, places->home);

	LIST_EACH(store, places->moved_stores)
		if (text_equal(store->path, path) && text_find(&places->settings, store->usual))
			return true;
	LIST_EACH(file, places->settings)
		if (text_equal(*file + strlen("~/"), rest))
			return true;
	return false;
}

bool places_is_dispensable(const struct places *places, const char *path)
{
	return matches("*/__pycache__", path, FNM_LEADING_DIR) ||
	       matches("@(.cache/@(fontconfig|mesa_shader_cache*|gstreamer-*)|.local/share/recently-used.xbel*)",
		       path_beneath(path, places->home), FNM_LEADING_DIR) ||
	       path_beneath(path, "/var/cache/fontconfig") ||
	       matches("/sys/fs/cgroup/*@(memory|cpu).*", path, 0);
}

bool places_is_noise(const struct places *places, const char *path)
{
	return places_is_dispensable(places, path) ||
	       matches("/@(proc|sys|var/cache|var/lib/@(dbus|sss)|run/@(systemd|udev|nscd|blkid|mount))",
		       path, FNM_LEADING_DIR);
}
