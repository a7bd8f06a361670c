/* Guards that a confined helper serves through FUSE. The command works on the host's own files. */
#pragma once

#include "run/helper.h"
#include "run/launcher.h"
#include "run/loop.h"

enum server_message {
	SERVER_REFUSAL = 1,  /* The data is a struct refusal. */
	SERVER_NEW_PACK,     /* The descriptor holds its path on the host, without the suffix. */
	SERVER_PACK_INDEXED, /* The answer to that; or else a failure. */
};

extern const struct inner_helper git_server;

/* The launcher's side. */
int served_hear(struct launcher *launcher, struct message *message, struct error *err);
void served_watch(struct launcher *launcher, struct loop *loop);
int served_conclude(struct launcher *launcher, struct error *err);
void served_finish(struct launcher *launcher);

/* packs.c: the job of a helper, which gets the descriptor of SERVER_NEW_PACK and answers that. */
int packs_index(void *file, int launcher, struct error *err);
