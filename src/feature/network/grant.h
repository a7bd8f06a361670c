/* What a grant or a revocation of --allow-host, --host-port or --publish comes to. */
#pragma once

#include "run/grant/grant.h"

grant_step network_grant;

/* Answers the pending grant once the relay has made its changes. */
void network_grant_watch(struct launcher *launcher, struct loop *loop);
