/* The launcher's part in --run-outside and --open-url: a runner for each call, and what they say.
 */
#pragma once

#include "run/launcher.h"

/* Hooks. The last ends the programs that still run outside. */
int outside_start(struct launcher *launcher, struct error *err);
int outside_hear(struct launcher *launcher, struct message *message, struct error *err);
void outside_watch(struct launcher *launcher, struct loop *loop);
void outside_stop(struct launcher *launcher);
