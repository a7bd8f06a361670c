#include "tool/menu/app_profile.h"

#include <errno.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "base/json.h"
#include "base/path.h"
#include "base/text.h"
#include "feature/desktop/application/application.h"
#include "policy/flags.h"
#include "policy/profile.h"
#include "probe/resolve.h"
#include "probe/system.h"

struct application {
	const struct installed_entry *entry; /* NULL if it has none. */
	text_list command;
	struct host_path program;
	const char *name;
};

/* SuperTux 2 is called supertux too. */
static bool is_called(const char *name, const char *app)
{
	return name && strncasecmp(name, app, strlen(app)) == 0 &&
	       !name[strlen(app) + strspn(name + strlen(app), TEXT_DIGITS " .-")];
}

/* By its file; or, among those in the menu, by the last part of its ID or as it shows there. */
static const struct installed_entry *find_entry(struct arena *arena,
						const installed_list *installed, const char *app)
{
	const struct installed_entry *similar = NULL;

	LIST_EACH(entry, *installed) {
		const char *stem = installed_stem(arena, entry->name);
		const char *dot = strrchr(stem, '.');

		if (text_equal(stem, installed_stem(arena, app)) || text_equal(entry->path, app))
			return entry;
		if (!similar && installed_is_in_menu(entry) &&
		    (is_called(dot ? dot + 1 : stem, app) ||
		     is_called(key_file_get(&entry->keys, ENTRY_GROUP, "Name"), app)))
			similar = entry;
	}
	return similar;
}

static int refuse(struct arena *arena, const installed_list *installed, const char *app,
		  struct error *err)
{
	const profile_list profiles = profile_list_all(arena);
	struct text_guess guess = {.typed = app};

	LIST_EACH(profile, profiles)
		text_guess_consider(&guess, profile->name);
	LIST_EACH(entry, *installed) {
		const text_list command = installed_command(arena, entry);

		text_guess_consider(&guess, installed_stem(arena, entry->name));
		if (command.count == 1)
			text_guess_consider(&guess, path_name(command.items[0]));
	}
	error_set(err, ENOENT, "there is no profile, desktop entry or command called %s", app);
	return guess.nearest ? error_remedy(err, "did you mean %s?", guess.nearest)
			     : error_remedy(err, "install the application first");
}

static int find_application(struct facts *facts, const installed_list *installed, const char *app,
			    struct application *found, struct error *err)
{
	struct arena *arena = &facts->arena;
	const bool names_entry = !text_equal(installed_stem(arena, app), app);
	const struct host_path typed = application_find_program(facts, app);
	const bool is_command = !names_entry && !typed.error && S_ISREG(typed.mode);

	found->entry = is_command ? installed_find_for(facts, installed, &typed) : NULL;
	if (!found->entry && (names_entry || !strchr(app, '/')))
		found->entry = find_entry(arena, installed, app);
	if (found->entry)
		TRY(installed_check(found->entry, err));
	if (is_command)
		LIST_ADD(arena, found->command, strchr(app, '/') ? typed.path : app);
	else if (found->entry)
		found->command = installed_command(arena, found->entry);
	if (found->command.count == 0)
		return refuse(arena, installed, app, err);
	found->program = application_find_program(facts, found->command.items[0]);
	if (found->program.error)
		return error_set(err, ENOENT, "%s runs %s, which is not installed", app,
				 found->command.items[0]);

	/* `java -jar editor.jar` is not called java. */
	found->name =
		flags_name_of_command(arena, found->command.count > 1 && found->entry
						     ? installed_stem(arena, found->entry->name)
						     : path_name(found->command.items[0]));
	return application_check_packaging(arena, app, &found->program, err);
}

/* A profile that only inherits its entry is a second way to run the application. */
static bool is_profile_of(struct facts *facts, const char *name, const struct application *app)
{
	AUTO_POLICY struct policy policy = {0};
	struct error ignored;

	if (profile_load_named(&policy, name, &ignored) < 0 ||
	    !text_equal(policy.desktop_entry_profile, name))
		return false;
	return (app->entry && text_find(&policy.desktop_entries, app->entry->name)) ||
	       (policy.command.count == 1 && app->command.count == 1 &&
		text_equal(application_find_program(facts, policy.command.items[0]).path,
			   app->program.path));
}

/* The outermost directory that is named after the application, such as ~/Apps/blender-4.2. */
static const char *own_directory(struct facts *facts, const char *name, const char *file)
{
	const char *stem = arena_copy(&facts->arena, name, strcspn(name, "-_."));
	const char *own = file;

	for (const char *path = file; !path_beneath(facts->caller.home, path);
	     path = path_parent(&facts->arena, path))
		if (*stem && strcasestr(path_name(path), stem))
			own = path;
	return own;
}

