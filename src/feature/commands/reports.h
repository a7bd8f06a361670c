/* The launcher's end of the guard's socket. */
#pragma once

#include "proxy/guard/guard.h"
#include "run/helper.h"
#include "run/launcher.h"

extern const struct inner_helper guard_helper;

/* Hooks. */
int guard_reports_start(struct launcher *launcher, struct error *err);
int guard_reports_hear(struct launcher *launcher, struct message *message, struct error *err);
void guard_reports_watch(struct launcher *launcher, struct loop *loop);
void guard_reports_follow_grant(struct launcher *launcher);
int guard_reports_conclude(struct launcher *launcher, struct error *err);
void guard_reports_finish(struct launcher *launcher);

/* Reports an exec that the command rule of that NUMBER has refused. */
void report_denial(struct report *report, const struct guard_plan *guard, int number);
