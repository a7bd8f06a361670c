/* fortify serve: sandboxes for the program that has started it, over JSON-RPC. */
#pragma once

#include "policy/policy.h"

/* Serves standard input until its end. POLICY holds for every sandbox. UNSAID gets the messages
 * that no answer has had. */
int serve_requests(struct policy *policy, text_list *unsaid, struct error *err);
