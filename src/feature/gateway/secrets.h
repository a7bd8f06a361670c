/* The values of --secret. They are kept in files in memory, and never in the launcher's own. */
#pragma once

#include "feature/gateway/gateway.h"

/* Takes them from the environment, where stand-ins take their place, and from files. It comes
 * before any fork. */
int secrets_take(const struct policy *policy, struct facts *facts, struct error *err);

/* Refuses a PLAN that gives the command one of them in another variable, or in an argument. */
int secrets_check(const struct facts *facts, const struct plan *plan, struct error *err);

/* A file in memory that sets HAProxy's proc.secretN to each; or -1 with errno set. */
int secrets_for_gateway(const struct gateway_plan *gateway);

/* Reads the secret with that NUMBER from FILE, and waits until the gateway has its new value. */
int secrets_renew(const struct gateway_plan *gateway, size_t number, int file, struct error *err);

/* Adds their present values to what terms_of() has given. */
void secrets_add_terms(struct arena *arena, const struct policy *policy, const struct facts *facts,
		       text_list *terms);
