/*
 * What another fortify asks of a launcher, through its control socket: one request and one answer,
 * except for CONTROL_WATCH. Both are of the same version; remote.c sees to that.
 */
#pragma once

#include "base/message.h"
#include "policy/option.h"

enum control_message {
	CONTROL_ANSWER = 1,
	/*
	 * The answer has the bits below, and a descriptor with the names of the variables that
	 * fortify has set. Then a guest of init's takes the connection over.
	 */
	CONTROL_ENTER,
	/*
	 * VALUE is an option_id; the descriptor holds its value. The answer is 1 if it had that.
	 * If the answer has a descriptor, that holds a warning.
	 */
	CONTROL_GRANT,
	CONTROL_SHOW,	/* The answer has init's PID, and a descriptor that holds JSON. */
	CONTROL_END,	/* End the sandbox. The answer's VALUE is its grace, in seconds. */
	CONTROL_SIGNAL, /* Send signal VALUE to the command. */
	/* As CONTROL_ENTER but for the names, if the descriptor holds the sandbox's own terms. */
	CONTROL_JOIN,
	/* As CONTROL_GRANT. The answer is 1 if another rule still allows that. */
	CONTROL_REVOKE,
	/* It has no answer. The news follow, from the sandbox's start until its end. */
	CONTROL_WATCH,
	CONTROL_DECLINE, /* Refuse what waits for the question with the number VALUE. */

	/* News. The data is a text, and VALUE the number of a question. */
	CONTROL_REFUSED,
	CONTROL_ASKED,	 /* The rule to grant, a space, and what waits for it. */
	CONTROL_SETTLED, /* The answer. */
};

enum {
	ENTER_NEW_SESSION = 1 << 0,
	ENTER_OTHER_UID = 1 << 1,
	ENTER_LANDLOCK = 1 << 2,
};

static inline bool control_grants_path(enum option_id id)
{
	return option_table[id].share != SHARE_NONE;
}

static inline bool control_can_grant(enum option_id id)
{
	return (unsigned int)id < OPTION_COUNT && option_table[id].is_grantable;
}

static inline bool control_can_revoke(enum option_id id)
{
	return control_can_grant(id) && !control_grants_path(id);
}

enum control_phase {
	PHASE_REQUEST = 1 << 0,
	PHASE_ANSWER = 1 << 1,
	PHASE_FEED = 1 << 2,
};

static const struct message_rule messages_of_control[] = {
	{.type = CONTROL_ENTER, .phases = PHASE_REQUEST},
	{.type = CONTROL_GRANT, .phases = PHASE_REQUEST, .fd = FD_ALWAYS},
	{.type = CONTROL_REVOKE, .phases = PHASE_REQUEST, .fd = FD_ALWAYS},
	{.type = CONTROL_JOIN, .phases = PHASE_REQUEST, .fd = FD_ALWAYS},
	{.type = CONTROL_SHOW, .phases = PHASE_REQUEST},
	{.type = CONTROL_END, .phases = PHASE_REQUEST},
	{.type = CONTROL_SIGNAL, .phases = PHASE_REQUEST},
	{.type = CONTROL_WATCH, .phases = PHASE_REQUEST},
	{.type = CONTROL_DECLINE, .phases = PHASE_REQUEST},
	{.type = CONTROL_REFUSED, .phases = PHASE_FEED},
	{.type = CONTROL_ASKED, .phases = PHASE_FEED},
	{.type = CONTROL_SETTLED, .phases = PHASE_FEED},
	{.type = CONTROL_ANSWER, .phases = PHASE_ANSWER, .fd = FD_MAYBE},
	{0},
};
