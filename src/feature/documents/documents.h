/*
 * A document is a regular file that an argument names. The plan has a bind for it, which can be
 * neither renamed nor replaced. Once that is mounted, a FUSE server takes its directory over.
 */
#pragma once

#include <limits.h>

#include "plan/plan.h"

enum document_message {
	DOCUMENT_ADD = 1, /* From the launcher. The data is a name. */
	DOCUMENT_SERVED,  /* The answer, also to the start. VALUE is 0 or an errno. */
	DOCUMENT_UNSAVED, /* The data is the name of a draft that stays. VALUE is an errno. */
};

struct document_order {
	const struct plan *plan;
	const struct mount_op *share; /* One of the documents'. */
	text_list names;
	int namespace; /* The sandbox's mount namespace. */
};

/* Starts a server, which answers on *SOCKET once the sandbox has the documents from it. */
pid_t documents_start_server(const struct document_order *order, int *socket, struct error *err);

/* Adds the files that belong to those of the arguments, such as a film's subtitles. */
void probe_companions(struct facts *facts);

/* The paths in the TEXT of a playlist whose name ends in EXTENSION. None has been checked. */
text_list playlist_parse(struct arena *arena, const char *extension, const char *text);
