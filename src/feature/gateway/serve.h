/* The launcher's part in the HTTP gateway, which is a sidecar. */
#pragma once

#include "run/report.h"

/* Completes FACTS for the POLICY's --secret and --allow-http. Unless it is only to FORESEE, makes
 * their certificates. */
int gateway_prepare(const struct policy *policy, struct facts *facts, bool foresees,
		    struct error *err);

/* Fills in the plan's descriptors; closes those that the sidecar and the relay have by then. */
int gateway_open(struct plan *plan, struct error *err);
void gateway_close(struct plan *plan);

/* Returns whether LINE is one of its log's, and has been reported. */
bool gateway_hear(const struct plan *plan, struct report *report, const char *line);
