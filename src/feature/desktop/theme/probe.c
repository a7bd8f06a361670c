/* The files in the caller's home that decide how programs look. */
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/pattern.h"
#include "base/text.h"
#include "feature/desktop/key_file.h"
#include "feature/desktop/theme/theme.h"
#include "probe/resolve.h"

enum {
	LARGEST_COPY = 4 << 20
};

/* Beside these lie the bookmarks and the servers that the user has visited. */
#define GTK_NAMES "settings.ini *.css *assets"
/* Beside these, kdeglobals has the history of file dialogs. */
#define KDE_GROUPS "Color*,General,Icons,KDE,KScreen,Toolbar style,WM"

static const struct place {
	const char *variable; /* It names where the host has this DIRECTORY of the home. */
	const char *directory;
	const char *path;
	const char *names; /* Unless it is NULL, only what matches these in PATH. */
} places[] = {
	{.directory = "", .path = ".fonts"},
	{.directory = "", .path = ".fonts.conf"},
	{.directory = "", .path = ".gtkrc-2.0"},
	{.directory = "", .path = ".icons"},
	{.directory = "", .path = ".themes"},
	{.directory = "", .path = ".XCompose"},
	{.variable = "XDG_DATA_HOME", .directory = ".local/share", .path = "color-schemes"},
	{.variable = "XDG_DATA_HOME", .directory = ".local/share", .path = "fonts"},
	{.variable = "XDG_DATA_HOME", .directory = ".local/share", .path = "icons"},
	{.variable = "XDG_DATA_HOME", .directory = ".local/share", .path = "themes"},
	{.variable = "XDG_CONFIG_HOME", .directory = ".config", .path = "fontconfig", .names = "*"},
	{.variable = "XDG_CONFIG_HOME",
	 .directory = ".config",
	 .path = "gtk-3.0",
	 .names = GTK_NAMES},
	{.variable = "XDG_CONFIG_HOME",
	 .directory = ".config",
	 .path = "gtk-4.0",
	 .names = GTK_NAMES},
	{.variable = "XDG_CONFIG_HOME", .directory = ".config", .path = "breezerc"},
	{.variable = "XDG_CONFIG_HOME", .directory = ".config", .path = "kdeglobals"},
	{.variable = "XDG_CONFIG_HOME", .directory = ".config", .path = "kdedefaults/kdeglobals"},
	{.variable = "XDG_CONFIG_HOME", .directory = ".config", .path = "Kvantum", .names = "*"},
	{.variable = "XDG_CONFIG_HOME", .directory = ".config", .path = "qt5ct", .names = "*"},
	{.variable = "XDG_CONFIG_HOME", .directory = ".config", .path = "qt6ct", .names = "*"},
};

static bool matches(struct arena *arena, const char *name, const char *patterns,
		    const char *separators)
{
	const text_list list = text_split(arena, patterns, separators);

	return pattern_matches_any(list.items, list.count, name, 0);
}

static const char *only_appearance(struct arena *arena, const char *kdeglobals)
{
	const key_file file = key_file_parse(arena, kdeglobals);
	const char *group = NULL;
	text_list lines = {0};

	LIST_EACH(line, file) {
		if (!matches(arena, line->group, KDE_GROUPS, ","))
			continue;
		if (!text_equal(group, line->group))
			LIST_ADD(arena, lines, arena_format(arena, "[%s]\n", line->group));
		group = line->group;
		LIST_ADD(arena, lines, arena_format(arena, "%s=%s\n", line->key, line->value));
	}
	return text_join(arena, &lines, "");
}

static struct host_path look_up(struct facts *facts, const struct place *place, const char *path)
{
	struct arena *arena = &facts->arena;
	const char *base = place->variable ? facts_variable(facts, place->variable) : NULL;

	if (!base || base[0] != '/')
		base = path_join(arena, "~", place->directory);
	return resolve_typed(facts, path_join(arena, base, path));
}

/* Those that a sandbox could have made, apart from those on the way to the home. */
static size_t count_links(const struct facts *facts, const struct host_path *host)
{
	size_t count = 0;

	LIST_EACH(link, host->links) {
		bool leads_home = false;

		LIST_EACH(other, facts->home.links)
			leads_home |= text_equal(other->path, link->path);
		count += !leads_home && (link->owner != 0 || facts->caller.uid == 0);
	}
	return count;
}

static void add_file(struct facts *facts, const struct place *place, const char *path)
{
	struct arena *arena = &facts->arena;
	struct theme_file file = {.host = look_up(facts, place, path)};
	const bool is_kde = text_equal(path_name(path), "kdeglobals");

	if (file.host.error || !(S_ISDIR(file.host.mode) || S_ISREG(file.host.mode)))
		return;
	file.inside =
		path_join(arena, path_join(arena, facts->caller.home, place->directory), path);
	/* One link is how dotfiles are kept. Where that leads, a sandbox may have been at work. */
	file.is_doubtful = count_links(facts, &file.host) > 1;
	/* A copy can be read under any UID. */
	if (is_kde || facts->identity.method != IDS_CALLER || facts->root.is_privileged)
		file.copy = resolve_read(arena, &file.host, LARGEST_COPY, &file.size);
	if (is_kde) {
		file.copy = only_appearance(arena, file.copy ? file.copy : "");
		file.size = strlen(file.copy);
	}
	LIST_ADD(arena, theme_facts_to_fill(facts)->files, file);
}

/*
 * It goes to the older of fontconfig's two places in the home, which leaves the newer one writable.
 * Sandboxes are often allowed to write to ~/.cache, so no link is followed.
 */
static void add_font_cache(struct facts *facts)
{
	const struct host_path host =
		look_up(facts, &(struct place){.variable = "XDG_CACHE_HOME", .directory = ".cache"},
			"fontconfig");

	if (!host.error && S_ISDIR(host.mode) && count_links(facts, &host) == 0 &&
	    (host.mode & S_IROTH || facts->identity.method == IDS_CALLER))
		LIST_ADD(&facts->arena, theme_facts_to_fill(facts)->files,
			 (struct theme_file){.host = host,
					     .inside = path_join(&facts->arena, facts->caller.home,
								 ".fontconfig")});
}

int probe_theme(const struct policy *policy, struct facts *facts, struct error *err)
{
	struct arena *arena = &facts->arena;
	const bool has_image = policy_system(policy);

	if (!has_image &&
	    (policy_service(policy, OPTION_WAYLAND) || policy_service(policy, OPTION_X11)))
		theme_facts_to_fill(facts)->font_cache =
			resolve_path(arena, "/var/cache/fontconfig");
	if (!policy_get(policy, OPTION_THEME))
		return 0;
	for (const struct place *place = places; place < places + COUNT_OF(places); place++) {
		if (!place->names) {
			add_file(facts, place, place->path);
			continue;
		}

		const text_list names = fd_list_directory(
			arena, AT_FDCWD, look_up(facts, place, place->path).path, "");

		LIST_EACH(name, names)
			if (matches(arena, *name, place->names, " "))
				add_file(facts, place, path_join(arena, place->path, *name));
	}
	add_font_cache(facts);
	/* The host's schemas need not fit an image's programs. */
	if (!has_image)
		probe_gsettings(facts);
	return 0;
}
