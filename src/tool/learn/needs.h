/* The recorded paths as the host has them, less those that a sandbox provides already. */
#pragma once

#include "tool/learn/lesson.h"

#define WHOLE_HOME "your whole home, which it listed"

struct need {
	const char *path; /* Clean. It crosses no link, but may be one. */
	bool is_directory;
	bool is_run;
	bool is_removed; /* The host has it, and the command deleted, renamed or replaced it. */
};

typedef LIST(struct need) need_list;

struct needs {
	need_list reads, writes; /* Sorted by path. The second has those that are provided, too. */
	text_list
		folders; /* Those like ~/Music that it went through. READS lacks what they hold. */
	bool reads_here, writes_here; /* In the working directory. */
	bool changes_git;	      /* Its configuration or its hooks. */
	const char *checkout;	      /* The top, if the command has used it from further down. */
};

/* Adds to the lesson's omissions what no profile should have. */
struct needs needs_find(struct lesson *lesson, const struct plan *plan);
/* What was made or replaced may be a link, and is then meant itself. */
const char *needs_written_path(struct arena *arena, const struct path_use *use);
/* The share in which writes to PATH would succeed, or NULL. */
const struct mount_op *needs_writable_share(struct arena *arena, const struct plan *plan,
					    const char *path);

/*
 * sweeps.c: takes out of READS what the command came upon by going through a mixed directory.
 * OPENED has the mixed directories that it listed, and what it opened directly in them. Returns
 * those like ~/Music, which may be shared whole.
 */
text_list sweeps_drop(struct lesson *lesson, text_list *opened, need_list *reads);
