/* The part of a plan that init needs, as bytes, for a shim of the same version. */
#pragma once

#include "plan/plan.h"

/* The bytes belong to ARENA. */
const char *codec_encode(struct arena *arena, const struct plan *plan, size_t *size);

/* Fills in a zeroed PLAN. */
int codec_decode(const char *bytes, size_t size, struct plan *plan, struct error *err);
