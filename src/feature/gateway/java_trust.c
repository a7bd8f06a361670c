#include "feature/gateway/java_trust.h"

#include <stdint.h>
#include <string.h>

#include "base/base64.h"
#include "feature/gateway/gateway.h"

/* A store is this, the number of its entries, those entries, and a checksum. */
static const char magic[] = {'\xfe', '\xed', '\xfe', '\xed', 0, 0, 0, 2};

enum {
	HEAD_SIZE = sizeof(magic) + 4,
	CHECKSUM_SIZE = 20, /* It is made with a password, and checked only if one is given. */
	TRUSTED_CERTIFICATE = 2,
	ENTRY_OVERHEAD = 64, /* At most. */
};

bool java_trust_is_store(struct java_trust store)
{
	return store.size >= HEAD_SIZE + CHECKSUM_SIZE &&
	       memcmp(store.bytes, magic, sizeof(magic)) == 0;
}

static char *put_number(char *to, uint64_t number, size_t size)
{
	while (size-- > 0)
		*to++ = (char)(number >> (8 * size));
	return to;
}

static char *put_text(char *to, const char *text)
{
	return mempcpy(put_number(to, strlen(text), 2), text, strlen(text));
}

static char *put_entry(char *to, const char *alias, const char *base64)
{
	AUTO_ARENA struct arena arena = {0};
	size_t size = 0;
	const char *bytes = base64_decode(&arena, base64, strspn(base64, BASE64_TEXT), &size);

	to = put_text(put_number(to, TRUSTED_CERTIFICATE, 4), alias);
	to = put_text(put_number(to, 0, 8), "X.509"); /* Its date, and its type. */
	return mempcpy(put_number(to, bytes ? size : 0, 4), bytes ? bytes : "", bytes ? size : 0);
}

struct java_trust java_trust_extend(struct arena *arena, struct java_trust store, const char *pem)
{
	text_list blocks = {0};
	uint32_t count = 0;

	for (const char *rest = pem; (rest = strstr(rest, PEM_BEGIN));) {
		rest += strlen(PEM_BEGIN);
		LIST_ADD(arena, blocks, rest);
	}

	char *bytes = arena_alloc(arena, HEAD_SIZE + store.size + strlen(pem) +
						 blocks.count * ENTRY_OVERHEAD + CHECKSUM_SIZE);
	char *end = bytes + HEAD_SIZE;

	if (java_trust_is_store(store)) {
		for (size_t i = sizeof(magic); i < HEAD_SIZE; i++)
			count = count << 8 | (unsigned char)store.bytes[i];
		end = mempcpy(end, store.bytes + HEAD_SIZE, store.size - HEAD_SIZE - CHECKSUM_SIZE);
	}
	LIST_EACH(block, blocks)
		end = put_entry(end, arena_format(arena, "fortify-%u", count++), *block);
	put_number(mempcpy(bytes, magic, sizeof(magic)), count, 4);
	return (struct java_trust){.bytes = bytes, .size = (size_t)(end - bytes) + CHECKSUM_SIZE};
}
