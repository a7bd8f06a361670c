/* --persist-login in the launcher. A login that cannot be shared is no reason not to run. */
#pragma once

#include "feature/state/state.h"
#include "run/launcher.h"

/* A zeroed one holds nothing. */
struct login_use {
	int lock; /* On the state that has the login. */
	int socket;
	pid_t helper;
};

/* Gives the checkout's state at PATH the login, and has it kept up to date from now on. */
void login_start(struct login_use *use, struct launcher *launcher, const char *path);
/* Passes on the last change, and ends that. */
void login_finish(struct login_use *use, struct launcher *launcher);
