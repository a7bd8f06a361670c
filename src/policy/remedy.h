/* A refusal's remedy as an option, and the words that are made of it in the end. */
#pragma once

#include "base/refusal.h"
#include "policy/option.h"

/* VALUE is NULL for a switch. */
struct remedy remedy_adding(enum option_id id, const char *value);

/* The option that it adds, or NULL if it is only advice. */
const struct option *remedy_option(const struct remedy *remedy);
/* That option's value, or NULL for a switch. */
const char *remedy_value(const struct remedy *remedy);

/* For one that adds an option, that as the user would type it: "--ro '/my files'". */
const char *remedy_flag(struct arena *arena, const struct remedy *remedy);
/* "add --ro '/my files'", or the advice; "" if there is no remedy. */
const char *remedy_describe(struct arena *arena, const struct remedy *remedy);