static bool is_in_system(struct facts *facts, const char *path)
{
	LIST_EACH(directory, facts->system)
		if (directory->host.path && path_beneath(path, directory->host.path))
			return true;
	return false;
}

/* The sandbox has the system's programs. Those elsewhere must be shared, and run by their paths. */
static text_list share_programs(struct facts *facts, struct application *app)
{
	text_list shares = {0};

	probe_system(facts, "/");
	LIST_EACH(word, app->command) {
		const struct host_path file = word == app->command.items ? app->program
					      : **word == '/' ? resolve_path(&facts->arena, *word)
							      : (struct host_path){.error = ENOENT};

		if (file.error || !S_ISREG(file.mode) || is_in_system(facts, file.path))
			continue;
		*word = file.path;
		LIST_ADD(&facts->arena, shares, own_directory(facts, app->name, file.path));
	}
	path_drop_nested(&shares);
	return shares;
}

static const char *list_line(struct arena *arena, const char *key, const text_list *texts)
{
	text_list items = {0};

	LIST_EACH(text, *texts)
		LIST_ADD(arena, items, json_quote(arena, *text));
	return items.count == 0 ? ""
				: arena_format(arena, "  \"%s\": [%s],\n", key,
					       text_join(arena, &items, ", "));
}

/* Those that its entry sets with `env`. */
static const char *variables_line(struct arena *arena, const struct installed_entry *entry)
{
	const text_list variables = entry ? installed_variables(arena, entry) : (text_list){0};
	text_list members = {0};

	LIST_EACH(variable, variables) {
		const size_t length = strcspn(*variable, "=");

		LIST_ADD(arena, members,
			 arena_format(arena, "%s: %s",
				      json_quote(arena, arena_copy(arena, *variable, length)),
				      json_quote(arena, *variable + length + 1)));
	}
	return members.count == 0 ? ""
				  : arena_format(arena, "  \"env\": {%s},\n",
						 text_join(arena, &members, ", "));
}

static const char *compose(struct facts *facts, struct application *app)
{
	struct arena *arena = &facts->arena;
	const text_list shares = share_programs(facts, app);

	return arena_format(arena,
			    "// Written by fortify launcher add, and yours to edit.\n"
			    "{\n  \"extends\": [\"app\"],\n%s%s%s%s"
			    "  \"net\": false // true gives it your network\n}\n",
			    list_line(arena, "command", &app->command),
			    app->entry ? arena_format(arena, "  \"desktop-entry\": %s,\n",
						      json_quote(arena, app->entry->name))
				       : "",
			    list_line(arena, "ro", &shares), variables_line(arena, app->entry));
}

static bool is_listed(const profile_list *profiles, const char *name)
{
	LIST_EACH(profile, *profiles)
		if (text_equal(profile->name, name))
			return true;
	return false;
}

int app_profile_choose(struct facts *facts, const installed_list *installed, const char *app,
		       struct app_profile *profile, struct error *err)
{
	struct arena *arena = &facts->arena;
	const profile_list profiles = profile_list_all(arena);
	struct application found = {0};

	*profile = (struct app_profile){.name = app};
	if (is_listed(&profiles, app))
		return 0;
	TRY(find_application(facts, installed, app, &found, err));
	LIST_EACH(other, profiles) {
		profile->name = other->name;
		if (is_profile_of(facts, other->name, &found))
			return 0;
	}
	if (is_listed(&profiles, found.name)) {
		error_set(err, EEXIST, "%s would get the profile %s, but there is one already", app,
			  found.name);
		return error_remedy(err, "if that is the one you mean: fortify launcher add %s",
				    found.name);
	}
	*profile = (struct app_profile){.name = found.name,
					.path = arena_format(arena, "%s/profiles/%s.json",
							     profile_directories(arena).items[0],
							     found.name),
					.text = compose(facts, &found)};
	return 0;
}

void app_profile_describe(struct arena *arena, const struct app_profile *profile,
			  text_list *remarks)
{
	LIST_ADD(
		arena, *remarks,
		arena_format(
			arena,
			"%s gets a window, sound, the files that you open with it, and a home of its own, which starts empty and lasts",
			profile->name));
	LIST_ADD(
		arena, *remarks,
		arena_format(
			arena,
			"it gets none of your other files, no microphone and no network; for a network, set \"net\" to true in %s",
			profile->path));
}
