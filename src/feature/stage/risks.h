/* Which of a stage's changes the tools on the host would run or obey. */
#pragma once

#include "feature/stage/changes.h"

/* From the least to the most in need of a look. */
enum risk {
	RISK_NONE,
	RISK_EXECUTABLE,
	RISK_BUILD,
	RISK_CI,
	RISK_TOOL_SETTINGS,
	RISK_GIT_HISTORY,
	RISK_GIT_SETTINGS,
};

/* TOOL_SETTINGS are patterns, which match at any depth. */
enum risk risk_of(const struct change *change, const text_list *tool_settings);

/* The length of PATH up to the end of its first ".git"; 0 if it has none. */
size_t risk_git_prefix(const char *path);
