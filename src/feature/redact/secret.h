/* Tells credentials from other text, in names, addresses and command lines. */
#pragma once

#include <stdbool.h>

#include "base/arena.h"

/* What stands in for a secret where something must, as in the path of a URL. */
#define REDACTED "redacted"

/* Whether NAME is one for a secret: "_authToken" and "DB_PW" are, "token-file" and "author" not. */
bool redact_names_secret(const char *name);

/* The last word of NAME, in lower case: "url" of "repoUrl" and of "REPO_URL". */
const char *redact_last_word(struct arena *arena, const char *name);

/* Whether TEXT holds what no person would type: a known kind of token, or random characters. */
bool redact_finds_token(const char *text);

/* Whether TEXT is only words and short numbers, as "eu-west-1" is and "hunter2" is not. */
bool redact_is_plain(const char *text);

/* Whether TEXT starts with a variable or a substitution, such as $TOKEN, and so with no secret. */
bool redact_is_reference(const char *text);

/* In redact_url.c. Each URL loses its user, its password, and any token in its path or query. */
const char *redact_urls(struct arena *arena, const char *text);
/* The length of the URL that TEXT starts with, or 0. */
size_t redact_url_length(const char *text);

/* Whether a command line seems to hold a token or a password. */
bool redact_finds_secret(const char *text);
