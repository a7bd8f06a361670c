#include "feature/desktop/desktop.h"

#include <sys/stat.h>

#include "feature/desktop/application/application.h"
#include "plan/planner.h"

const char *probe_runtime_path(struct facts *facts, const char *name)
{
	const char *directory = facts_nonempty_variable(facts, "XDG_RUNTIME_DIR");

	if (!directory)
		directory = arena_format(&facts->arena, "/run/user/%u", facts->caller.uid);
	return path_join(&facts->arena, directory, name);
}

text_list probe_data_directories(struct facts *facts)
{
	const char *value = facts_nonempty_variable(facts, "XDG_DATA_DIRS");
	const text_list named =
		text_split(&facts->arena, value ? value : "/usr/local/share:/usr/share", ":");
	text_list directories = {0};

	LIST_EACH(directory, named)
		if (**directory == '/')
			LIST_ADD(&facts->arena, directories, *directory);
	return directories;
}

/* Portals remember permissions by ID, so nameless sandboxes must not share one. */
const char *desktop_application(struct planner *planner)
{
	const struct setting *id = policy_get(planner->policy, OPTION_ID);

	if (application_facts(planner->facts)->id)
		return application_facts(planner->facts)->id;
	return id ? id->text
		  : arena_format(planner->arena, "fortify.Sandbox_%s", planner->plan->id);
}

static const char *describe_as_flatpak(struct planner *planner, bool is_build)
{
	const struct plan *plan = planner->plan;

	return arena_format(planner->arena,
			    "[Application]\nname=%s%s\n\n[Instance]\ninstance-id=fortify-%s\n%s\n"
			    "[Context]\nshared=%s\n",
			    desktop_application(planner), is_build ? ".Devel" : "", plan->id,
			    is_build ? "build=true\n" : "",
			    plan->spec.host_network ? "network;" : "");
}

const char *desktop_flatpak_info(struct planner *planner)
{
	return describe_as_flatpak(planner, false);
}

/*
 * In a Flatpak, glycin has the host start its image loaders, unless that is a developer's build.
 * Portals are not misled: they read the file of the bus proxy's sandbox.
 */
void desktop_mark_as_flatpak(struct planner *planner, const char *origin)
{
	planner_file(planner, "/.flatpak-info", describe_as_flatpak(planner, true), origin);
}

int desktop_add_service(struct planner *planner, enum option_id id, service_planner *plan)
{
	const struct setting *asked = policy_service(planner->policy, id);

	if (!asked)
		return 0;
	if (plan(planner, policy_describe(planner->arena, asked)) == 0)
		planner->plan->has_service[id] = true;
	else if (option_id(asked->option) == OPTION_TRY && planner->err->kind == ERROR_ABSENT)
		LIST_ADD(planner->arena, planner->plan->notes,
			 arena_text(planner->arena, planner->err->text));
	else
		return -planner->err->code;
	return 0;
}

void desktop_hide_server(struct planner *planner, const struct host_path *socket,
			 const char *origin)
{
	if (origin && socket->path && !socket->error)
		LIST_ADD(planner->arena, planner->covers,
			 (struct cover){.kind = COVER_HIDE,
					.path = socket->path,
					.origin = origin,
					.mode = S_IFSOCK,
					.is_implicit = true});
}
