/* Says which paths of --protect-existing have appeared while the sandbox ran. */
#pragma once

#include "run/report.h"

/* For when all is cleaned up: a file system may hold it up, so signals can end it. */
void new_matches_report(struct report *report, struct facts *facts, const struct plan *plan);
