#include "tool/menu/menu.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/program.h"
#include "base/text.h"
#include "base/whole_file.h"
#include "feature/desktop/application/installed.h"
#include "ops/directory.h"
#include "policy/profile.h"
#include "probe/probe.h"
#include "probe/resolve.h"
#include "probe/wrappers.h"
#include "tool/menu/defaults.h"
#include "tool/menu/entry.h"

struct new_file {
	const char *path;
	const char *text;
	mode_t mode;
};

struct menu {
	struct arena *arena;
	struct facts *facts;
	const char *scripts, *entries; /* The two directories. */
	stamped_list present;	       /* The files of every launcher. */

	struct entry_route route;
	const char *wrapper, *entry_name;
	LIST(struct new_file) wanted;
	text_list taken_over; /* The names of applications' entries that are among those. */
	text_list *remarks;
};

#define REMARK(menu, ...)                                                                          \
	LIST_ADD((menu)->arena, *(menu)->remarks, arena_format((menu)->arena, __VA_ARGS__))

static struct menu survey(struct arena *arena, struct facts *facts, text_list *remarks)
{
	struct menu menu = {.arena = arena, .facts = facts, .remarks = remarks};

	probe_caller(&(struct policy){0}, facts);
	menu.scripts = resolve_typed(facts, "~/" WRAPPER_DIRECTORY).path;
	menu.entries = probe_data_path(facts, "applications").path;
	stamp_find(arena, menu.scripts, &menu.present);
	stamp_find(arena, menu.entries, &menu.present);
	return menu;
}

static const struct stamped_file *find_present(const struct menu *menu, const char *path)
{
	LIST_EACH(file, menu->present)
		if (text_equal(file->path, path))
			return file;
	return NULL;
}

static bool is_free(const struct menu *menu, const char *path)
{
	const struct stamped_file *file = find_present(menu, path);

	return file ? text_equal(file->profile, menu->route.profile)
		    : faccessat(AT_FDCWD, path, F_OK, AT_SYMLINK_NOFOLLOW) < 0;
}

/* Every launcher has these two. */
static int name_files(struct menu *menu, const char *profile, struct error *err)
{
	TRY(profile_check_name(profile, err));
	menu->route.profile = profile;
	menu->wrapper = path_join(menu->arena, menu->scripts, profile);
	menu->entry_name = arena_format(menu->arena, "fortify-%s.desktop", profile);

	const char *entry = path_join(menu->arena, menu->entries, menu->entry_name);
	const char *taken = !is_free(menu, menu->wrapper) ? menu->wrapper
			    : !is_free(menu, entry)	  ? entry
							  : NULL;

	if (!taken)
		return 0;
	error_set(err, EEXIST, "%s was not made by fortify for that profile", taken);
	return error_remedy(err, "move it away, or give the profile another name");
}

static bool belongs(const struct menu *menu, const struct stamped_file *file)
{
	return text_equal(file->profile, menu->route.profile);
}

/* A path in Nix's store is gone after an upgrade, while the link to it on PATH stays. */
static const char *lasting_path_of_fortify(struct menu *menu)
{
	const char *own = resolve_path(menu->arena, "/proc/self/exe").path;
	const char *search = facts_variable(menu->facts, "PATH");

	if (!search || !path_beneath(own, "/nix/store"))
		return own;

	const text_list directories = text_split(menu->arena, search, ":");

	LIST_EACH(directory, directories) {
		const char *path = path_join(menu->arena, *directory, "fortify");

		if (path[0] == '/' && text_equal(resolve_path(menu->arena, path).path, own))
			return path;
	}
	return own;
}

static int want_wrapper(struct menu *menu, struct error *err)
{
	struct arena *arena = menu->arena;
	const char *fortify = lasting_path_of_fortify(menu);
	const char *options =
		arena_format(arena, "exec --profile %s --append --", menu->route.profile);

	if (!text_equal(text_printable(arena, menu->wrapper), menu->wrapper))
		return error_set(err, EINVAL, "a desktop entry cannot name %s", menu->wrapper);
	LIST_ADD(arena, menu->wanted,
		 (struct new_file){.path = menu->wrapper,
				   .text = stamp_text(arena, menu->route.profile,
						      menu->route.profile, "#!/bin/sh",
						      arena_format(arena, "exec %s %s \"$@\"\n",
								   stamp_shell_word(arena, fortify),
								   options)),
				   .mode = 0755});
	/* xdg-open and xdg-settings cannot run a program whose path is quoted. */
	menu->route.start = entry_quote(arena, menu->wrapper);
	if (!text_equal(menu->route.start, menu->wrapper) &&
	    text_equal(entry_quote(arena, fortify), text_printable(arena, fortify)))
		menu->route.start = arena_format(arena, "%s %s", fortify, options);
	return 0;
}

static void want_entry(struct menu *menu, const char *name, const char *keys)
{
	LIST_ADD(menu->arena, menu->wanted,
		 (struct new_file){.path = path_join(menu->arena, menu->entries, name),
				   .text = stamp_text(menu->arena, menu->route.profile, name,
						      "[" ENTRY_GROUP "]", keys),
				   .mode = 0644});
}

/* An entry in the user's directory replaces the system's of the same name, wherever that is used.
 */
static bool take_over(struct menu *menu, const struct installed_entry *entry, enum entry_role role)
{
	const char *path = path_join(menu->arena, menu->entries, entry->name);

	if (!is_free(menu, path))
		return false;
	want_entry(menu, entry->name,
		   entry_rewrite(menu->arena, &menu->route, &entry->keys, role, NULL));
	LIST_ADD(menu->arena, menu->taken_over, entry->name);
	return true;
}

