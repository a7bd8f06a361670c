/* The filtered buses, and what goes through them: the tray and the portals. */
#pragma once

#include "feature/desktop/desktop.h"
#include "policy/bus.h"

/* One directory, seen from both sandboxes, in which the proxy makes its sockets. */
#define FILTERED_BUSES "/run/fortify/bus"

/* Each sandbox with --tray has one of these blocks of PIDs to itself. */
enum {
	TRAY_BLOCK_COUNT = 32,
	TRAY_PID_COUNT = 8,
};

struct bus_address {
	const char *text;
	/* An abstract one's path starts with "@". No path if the address has no Unix socket. */
	struct host_path socket;
};

struct bus_facts {
	struct bus_address session, system, accessibility;
	const char *why_no_accessibility; /* Set if its address could not be had. */
	struct host_path proxy;
	struct host_path runtime_directory;
	pid_t tray_pid; /* The first of its block; 0 if none is free. */
	/* Under --id auto, the application's names: those that it gets, and those that another has.
	 */
	text_list own_names, taken_names;
};

struct portal_facts {
	const char *mount;	    /* Where the portal tells programs that its documents are. */
	struct host_path documents; /* Its directory of applications. */
	bool is_installed;	    /* The bus can start it. */
	text_list handler_lists;    /* The system's files that say which program opens what. */
};

struct filtered_bus {
	const char *name; /* "session", "system" or "accessibility" */
	const struct host_path *socket;
	text_list flags; /* For xdg-dbus-proxy. */
	const char *origin;
};

struct bus_plan {
	LIST(struct filtered_bus) buses;
	const char *flatpak_info;
	bool shows_log;	      /* Otherwise it is only read for refusals. */
	const char *instance; /* The HOST_PORTAL_INSTANCE, or NULL. */
	text_list taken_names;
};

DECLARE_PART(facts, bus_facts);
DECLARE_PART(facts, portal_facts);
DECLARE_PART(plan, bus_plan);

struct bus_address probe_session_bus(struct facts *facts);
void probe_buses(const struct policy *policy, struct facts *facts);
/* Whether the session bus could start a service of that NAME. */
bool probe_bus_service(struct facts *facts, const char *name);
void probe_portal(struct facts *facts);
void probe_tray(struct facts *facts);
void probe_own_names(const struct policy *policy, struct facts *facts);

/* Whether NAME is among the PATTERNS, each of which may end in ".*". */
bool bus_patterns_have(const text_list *patterns, const char *name);

int plan_session_bus(struct planner *planner, const char *origin);
int plan_system_bus(struct planner *planner, const char *origin);
int plan_tray(struct planner *planner, const char *origin);
int plan_bus_proxy(struct planner *planner);
/* Fails with ERROR_ABSENT unless the bus that VARIABLE names is there, and can be filtered. */
int planner_need_bus(struct planner *planner, const struct bus_address *address,
		     const char *variable, const char *origin);
/* LINK is where programs look when the variable does not reach them. */
void planner_add_bus(struct planner *planner, struct filtered_bus bus,
		     const struct bus_policy *policy, const char *variable, const char *link);
/* NULL unless it has been added. */
struct filtered_bus *planner_session_bus(struct planner *planner);
/* For a session bus with these FLAGS for its proxy. */
void plan_portals(struct planner *planner, const text_list *flags, const char *origin);
