/* Base64, as in RFC 4648. */
#pragma once

#include "base/text.h"

/* All that it may have. */
#define BASE64_TEXT TEXT_LETTERS TEXT_DIGITS "+/= \t\r\n"

const char *base64_encode(struct arena *arena, const void *bytes, size_t size);
/* Passes over white space. NULL if the LENGTH bytes of TEXT are no base64. */
const char *base64_decode(struct arena *arena, const char *text, size_t length, size_t *size);
