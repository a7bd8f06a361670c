/* Reads refusals out of xdg-dbus-proxy's log. The command chooses some of its text. */
#pragma once

#include "run/sidecar.h"

extern const struct sidecar_hooks bus_log_hooks;

/* Call this when the command has ended. Says so if a name may be the reason. */
void bus_log_finish(struct launcher *launcher);
