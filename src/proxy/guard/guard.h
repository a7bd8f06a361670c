/*
 * The guard judges each exec by the command rules, and is also the monitor. It parses what the
 * command controls, so it is a process of its own: in the sandbox's namespaces except for that of
 * PIDs, with one capability and a small filter. If it dies, so does the sandbox.
 */
#pragma once

#include "base/message.h"
#include "base/refusal.h"
#include "ns/spec.h"
#include "proxy/guard/rules.h"

/* What it says to the launcher, which says nothing back. */
enum guard_message {
	GUARD_DENIED =
		1, /* Command rule number VALUE has refused an exec; -1 if none could be judged. */
	GUARD_REFUSAL, /* The data is a struct refusal. */
	GUARD_PATH, /* The data is a path that the command could not use. VALUE is a path_intent. */
	GUARD_DONE, /* The sandbox has no more processes. */
};

/* For fortify learn, GUARD_PATH tells of every path, and its value has these parts. */
enum {
	GUARD_PATH_INTENT = 15,
	GUARD_PATH_WORKS = 16,
	GUARD_PATH_IS_SOCKET = 32,
};

static const struct message_rule messages_from_guard[] = {
	{.type = GUARD_DENIED, .phases = PHASE_ONLY},
	{.type = GUARD_REFUSAL, .phases = PHASE_ONLY},
	{.type = GUARD_PATH, .phases = PHASE_ONLY},
	{.type = GUARD_DONE, .phases = PHASE_ONLY},
	{0},
};

struct guard_plan {
	command_rule_list rules;
	unsigned int monitored; /* Bit N: refusals of kind N are looked for. */
	bool sees_addresses;	/* There is no network whose relay would report them. */
	bool records;		/* For fortify learn, it tells of what is allowed too. */
};

static inline bool guard_monitors(const struct guard_plan *guard, enum refusal_kind kind)
{
	return guard->monitored & 1U << kind;
}

struct guard;

/* Does what its filter forbids. LINK and LAUNCHER are sockets to init and to the launcher. */
int guard_open(const struct spec *spec, const struct guard_plan *plan, int link, int launcher,
	       struct guard **opened, struct error *err);
/* Returns once the sandbox has no more processes. */
int guard_serve(struct guard *guard, struct error *err);
