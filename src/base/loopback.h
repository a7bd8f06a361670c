/*
 * A loopback of one's own, in a network namespace that others use too. Each socket is bound to the
 * device "lo", which only CAP_NET_RAW can undo. Its TCP segments are signed with a key (RFC 2385),
 * and the kernel drops a segment unless both ends have the same key or neither has one. So sockets
 * with one key reach each other and nothing else, while their holder is refused TCP_MD5SIG. One
 * that accept() returns has the key only for its peer, so the holder must not be able to connect it
 * anew.
 */
#pragma once

#include <stdint.h>

struct loopback_key {
	uint8_t bytes[16];
};

/* TYPE is as for socket(). UDP has no signatures, so such a socket neither sends nor receives, and
 * serves only for asking about interfaces. Returns -1 with errno set. */
int loopback_socket(const struct loopback_key *key, int family, int type);
