/* The X server's cookies and its list of hosts. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "base/arena.h"

struct xcb_connection_t;

/* The caller's cookie for a display of this machine, from $XAUTHORITY or its default; or NULL. */
const char *x11_find_cookie(struct arena *arena, int display, size_t *size);

/* The connection is for x11_disconnect(), even after a failure. */
int x11_connect(const char *socket, int display, struct xcb_connection_t **connection,
		struct error *err);
void x11_disconnect(struct xcb_connection_t **connection);

/* The entry that xhost writes as SI:localuser:#UID. */
int x11_admits(struct xcb_connection_t *connection, uid_t uid, bool *admits, struct error *err);
int x11_admit(struct xcb_connection_t *connection, uid_t uid, bool admit, struct error *err);
