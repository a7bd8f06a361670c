/* The settings files that fortify knows: the names of each, its syntax, and what may pass of it. */
#pragma once

#include "feature/redact/node.h"

/* How a value is judged. True and false always pass, and a URL loses its credentials. */
enum trust {
	TRUST_NONE,  /* It passes only if it is a path, a URL, flags, or plain words and numbers. */
	TRUST_TEXT,  /* It passes unless it holds a secret, or its key names one. */
	TRUST_LABEL, /* The same, but its key is the user's name for something, and says nothing. */
	TRUST_PUBLIC,  /* It passes, though it may look random: a certificate, say. */
	TRUST_CA_PATH, /* As text. It names the certificates that the tool trusts. */
	TRUST_LOGIN,   /* As text, but it goes if a secret beside it does. */
	TRUST_BLANK,   /* It is emptied, since its key carries an address. */
	TRUST_SECRET,  /* It goes, with all that is in it. */
	TRUST_RULES,   /* It holds permission rules, which permissions.h judges. */
};

struct rule {
	enum trust trust;
	/* Wildcards, with spaces between, for a value's keys joined by dots. Letter case is
	 * ignored. */
	const char *patterns;
};

struct format {
	const char *paths; /* Likewise, for the file's path. */
	const struct syntax *syntax;
	const struct rule *rules; /* The first that matches holds, or else TRUST_NONE. */
	bool expands_variables;	  /* The tool replaces ${NAME} in a value. */
	/* A relative TRUST_CA_PATH starts this far above the file; with 0, where the tool runs. */
	int levels_up;
	/* A coding agent's. A copy would keep it from saving settings, so one is made only for
	 * rules. */
	bool is_for_rules;
};

extern const struct format format_git;

/* NULL if the file at that clean path is of no known format. */
const struct format *format_for(const char *path);
