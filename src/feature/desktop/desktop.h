/* What the desktop's features have in common. */
#pragma once

#include "plan/planner.h"
#include "probe/probe.h"

/* It fails with ERROR_ABSENT, before it adds anything, if its service is not there. */
typedef int service_planner(struct planner *planner, const char *origin);

/* Calls PLAN if the policy asks for the service ID. One that is only tried may be absent. */
int desktop_add_service(struct planner *planner, enum option_id id, service_planner *plan);

/* The ID by which the compositor and the portals know the sandbox. */
const char *desktop_application(struct planner *planner);
/* What the bus proxy's /.flatpak-info holds: portals tell a sandboxed client by that file. */
const char *desktop_flatpak_info(struct planner *planner);
/* Gives the command such a file too, for its toolkit and for PipeWire. */
void desktop_mark_as_flatpak(struct planner *planner, const char *origin);

/* No share may lead around a filter or a security context. Without an ORIGIN, there is none. */
void desktop_hide_server(struct planner *planner, const struct host_path *socket,
			 const char *origin);

/* Once the shares are planned. */
int desktop_browser_hint(struct planner *planner);

/* NAME in the caller's runtime directory. */
const char *probe_runtime_path(struct facts *facts, const char *name);
/* The caller's $XDG_DATA_DIRS. */
text_list probe_data_directories(struct facts *facts);
