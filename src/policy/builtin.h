/* The profiles of profiles/, compiled in. */
#pragma once

struct builtin_profile {
	const char *name;
	const char *text;
};

/* Ends with a zeroed one. */
extern const struct builtin_profile builtin_profiles[];
