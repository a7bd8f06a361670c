#include "base/base64.h"

#include <stdint.h>
#include <string.h>

static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

const char *base64_encode(struct arena *arena, const void *bytes, size_t size)
{
	const uint8_t *plain = bytes;
	const size_t length = (size + 2) / 3 * 4;
	char *encoded = memset(arena_alloc(arena, length + 1), '=', length);

	for (size_t bit = 0; bit < size * 8; bit += 6) {
		const unsigned int next = bit / 8 + 1 < size ? plain[bit / 8 + 1] : 0;

		encoded[bit / 6] = digits[(plain[bit / 8] << 8 | next) >> (10 - bit % 8) & 63];
	}
	return encoded;
}

const char *base64_decode(struct arena *arena, const char *text, size_t length, size_t *size)
{
	char *plain = arena_alloc(arena, length / 4 * 3 + 3);
	uint8_t values[256] = {0}; /* Each digit's, plus one. */
	unsigned int bits = 0;
	unsigned int count = 0;
	bool is_padded = false;

	for (size_t i = 0; digits[i]; i++)
		values[(uint8_t)digits[i]] = (uint8_t)(i + 1);
	*size = 0;
	for (const char *end = text + length; text < end; text++) {
		const unsigned int value = values[(uint8_t)*text];

		if (value ? is_padded : !*text || !strchr("= \t\r\n", *text))
			return NULL;
		is_padded |= *text == '=';
		if (!value)
			continue;
		bits = bits << 6 | (value - 1);
		count += 6;
		if (count >= 8) {
			count -= 8;
			plain[(*size)++] = (char)(bits >> count);
		}
	}
	return count < 6 ? plain : NULL;
}
