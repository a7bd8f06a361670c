/* The certificate authority of one launch. Its key exists only in memory, and only until it has
 * signed. */
#pragma once

#include "feature/gateway/gateway.h"

/* Fills in the gateway's authority, and its identity for these NAMES. */
int authority_make(struct facts *facts, const text_list *names, struct error *err);
