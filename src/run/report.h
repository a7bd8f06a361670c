/* Tells the user what a running sandbox has refused. */
#pragma once

#include "base/refusal.h"
#include "run/run.h"

/* MESSAGE is a MESSAGE_REFUSAL, from a sender that need not be trusted. */
void report_refusal(const struct run_request *request, const struct message *message);
