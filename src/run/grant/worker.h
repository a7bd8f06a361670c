/*
 * The process that grants a path, or the files that a feature needs. The sandbox is planned
 * again with one more option, and what differs is carried out, so a grant is held to the same rules
 * as a launch. All of that touches file systems, which can stall.
 */
#pragma once

#include "plan/grant.h"
#include "run/host.h"
#include "run/spawn.h"

enum grant_message {
	GRANT_NEEDLESS = 1, /* The sandbox has that already. */
	GRANT_PLANNED,	    /* The descriptor holds a struct grant_change. Its leases are taken. */
	GRANT_PROCEED,	    /* From the launcher, which holds those leases too by then. */
	GRANT_DONE,
	GRANT_DIRECTORY, /* Before GRANT_PLANNED. The descriptor has claims of its leases. */
};

enum grant_phase {
	PHASE_PLANNING = 1 << 0, /* The worker may still be killed without harm. */
	PHASE_MOUNTING = 1 << 1,
};

static const struct message_rule messages_from_worker[] = {
	{.type = GRANT_NEEDLESS, .phases = PHASE_PLANNING},
	{.type = GRANT_DIRECTORY, .phases = PHASE_PLANNING, .fd = FD_ALWAYS},
	{.type = GRANT_PLANNED, .phases = PHASE_PLANNING, .fd = FD_ALWAYS},
	{.type = GRANT_DONE, .phases = PHASE_MOUNTING},
	{0},
};

/* What the launcher must know of a grant. */
struct grant_change {
	struct host_path path;
	bool adds_rule; /* Otherwise only links were missing, and a rule would narrow what they lead
			   to. */
	mount_list mounts;
	held_lease_list leases;
};

void grant_code_change(struct codec *codec, void *value);

/* Adds a rule for the PATH that VALUE names. The worker does this to its copy, the launcher later.
 */
int grant_add_rule(struct policy *policy, struct facts *facts, enum option_id id, const char *value,
		   const struct host_path *path, struct error *err);

struct grant_order;

/* For a fork of the launcher. */
typedef int grant_work(const struct grant_order *order, int launcher, struct error *err);

struct grant_order {
	enum option_id option;
	const char *value;
	struct policy *policy;
	struct facts *facts;
	const struct plan *plan;
	struct host_state *host;
	struct sandbox *sandbox;
	grant_work *work;
};

grant_work grant_serve_path;
/* The end of such work: tells the launcher of the CHANGE, and mounts the GRANT's ops. */
int grant_carry_out(const struct grant_order *order, const struct plan_grant *grant,
		    const struct grant_change *change, int launcher, struct error *err);
