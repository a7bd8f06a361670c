#include "tool/menu/wanted.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/path.h"
#include "base/text.h"
#include "feature/desktop/application/installed.h"
#include "feature/desktop/notify/notify.h"
#include "probe/resolve.h"
#include "tool/menu/defaults.h"
#include "tool/menu/entry.h"

static const struct stamped_file *find_present(const struct menu *menu, const char *path)
{
	LIST_EACH(file, menu->present)
		if (text_equal(file->path, path))
			return file;
	return NULL;
}

bool menu_is_free(const struct menu *menu, const char *path)
{
	const struct stamped_file *file = find_present(menu, path);

	return file ? text_equal(file->profile, menu->route.profile)
		    : faccessat(AT_FDCWD, path, F_OK, AT_SYMLINK_NOFOLLOW) < 0;
}

/* A path in Nix's store is gone after an upgrade, while the link to it on PATH stays. */
static const char *lasting_path_of_fortify(struct menu *menu)
{
	const char *own = resolve_path(menu->arena, "/proc/self/exe").path;
	const text_list directories =
		text_split(menu->arena, facts_variable(menu->facts, "PATH"), ":");

	if (!path_beneath(own, "/nix/store"))
		return own;
	LIST_EACH(directory, directories) {
		const char *path = path_join(menu->arena, *directory, "fortify");

		if (path[0] == '/' && text_equal(resolve_path(menu->arena, path).path, own))
			return path;
	}
	return own;
}

void menu_want(struct menu *menu, const char *directory, const char *name, const char *first_line,
	       const char *rest)
{
	LIST_ADD(menu->arena, menu->wanted,
		 (struct new_file){.path = path_join(menu->arena, directory, name),
				   .text = stamp_text(menu->arena, menu->route.profile, name,
						      first_line, rest),
				   .mode = directory == menu->scripts ? 0755 : 0644});
}

void menu_want_script(struct menu *menu, const char *name, const char *options)
{
	menu_want(menu, menu->scripts, name, "#!/bin/sh",
		  arena_format(menu->arena,
			       "[ \"${1-}\" != " FROM_ENTRY " ] || { shift; export " NOTIFY_VARIABLE
			       "=%s; }\n"
			       "exec %s %s \"$@\"\n",
			       menu->route.profile, stamp_shell_word(menu->arena, menu->fortify),
			       options));
}

int menu_want_wrapper(struct menu *menu, struct error *err)
{
	struct arena *arena = menu->arena;
	const char *fortify = menu->fortify = lasting_path_of_fortify(menu);
	const char *options =
		arena_format(arena, "exec --profile %s --append --", menu->route.profile);

	if (!text_equal(text_printable(arena, menu->wrapper), menu->wrapper))
		return error_set(err, EINVAL, "a desktop entry cannot name %s", menu->wrapper);
	menu_want_script(menu, menu->route.profile, options);
	/* xdg-open and xdg-settings cannot run a program whose path is quoted. */
	menu->route.start =
		arena_format(arena, "%s " FROM_ENTRY, entry_quote(arena, menu->wrapper));
	if (!text_equal(entry_quote(arena, menu->wrapper), menu->wrapper) &&
	    text_equal(entry_quote(arena, fortify), text_printable(arena, fortify)))
		menu->route.start = arena_format(arena, "env " NOTIFY_VARIABLE "=%s %s %s",
						 menu->route.profile, fortify, options);
	return 0;
}

static void want_entry(struct menu *menu, const char *name, const char *keys)
{
	menu_want(menu, menu->entries, name, "[" ENTRY_GROUP "]", keys);
}

/* An entry in the user's directory replaces the system's of the same name, wherever that is used.
 */
static bool take_over(struct menu *menu, const struct installed_entry *entry, enum entry_role role)
{
	const char *path = path_join(menu->arena, menu->entries, entry->name);

	if (!menu_is_free(menu, path))
		return false;
	want_entry(menu, entry->name,
		   entry_rewrite(menu->arena, &menu->route, &entry->keys, role, NULL));
	LIST_ADD(menu->arena, menu->taken_over, entry->name);
	return true;
}

bool menu_may_stand_in(struct menu *menu, const char *directory, const char *name)
{
	const char *path = path_join(menu->arena, directory, name);

	if (menu_is_free(menu, path))
		return true;
	REMARK(menu, "%s is not this launcher's to change, so it does not lead to this sandbox",
	       path);
	return false;
}

static void take_over_siblings(struct menu *menu, const installed_list *installed,
			       const struct installed_entry *own)
{
	struct error ignored;

	LIST_EACH(other, *installed)
		if (other != own && installed_check(other, &ignored) == 0 &&
		    entry_is_sibling(menu->arena, &menu->route, &own->keys, &other->keys) &&
		    menu_may_stand_in(menu, menu->entries, other->name))
			take_over(menu, other, ENTRY_SIBLING);
}

static void advise_on_defaults(struct menu *menu, const struct installed_entry *own)
{
	struct arena *arena = menu->arena;
	const text_list types =
		text_split(arena, key_file_get(&own->keys, ENTRY_GROUP, "MimeType"), ";");

	if (menu->taken_over.count > 0)
		REMARK(menu, "the menu, files and links that used %s now use the sandbox",
		       text_join(arena, &menu->taken_over, ", "));
	else
		REMARK(menu, "%s stays as it is, and does not lead to this sandbox", own->name);
	if (text_find(&types, "x-scheme-handler/http"))
		REMARK(menu, "to make it your browser: xdg-settings set default-web-browser %s",
		       menu->entry_name);
	else if (types.count > 0 && menu->taken_over.count == 0)
		REMARK(menu, "to open its types of file in the sandbox: xdg-mime default %s %s",
		       menu->entry_name, text_quote_all(arena, &types));
}

static const struct installed_entry *find_own(const installed_list *installed,
					      const text_list *names)
{
	LIST_EACH(name, *names)
		LIST_EACH(entry, *installed)
			if (text_equal(entry->name, *name))
				return entry;
	return NULL;
}

int menu_want_entries(struct menu *menu, const struct policy *policy, installed_list installed,
		      struct error *err)
{
	struct arena *arena = menu->arena;
	const text_list *names = &policy->desktop_entries;
	const struct installed_entry *own = find_own(&installed, names);

	if (!own) {
		if (names->count > 0)
			REMARK(menu,
			       "%s is not installed, so the launcher has no icon and opens no type of file; add it again once it is",
			       text_join(arena, names, " or "));
		want_entry(
			menu, menu->entry_name,
			arena_format(
				arena,
				"Type=Application\nName=%s\nComment=In a fortify sandbox\nExec=%s %%U\n",
				menu->route.profile, menu->route.start));
		return 0;
	}
	TRY(installed_check(own, err));

	/* A profile that only extends the application's is a second way to run it. */
	const bool stands_in = text_equal(policy->desktop_entry_profile, menu->route.profile) &&
			       take_over(menu, own, ENTRY_MENU);

	if (stands_in)
		take_over_siblings(menu, &installed, own);
	if (text_equal(policy->desktop_entry_profile, menu->route.profile))
		menu_want_other_ways(menu, own);
	want_entry(menu, menu->entry_name,
		   entry_rewrite(arena, &menu->route, &own->keys,
				 stands_in ? ENTRY_HANDLER : ENTRY_BESIDE, menu->remarks));
	advise_on_defaults(menu, own);
	defaults_tell_changes(
		arena, menu->facts, &installed,
		stands_in ? &menu->taken_over
			  : &(text_list){.items = (const char *[]){own->name}, .count = 1},
		menu->remarks);
	return 0;
}
