/* What the portals need of a sandbox that has the session bus. */
#include <string.h>

#include "feature/desktop/bus/bus.h"

#define HANDLERS "/usr/local/share/applications/"
#define OPENER "fortify-portal.desktop"

static void add_instance(struct planner *planner, const char *origin)
{
	const struct host_path *runtime = &bus_facts(planner->facts)->runtime_directory;
	struct plan *plan = planner->plan;

	if (runtime->error || runtime->owner != plan->ids.uid)
		return;
	bus_plan_to_fill(plan)->instance =
		arena_format(planner->arena, "%s/.flatpak/fortify-%s", runtime->path, plan->id);
	LIST_ADD(planner->arena, plan->host.ops,
		 (struct host_op){.kind = HOST_PORTAL_INSTANCE,
				  .path = bus_plan_to_fill(plan)->instance,
				  .origin = origin});
}

static bool reaches_portals(const text_list *flags)
{
	LIST_EACH(flag, *flags)
		if (strstr(*flag, "=org.freedesktop.portal.") ||
		    text_equal(*flag, "--talk=org.freedesktop.*"))
			return true;
	return !text_find(flags, "--filter");
}

static void share_documents(struct planner *planner, const char *inside, const char *origin)
{
	const struct host_path *documents = &portal_facts(planner->facts)->documents;

	planner_mount(planner,
		      (struct mount_op){.kind = MOUNT_BIND,
					.rank = RANK_DEFAULT,
					.target = inside,
					.origin = origin,
					.is_directory = true,
					.bind.source = path_join(planner->arena, documents->path,
								 desktop_application(planner))});
}

/* Toolkits use the portals where they find these files. GLib does only if it knows no program for a
 * link. */
static void lead_to_portals(struct planner *planner, const char *origin)
{
	desktop_mark_as_flatpak(planner, origin);
	planner_link(planner, planner_runtime_path(planner, "flatpak-info"), "/.flatpak-info",
		     origin);
	if (policy_system(planner->policy))
		return;
	LIST_EACH(list, portal_facts(planner->facts)->handler_lists)
		planner_file(planner, *list, "", NULL);
}

/* For a sandbox that is to use its own dialogs, and so must not have those files. */
static void lead_links_to_portal(struct planner *planner, const char *origin)
{
	planner_file(
		planner, HANDLERS OPENER,
		"[Desktop Entry]\nType=Application\nName=Open outside the sandbox\nNoDisplay=true\n"
		"Exec=gdbus call --session --dest org.freedesktop.portal.Desktop "
		"--object-path /org/freedesktop/portal/desktop "
		"--method org.freedesktop.portal.OpenURI.OpenURI none %u {}\n",
		origin);
	planner_file(planner, HANDLERS "mimeapps.list",
		     "[Default Applications]\nx-scheme-handler/http=" OPENER
		     "\nx-scheme-handler/https=" OPENER "\nx-scheme-handler/mailto=" OPENER "\n",
		     origin);
}

void plan_portals(struct planner *planner, const text_list *flags, const char *origin)
{
	const struct portal_facts *portal = portal_facts(planner->facts);
	const char *inside = planner_runtime_path(planner, "doc");
	struct plan *plan = planner->plan;

	add_instance(planner, origin);
	plan->spec.shows_command =
		bus_plan_to_fill(plan)->instance && !planner_has_other_uid(planner);
	if (!text_equal(portal->mount, inside))
		planner_link(planner, portal->mount, inside, origin);
	if (!portal->documents.error && !planner_has_other_uid(planner)) {
		share_documents(planner, inside, origin);
		if (reaches_portals(flags))
			lead_to_portals(planner, origin);
		return;
	}
	/* A program that saves where the portal's dialog told it to must fail, not write to memory.
	 */
	planner_mount(planner, (struct mount_op){.kind = MOUNT_TMPFS,
						 .rank = RANK_DEFAULT,
						 .target = inside,
						 .origin = origin,
						 .read_only = true,
						 .tmpfs.mode = 0555});
	if (portal->documents.error)
		return;
	LIST_ADD(
		planner->arena, plan->notes,
		arena_format(
			planner->arena,
			"%s: the document portal serves only your own UID, so files from a portal's dialog can be neither opened nor saved",
			plan->ids.origin));
	if (reaches_portals(flags))
		lead_links_to_portal(planner, origin);
}
