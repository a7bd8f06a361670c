/* The sandbox of xdg-dbus-proxy. */
#include "feature/desktop/bus/bus.h"

static const char *escape_address(struct arena *arena, const char *name)
{
	text_list bytes = {0};

	for (; *name; name++)
		LIST_ADD(arena, bytes, arena_format(arena, "%%%02x", (unsigned char)*name));
	return text_join(arena, &bytes, "");
}

static const char *reach_bus(struct planner *planner, const struct filtered_bus *bus)
{
	struct arena *arena = planner->arena;
	const char *abstract = text_after(bus->socket->path, "@");
	const char *inside = path_join(arena, "/run/fortify", bus->name);

	if (!abstract) {
		planner_share_socket(planner, bus->socket, inside, bus->origin);
		return arena_format(arena, "unix:path=%s", inside);
	}
	planner->plan->spec.host_network = true;
	planner->plan->spec.landlock.scopes = false;
	return arena_format(arena, "unix:abstract=%s", escape_address(arena, abstract));
}

/* Its log is the only place where the proxy tells what it has refused. */
static bool is_watched(const struct plan *served, const struct filtered_bus *bus)
{
	if (plan_monitors(served, REFUSAL_DBUS))
		return !text_equal(bus->name, "accessibility");
	return text_equal(bus->name, "session") && !bus_plan(served)->shows_log;
}

int plan_bus_proxy(struct planner *planner)
{
	const struct bus_plan *proxy = bus_plan(planner->served);
	text_list *words = &planner->plan->spec.command.words;
	struct arena *arena = planner->arena;

	planner_mount(planner, (struct mount_op){.kind = MOUNT_PROC, .target = "/proc"});
	planner_file(planner, "/.flatpak-info", proxy->flatpak_info, NULL);
	planner_export(planner, FILTERED_BUSES);
	LIST_ADD(arena, *words, arena_format(arena, "--fd=%d", planner->ready));
	LIST_EACH(bus, proxy->buses) {
		const char *address = reach_bus(planner, bus);

		LIST_ADD(arena, *words, address);
		LIST_ADD(arena, *words, path_join(arena, FILTERED_BUSES, bus->name));
		LIST_EACH(flag, bus->flags)
			LIST_ADD(arena, *words, *flag);
		if (is_watched(planner->served, bus))
			LIST_ADD(arena, *words, "--log");
	}
	return 0;
}
