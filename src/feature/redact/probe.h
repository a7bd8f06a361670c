/* The part of --redact that needs the plan's shares. */
#pragma once

#include "plan/plan.h"

/* Hides in the shares each file that has no copy to lie on it. */
void probe_redacted_covers(const struct plan *plan, struct facts *facts);

/* Adds a certificate to the copies of those that settings name, since a tool trusts only these. */
void probe_redacted_trust(struct facts *facts, const char *authority);