static void take_over_siblings(struct menu *menu, const installed_list *installed,
			       const struct installed_entry *own)
{
	struct error ignored;

	LIST_EACH(other, *installed)
		if (other != own && installed_check(other, &ignored) == 0 &&
		    entry_is_sibling(menu->arena, &menu->route, &own->keys, &other->keys) &&
		    !take_over(menu, other, ENTRY_SIBLING))
			REMARK(menu,
			       "%s is not this launcher's to change, so it does not lead to this sandbox",
			       path_join(menu->arena, menu->entries, other->name));
}

static void advise_on_defaults(struct menu *menu, const struct installed_entry *own)
{
	struct arena *arena = menu->arena;
	const char *value = key_file_get(&own->keys, ENTRY_GROUP, "MimeType");
	const text_list types = text_split(arena, value ? value : "", ";");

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

static int want_entries(struct menu *menu, const struct policy *policy, struct error *err)
{
	struct arena *arena = menu->arena;
	const text_list *names = &policy->desktop_entries;
	const installed_list installed =
		names->count > 0 ? installed_entries(arena, menu->facts) : (installed_list){0};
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

static int check_edits(struct menu *menu, bool overwrite, struct error *err)
{
	LIST_EACH(file, menu->present) {
		if (!belongs(menu, file) || !file->is_edited)
			continue;
		if (!overwrite) {
			error_set(err, EEXIST, "%s has been edited", file->path);
			return error_remedy(err,
					    "to lose the edits: fortify launcher add --force %s",
					    file->profile);
		}
		REMARK(menu, "the edits to %s are gone", file->path);
	}
	return 0;
}

static int write_whole(struct arena *arena, const struct new_file *file, struct error *err)
{
	const char *draft = arena_format(arena, "%s.%d.new", file->path, getpid());

	TRY(directory_make(path_parent(arena, file->path), err));
	if (whole_file_write(&(struct whole_file){.directory = AT_FDCWD,
						  .path = file->path,
						  .draft = draft,
						  .mode = file->mode},
			     file->text, strlen(file->text)) < 0)
		return error_errno(err, "cannot write %s", file->path);
	return 0;
}

static int remove_unwanted(struct menu *menu, struct error *err)
{
	LIST_EACH(file, menu->present) {
		bool is_wanted = false;

		LIST_EACH(wanted, menu->wanted)
			is_wanted |= text_equal(wanted->path, file->path);
		if (belongs(menu, file) && !is_wanted && unlink(file->path) < 0)
			return error_errno(err, "cannot remove %s", file->path);
	}
	return 0;
}

/* GLib and xdg-mime learn an entry's types only from this cache. */
static void update_cache(struct menu *menu)
{
	const char *cache = path_join(menu->arena, menu->entries, "mimeinfo.cache");
	bool matters = access(cache, F_OK) == 0;
	struct error failure;

	LIST_EACH(file, menu->wanted)
		matters |= strstr(file->text, "\nMimeType=") != NULL;
	if (!matters)
		return;
	if (program_run(menu->arena,
			(const char *[]){"update-desktop-database", menu->entries, NULL}, NULL,
			&failure) < 0)
		REMARK(menu,
		       "\"Open with\" is out of date (%s); with desktop-file-utils installed, run: update-desktop-database %s",
		       failure.text, text_quote(menu->arena, menu->entries));
	else if (fd_list_directory(menu->arena, AT_FDCWD, menu->entries, "").count == 1)
		unlink(cache);
}

static void advise_on_command(struct menu *menu)
{
	const char *search = facts_variable(menu->facts, "PATH");

	if (menu->route.command->count == 0)
		REMARK(menu, "the profile has no \"command\", so the launcher runs its arguments");
	if (!text_equal(resolve_program(menu->facts, search, menu->route.profile).path,
			menu->wrapper))
		REMARK(menu, "typing %s does not run it yet: put ~/.local/bin first on PATH",
		       menu->route.profile);
}

int menu_add(struct arena *arena, const char *profile, bool overwrite, text_list *remarks,
	     struct error *err)
{
	AUTO_POLICY struct policy policy = {0};
	AUTO_FACTS struct facts facts = {0};
	struct menu menu = survey(arena, &facts, remarks);

	TRY(name_files(&menu, profile, err));
	TRY(profile_load_named(&policy, profile, err));
	menu.route.command = &policy.command;
	REMARK(&menu, "made %s and %s/%s", menu.wrapper, menu.entries, menu.entry_name);
	TRY(check_edits(&menu, overwrite, err));
	TRY(want_wrapper(&menu, err));
	TRY(want_entries(&menu, &policy, err));
	LIST_EACH(file, menu.wanted)
		TRY(write_whole(arena, file, err));
	TRY(remove_unwanted(&menu, err));
	update_cache(&menu);
	advise_on_command(&menu);
	return 0;
}

int menu_remove(struct arena *arena, const char *profile, text_list *remarks, struct error *err)
{
	AUTO_FACTS struct facts facts = {0};
	struct menu menu = survey(arena, &facts, remarks);
	bool found = false;

	TRY(name_files(&menu, profile, err));
	LIST_EACH(file, menu.present)
		found |= belongs(&menu, file);
	if (!found)
		return error_set(err, ENOENT, "%s has no launcher", profile);
	TRY(check_edits(&menu, true, err));
	TRY(remove_unwanted(&menu, err));
	update_cache(&menu);
	return 0;
}

stamped_list menu_list(struct arena *arena)
{
	AUTO_FACTS struct facts facts = {0};

	return survey(arena, &facts, NULL).present;
}
