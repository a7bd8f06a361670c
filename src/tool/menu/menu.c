#include "tool/menu/menu.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/program.h"
#include "base/text.h"
#include "base/whole_file.h"
#include "feature/desktop/application/application.h"
#include "feature/desktop/application/installed.h"
#include "feature/desktop/bus/bus.h"
#include "feature/desktop/bus/send.h"
#include "ops/directory.h"
#include "policy/profile.h"
#include "probe/probe.h"
#include "probe/resolve.h"
#include "probe/wrappers.h"
#include "tool/menu/app_profile.h"
#include "tool/menu/dialogs.h"
#include "tool/menu/wanted.h"

static struct menu survey(struct arena *arena, struct facts *facts, text_list *remarks)
{
	struct menu menu = {.arena = arena, .facts = facts, .remarks = remarks};

	probe_caller(&(struct policy){0}, facts);
	menu.scripts = resolve_typed(facts, "~/" WRAPPER_DIRECTORY).path;
	menu.entries = probe_data_path(facts, "applications").path;
	menu.services = probe_data_path(facts, "dbus-1/services").path;
	stamp_find(arena, menu.scripts, &menu.present);
	stamp_find(arena, menu.entries, &menu.present);
	stamp_find(arena, menu.services, &menu.present);
	return menu;
}

/* Every launcher has these two. */
static int name_files(struct menu *menu, const char *profile, struct error *err)
{
	TRY(profile_check_name(profile, err));
	menu->route.profile = profile;
	menu->wrapper = path_join(menu->arena, menu->scripts, profile);
	menu->entry_name = arena_format(menu->arena, "fortify-%s.desktop", profile);

	const char *entry = path_join(menu->arena, menu->entries, menu->entry_name);
	const char *taken = !menu_is_free(menu, menu->wrapper) ? menu->wrapper
			    : !menu_is_free(menu, entry)       ? entry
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
	const struct whole_file whole = {
		.directory = AT_FDCWD,
		.path = file->path,
		.draft = arena_format(arena, "%s.%d.new", file->path, getpid()),
		.mode = file->mode};

	TRY(directory_make(path_parent(arena, file->path), err));
	return whole_file_save(&whole, file->text, strlen(file->text), err);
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

/* The bus remembers its services. Where there is no bus, dbus-send would start one. */
static void update_services(struct menu *menu)
{
	const struct host_path bus = probe_session_bus(menu->facts).socket;

	if (access(menu->services, F_OK) == 0 && bus.path && !bus.error)
		dbus_ask_bus(menu->arena, "ReloadConfig", NULL, &(text_list){0});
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

static int check_packaging(struct menu *menu, struct error *err)
{
	if (menu->route.command->count == 0)
		return 0;

	const char *name = menu->route.command->items[0];
	const struct host_path program = application_find_program(menu->facts, name);

	return application_check_packaging(menu->arena, name, &program, err);
}

int menu_add(struct arena *arena, const char *app, bool overwrite, text_list *remarks,
	     struct error *err)
{
	AUTO_POLICY struct policy policy = {0};
	AUTO_FACTS struct facts facts = {0};
	struct menu menu = survey(arena, &facts, remarks);
	const installed_list installed = installed_entries(arena, &facts);
	struct app_profile profile;

	TRY(app_profile_choose(&facts, &installed, app, &profile, err));
	TRY(name_files(&menu, profile.name, err));
	TRY(check_edits(&menu, overwrite, err));
	if (profile.text)
		TRY(write_whole(arena,
				&(struct new_file){
					.path = profile.path, .text = profile.text, .mode = 0644},
				err));
	TRY(profile_load_named(&policy, profile.name, err));
	menu.route.command = &policy.command;
	TRY(check_packaging(&menu, err));
	REMARK(&menu, "made %s and %s/%s", menu.wrapper, menu.entries, menu.entry_name);
	TRY(menu_want_wrapper(&menu, err));
	TRY(menu_want_entries(&menu, &policy, installed, err));
	LIST_EACH(file, menu.wanted)
		TRY(write_whole(arena, file, err));
	TRY(remove_unwanted(&menu, err));
	update_cache(&menu);
	update_services(&menu);
	if (profile.text)
		app_profile_describe(arena, &profile, remarks);
	if (policy_has_auto_id(&policy) && policy.command.count > 0)
		dialogs_advise(arena, &facts, policy.command.items[0], remarks);
	advise_on_command(&menu);
	return 0;
}

static bool has_launcher(const struct menu *menu, const char *profile)
{
	LIST_EACH(file, menu->present)
		if (text_equal(file->profile, profile))
			return true;
	return false;
}

int menu_remove(struct arena *arena, const char *app, text_list *remarks, struct error *err)
{
	AUTO_FACTS struct facts facts = {0};
	struct menu menu = survey(arena, &facts, remarks);
	const installed_list installed = installed_entries(arena, &facts);
	struct app_profile profile = {.name = app};

	if (!has_launcher(&menu, app) &&
	    app_profile_choose(&facts, &installed, app, &profile, err) < 0)
		profile.name = app;
	TRY(name_files(&menu, profile.name, err));
	if (!has_launcher(&menu, profile.name))
		return error_set(err, ENOENT, "%s has no launcher", app);
	TRY(check_edits(&menu, true, err));
	TRY(remove_unwanted(&menu, err));
	update_cache(&menu);
	update_services(&menu);
	return 0;
}

stamped_list menu_list(struct arena *arena)
{
	AUTO_FACTS struct facts facts = {0};

	return survey(arena, &facts, NULL).present;
}
