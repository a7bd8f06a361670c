/* --id: refuses what cannot start in a sandbox, and works out what "auto" stands for. */
#include <string.h>

#include "base/path.h"
#include "base/search_path.h"
#include "feature/desktop/application/application.h"
#include "feature/desktop/application/installed.h"
#include "feature/desktop/application/names.h"
#include "feature/list.h"
#include "policy/bus.h"
#include "policy/flags.h"
#include "probe/resolve.h"

enum {
	/* Reading a larger one would delay the launch. */
	LARGEST_SEARCHED = 32 << 20
};

/* NULL unless the entry is named after an application ID, as org.xfce.mousepad.desktop is. */
static const char *id_of_entry(struct arena *arena, const char *name)
{
	const char *id = installed_stem(arena, name);
	struct error ignored;

	return bus_check_application(id, &ignored) == 0 && strchr(id, '.') != strrchr(id, '.')
		       ? id
		       : NULL;
}

static const char *find_id(const struct policy *policy, struct facts *facts,
			   const struct host_path *program)
{
	if (policy->desktop_entries.count > 0)
		return id_of_entry(&facts->arena, policy->desktop_entries.items[0]);

	const installed_list installed = installed_entries(&facts->arena, facts);
	const struct installed_entry *entry = installed_find_for(facts, &installed, program);

	return entry ? id_of_entry(&facts->arena, entry->name) : NULL;
}

/* Only a program that no sandbox can have written is read. */
static text_list search_program(struct facts *facts, const char *command,
				const struct host_path *program)
{
	AUTO_ARENA struct arena scratch = {0};
	size_t size = 0;
	const char *bytes = program->error || search_path_distrusts(program->path)
				    ? NULL
				    : resolve_read(&scratch, program, LARGEST_SEARCHED, &size);

	return bytes ? names_in_program(&facts->arena, command, bytes, size) : (text_list){0};
}

static void identify(const struct policy *policy, struct facts *facts, const char *command,
		     const struct host_path *program)
{
	struct application_facts *application = application_facts_to_fill(facts);
	const struct setting *state = policy_get(policy, OPTION_STATE);
	struct arena *arena = &facts->arena;
	const char *name = state ? state->text : flags_name_of_command(arena, command);
	const char *player = arena_format(arena, "org.mpris.MediaPlayer2.%s.*", path_name(command));
	struct error ignored;

	application->id = find_id(policy, facts, program);
	if (application->id) {
		LIST_ADD(arena, application->named, arena_format(arena, "%s.*", application->id));
		LIST_ADD(arena, application->named,
			 arena_format(arena, "org.mpris.MediaPlayer2.%s.*", application->id));
	} else {
		char *id = arena_format(arena, "fortify.App_%s", name);

		for (char *dot = id + strlen("fortify."); (dot = strchr(dot, '.'));)
			*dot = '_';
		application->id = id;
		application->found = search_program(facts, path_name(command), program);
	}
	if (bus_check_name(player, &ignored) == 0)
		LIST_ADD(arena, application->named, player);
}

static int prepare(const struct policy *policy, struct facts *facts, bool foresees,
		   struct error *err)
{
	const char *command = policy->command.count > 0 ? policy->command.items[0] : "sh";

	if (!policy_has_auto_id(policy) && policy->desktop_entries.count == 0)
		return 0;

	const struct host_path program = application_find_program(facts, command);

	if (policy_has_auto_id(policy))
		identify(policy, facts, command, &program);
	return policy_system(policy)
		       ? 0
		       : application_check_packaging(&facts->arena, command, &program, err);
}

const struct feature application_feature = {
	.options = FEATURE_OPTIONS(OPTION_ID),
	.prepare = prepare,
};
