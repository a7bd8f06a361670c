/* --wayland: a security context of the compositor's, a filter, or its own socket. */
#pragma once

#include "base/process.h"
#include "feature/desktop/desktop.h"

struct wayland_facts {
	struct host_path socket;
	int connection;		   /* Above 0 if there is one. */
	uint32_t security_manager; /* Its name in the registry; 0 if it is not offered. */
	bool offers_more;	   /* Than an ordinary application needs. */
};

/* What serves the MOUNT_LISTENER: a security context of the compositor's, or the filter. */
struct wayland_plan {
	int connection;
	uint32_t manager;
	bool is_filtered;
	const char *compositor; /* Its own socket; NULL if the sandbox gets that. */
	const char *application;
	const char *origin;
};

DECLARE_PART(facts, wayland_facts);
DECLARE_PART(plan, wayland_plan);

int probe_wayland(const struct policy *policy, struct facts *facts, struct error *err);
/* Adds to FACTS what the compositor at the other end of their fresh connection offers. */
int probe_compositor(struct wayland_facts *facts, struct error *err);
struct host_path probe_wayland_socket(struct facts *facts);

int plan_wayland(struct planner *planner, const char *origin);

/* The filter joins HELPERS. A security context ends when *LIFELINE is closed. */
int wayland_start(const struct plan *plan, struct helpers *helpers, int listener, int *lifeline,
		  struct error *err);
