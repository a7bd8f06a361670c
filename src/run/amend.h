/* Changes to a running sandbox, whose init has no privilege left for them. */
#pragma once

#include "run/helper.h"

/* Carries the mount ops of a grant out, and exits. */
extern const struct inner_helper share_mounter;
