/* fortify serve: sandboxes for the program that has started it, over JSON-RPC. */
#pragma once

#include "policy/policy.h"

/* Serves standard input until its end. POLICY holds for every sandbox. */
int serve_requests(struct policy *policy, struct error *err);
