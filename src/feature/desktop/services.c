/* Which desktop services are shared. */
#include <sys/stat.h>

#include "plan/planner.h"

static const struct service {
	enum option_id option;
	int (*plan)(struct planner *planner, const char *origin);
} services[] = {
	{OPTION_WAYLAND, plan_wayland},
	{OPTION_X11, plan_x11},
	{OPTION_PULSE, plan_pulse},
	{OPTION_PIPEWIRE, plan_pipewire},
	{OPTION_GPU, plan_gpu},
	{OPTION_DBUS, plan_session_bus},
	{OPTION_DBUS_SYSTEM, plan_system_bus},
	{OPTION_TRAY, plan_tray}, /* After the session bus. */
	{OPTION_PRINT, plan_print},
	{OPTION_A11Y, plan_a11y},
};

const char *planner_flatpak_info(struct planner *planner)
{
	const struct plan *plan = planner->plan;

	return arena_format(planner->arena,
			    "[Application]\nname=%s\n\n[Instance]\ninstance-id=fortify-%s\n\n"
			    "[Context]\nshared=%s\n",
			    plan->application, plan->id, plan->spec.host_network ? "network;" : "");
}

static int add_service(struct planner *planner, const struct service *service)
{
	const struct setting *asked = policy_service(planner->policy, service->option);

	if (!asked || (service->option == OPTION_X11 && planner->facts->private_x11.is_needless))
		return 0;
	if (service->plan(planner, policy_describe(planner->arena, asked)) == 0)
		planner->plan->has_service[service->option] = true;
	else if (option_id(asked->option) == OPTION_TRY && planner->err->kind == ERROR_ABSENT)
		LIST_ADD(planner->arena, planner->plan->notes,
			 arena_text(planner->arena, planner->err->text));
	else
		return -planner->err->code;
	return 0;
}

int plan_services(struct planner *planner)
{
	const struct setting *id = policy_get(planner->policy, OPTION_ID);
	const bool *has = planner->plan->has_service;

	/* Portals remember permissions by ID, so nameless sandboxes must not share one. */
	planner->plan->application =
		id ? id->text
		   : arena_format(planner->arena, "fortify.Sandbox_%s", planner->plan->id);
	for (size_t i = 0; i < COUNT_OF(services); i++)
		TRY(add_service(planner, &services[i]));
	if ((has[OPTION_WAYLAND] || has[OPTION_X11]) && !has[OPTION_A11Y])
		plan_without_a11y(planner);
	return 0;
}

static void hide_server(struct planner *planner, const struct host_path *socket, const char *origin)
{
	if (origin && socket->path && !socket->error)
		LIST_ADD(planner->arena, planner->covers,
			 (struct cover){.kind = COVER_HIDE,
					.path = socket->path,
					.origin = origin,
					.mode = S_IFSOCK,
					.is_implicit = true});
}

/* No share may lead around a filter or a security context. */
int plan_service_covers(struct planner *planner)
{
	const struct facts *facts = planner->facts;
	const struct plan *plan = planner->plan;

	hide_server(planner, &facts->pulse.socket, plan->sound.origin);
	hide_server(planner, &facts->pipewire, plan->sound.origin);
	hide_server(planner, &facts->pipewire_manager, plan->sound.origin);
	hide_server(planner, &facts->wayland.socket, plan->wayland.origin);
	return 0;
}
