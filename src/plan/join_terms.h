/* A policy in the form in which --join compares two: what it gives, however it was written. */
#pragma once

#include "plan/facts.h"

/* Its settings as flags, with absolute paths; sorted, and without what concerns one command alone.
 */
text_list terms_of(struct arena *arena, const struct policy *policy, const struct facts *facts);

/* DIGEST is that of the secret's value, and is never shown. */
void terms_add_secret(struct arena *arena, text_list *terms, const char *name, uint64_t digest);

/* Fails with EPERM, and names the first difference. */
int terms_compare(const text_list *running, const text_list *asked, const char *name,
		  struct error *err);
