#include "ops/xauth.h"

#include <X11/Xauth.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

const char *xauth_find_cookie(struct arena *arena, int display, size_t *size)
{
	const char *number = arena_format(arena, "%d", display);
	char host[HOST_NAME_MAX + 1] = "";

	gethostname(host, sizeof(host));

	Xauth *entry = XauGetAuthByAddr(FamilyLocal, strlen(host), host, strlen(number), number,
					strlen(XAUTH_SCHEME), XAUTH_SCHEME);
	const char *cookie =
		entry && entry->data ? arena_copy(arena, entry->data, entry->data_length) : NULL;

	*size = cookie ? entry->data_length : 0;
	XauDisposeAuth(entry);
	return cookie;
}
