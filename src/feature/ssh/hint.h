/* A name that the relay has refused may be one of ssh's aliases, which no rule can allow. */
#pragma once

#include "base/refusal.h"
#include "plan/plan.h"

/* REFUSAL, with the rule that ssh would need in its remedy if ssh's configuration knows the name.
 */
struct refusal ssh_hint(const struct plan_ssh *ssh, struct refusal refusal);
