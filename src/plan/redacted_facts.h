/* What planning may know about the files of --redact. */
#pragma once

#include "plan/host_path.h"
#include "policy/policy.h"

/* A file of --redact, or one that such a file names. */
struct redacted {
	const struct setting *setting;
	const char *inside;
	struct host_path host;
	const char *text; /* NULL if it cannot be read as text. */
	bool is_named_by_another;
};
