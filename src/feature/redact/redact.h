/* What planning may know about the files of --redact. */
#pragma once

#include <stdbool.h>

#include "plan/host_path.h"
#include "policy/policy.h"

/* A file of --redact, or one that such a file names. It may be absent. */
struct redacted {
	const struct setting *setting;
	const char *inside; /* Where its tool looks for it in the sandbox. */
	struct host_path host;
	const char *text;    /* The copy, or NULL. */
	const char *problem; /* Why a file that is there has no copy. */
	bool has_secrets;
	bool has_unknown_format;
	bool is_named_by_another;
	bool is_match;		 /* Of a wildcard. */
	bool holds_no_settings;	 /* Git's list of ignored files, say. */
	bool holds_certificates; /* Of authorities. Its copy has nothing else. */
};

/* Hiding makes a share slower to read, so a toolchain is spared that unless it holds a secret. */
static inline bool redacted_hides_original(const struct redacted *file)
{
	return !file->holds_no_settings && (!file->is_match || file->has_secrets || file->problem);
}
