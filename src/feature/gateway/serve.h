/* The launcher's part in the HTTP gateway, which is a sidecar. */
#pragma once

#include "feature/gateway/gateway.h"
#include "run/launcher.h"
#include "run/report.h"

/* Completes FACTS for the POLICY's --secret and --allow-http. Unless it is only to FORESEE, makes
 * their certificates. */
int gateway_prepare(const struct policy *policy, struct facts *facts, bool foresees,
		    struct error *err);

/* Fills in the plan's descriptors. The next closes them once the sidecar and the relay have them.
 */
int gateway_open(struct launcher *launcher, struct error *err);
int gateway_hear_init(struct launcher *launcher, struct message *message, struct error *err);
void gateway_stop(struct launcher *launcher);

/* The two hooks for its log. */
log_parser gateway_parse;
void gateway_take(struct launcher *launcher, struct message *message);

extern const struct sidecar_hooks gateway_hooks;
