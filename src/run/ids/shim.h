/*
 * Reaching another UID through fsu, sudo, systemd or root's own setuid(). Each starts `fortify shim
 * TICKET CALLER` as that UID. The ticket names an abstract socket and holds a secret; both ends
 * check the other's UID. The shim is handed the spec and the descriptors, and gives the same socket
 * to its init, so from then on the launcher sees no difference.
 */
#pragma once

#include "run/spawn.h"

#define SHIM_ADDRESS "@fortify-%.16s"

enum {
	SHIM_NAME_DIGITS = 16,
	SHIM_SECRET_DIGITS = 8,
};

/* In this order. */
enum shim_message {
	/* From the shim. VALUE is the secret from its command line, and the data its source's
	 * digest. */
	SHIM_TICKET = 1,
	SHIM_LAUNCH, /* The descriptor holds a struct shim_launch. */
	SHIM_HELLO,  /* From the shim. VALUE is its PID; the descriptor is its control socket. */
	SHIM_DESCRIPTOR, /* The descriptor is the command's number VALUE. */
	SHIM_IMPORT,	 /* The descriptor is the request's import. */
	SHIM_PROCEED,	 /* From here on, the socket is init's. */
	SHIM_HELPER,	 /* On the control socket: start a helper on this one; VALUE is its role. */
};

enum shim_phase {
	PHASE_HANDING_OVER = 1 << 0,
	PHASE_GREETING = 1 << 1,
	PHASE_TICKET = 1 << 2,
};

static const struct message_rule messages_of_shim[] = {
	{.type = SHIM_TICKET, .phases = PHASE_TICKET},
	{.type = SHIM_HELLO, .phases = PHASE_GREETING, .fd = FD_ALWAYS},
	{.type = SHIM_DESCRIPTOR, .phases = PHASE_HANDING_OVER, .fd = FD_ALWAYS},
	{.type = SHIM_IMPORT, .phases = PHASE_HANDING_OVER, .fd = FD_ALWAYS},
	{.type = SHIM_PROCEED, .phases = PHASE_HANDING_OVER},
	{0},
};

struct shim_launch {
	struct bytes spec;
	unsigned int flags; /* Of the init_request. */
	bool detaches;	    /* The shim leaves the program that started it. */
};

void shim_code_launch(struct codec *codec, void *value);

/* The launcher's side, in switch.c. Like spawn_sandbox(), but init's PID comes later, as INIT_PID.
 */
int shim_spawn(const struct spawn_request *request, struct sandbox *sandbox, struct error *err);
void shim_destroy(struct sandbox *sandbox, int patience_ms);

/* The shim's side. Fails only if it cannot tell the launcher. */
int shim_serve(const char *ticket, const char *caller, struct error *err);

/* The secret in a ticket, as SHIM_TICKET carries it. */
int shim_secret(const char *ticket);
