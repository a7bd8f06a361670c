/* The kinds of value that options take. Each function is a struct option's `parse`. */
#pragma once

#include "policy/option.h"

int value_path(struct setting *setting, struct error *err);
int value_variable(struct setting *setting, struct error *err);
int value_hostname(struct setting *setting, struct error *err);
int value_descriptor(struct setting *setting, struct error *err);

/* The number is in milliseconds. */
int value_duration(struct setting *setting, struct error *err);
