/* Java's file of trusted certificates, in the format JKS. Java reads no PEM bundle. */
#pragma once

#include <stdbool.h>

#include "base/arena.h"

struct java_trust {
	const char *bytes;
	size_t size;
};

bool java_trust_is_store(struct java_trust store);

/* The certificates of STORE, if that is one, and those of PEM. Java reads it without a password. */
struct java_trust java_trust_extend(struct arena *arena, struct java_trust store, const char *pem);
