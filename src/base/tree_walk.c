#include "base/tree_walk.h"

#include <errno.h>
#include <stddef.h>

FTS *tree_walk_open(const char *top, int options)
{
	return fts_open((char *[]){(char *)top, NULL}, FTS_PHYSICAL | options, NULL);
}

void tree_walk_close(FTS **walk)
{
	if (*walk)
		fts_close(*walk);
}

/* A directory that cannot be entered comes as an empty one, with only its fts_errno set. */
bool tree_walk_has_failed(const FTSENT *entry)
{
	errno = entry->fts_errno;
	return errno && errno != ENOENT;
}
