/* Guards that a confined helper serves through FUSE. The command works on the host's own files. */
#pragma once

#include "run/helper.h"
#include "run/launcher.h"
#include "run/loop.h"

enum server_message {
	SERVER_REFUSAL = 1, /* The data is a struct refusal. */
	SERVER_NEW_PACK,    /* The data is the host's path of either of its files. */
};

extern const struct inner_helper git_server;

/* The launcher's side. */
int served_hear(struct launcher *launcher, struct message *message, struct error *err);
void served_watch(struct launcher *launcher, struct loop *loop);
int served_conclude(struct launcher *launcher, struct error *err);
void served_finish(struct launcher *launcher, text_list *lines);
