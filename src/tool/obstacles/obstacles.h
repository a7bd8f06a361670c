/* What else stands in the way of a launch that this host or engine has refused. */
#pragma once

#include "policy/policy.h"

/* Adds to FAILURE what the next tries would fail with, if the user did as it says. */
int obstacles_add(const struct policy *policy, struct error *failure);
