/* A URL keeps its host and the rest of its path, so that a request still goes to the same server.
 */
#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

#include "base/text.h"
#include "feature/redact/secret.h"

#define SPACES " \t\r\n"
#define SCHEME_CHARACTERS TEXT_LETTERS TEXT_DIGITS "+.-"
#define URL_ENDS "\"'<>`,|"

struct output {
	struct arena *arena;
	LIST(char) bytes;
};

static void put(struct output *output, const char *text, size_t length)
{
	for (size_t i = 0; i < length; i++)
		LIST_ADD(output->arena, output->bytes, text[i]);
}

/* With its "://". */
static size_t scheme_length(const char *text)
{
	const size_t length = strspn(text, SCHEME_CHARACTERS);

	return length && text_after(text + length, "://") ? length + 3 : 0;
}

/* What follows a scheme, up to a space or the next URL of a list. */
static size_t word_length(const char *text)
{
	size_t length = 0;

	while (text[length] && !strchr(SPACES, text[length]) &&
	       !(strchr(URL_ENDS "=", text[length]) && scheme_length(text + length + 1)))
		length++;
	return length;
}

/*
 * The length of the "USER:PASSWORD@" that WORD starts with, or 0. People forget to escape a slash
 * in a password; then what follows the colon is no port.
 */
static size_t login_length(const char *word)
{
	const size_t authority = strcspn(word, "/");
	const char *colon = memchr(word, ':', authority);
	const char *at = memrchr(word, '@', authority);

	if (!at && colon && *word != '[' &&
	    !strchr("/" URL_ENDS, colon[1 + strspn(colon + 1, TEXT_DIGITS)])) {
		at = strchr(colon, '@');
		at = at && at[-1] != '/' ? at : NULL;
	}
	return at ? (size_t)(at + 1 - word) : 0;
}

size_t redact_url_length(const char *text)
{
	const size_t scheme = scheme_length(text);
	AUTO_ARENA struct arena arena = {0};

	if (!scheme)
		return 0;

	const char *word = arena_copy(&arena, text + scheme, word_length(text + scheme));
	const size_t login = login_length(word);

	return scheme + login + strcspn(word + login, URL_ENDS);
}

static bool holds_uuid(const char *text)
{
	static const char shape[] = "00000000-0000-0000-0000-000000000000";

	for (; *text; text++) {
		size_t i = 0;

		while (shape[i] == '-' ? text[i] == '-'
				       : shape[i] && isxdigit((unsigned char)text[i]))
			i++;
		if (!shape[i])
			return true;
	}
	return false;
}

/* Azure names its feeds by UUIDs. Other registries use them as tokens. */
static void put_path(struct output *output, const char *host, const char *path)
{
	const bool is_azure =
		fnmatch("?(*.)@(dev.azure|visualstudio).com", host, FNM_EXTMATCH) == 0;

	for (size_t length = 0; *path; path += length) {
		put(output, path++, 1);
		length = strcspn(path, "/");

		const char *part = arena_copy(output->arena, path, length);

		if (redact_finds_token(part) || (!is_azure && holds_uuid(part)))
			part = REDACTED;
		put(output, part, strlen(part));
	}
}

static bool is_secret_parameter(struct arena *arena, const char *parameter)
{
	const char *name = arena_copy(arena, parameter, strcspn(parameter, "="));
	const char *value = parameter + strlen(name);

	if (fnmatch("@(sha+([0-9])|md5|rev|ref|commit)", name, FNM_EXTMATCH) == 0 ||
	    (*value && redact_is_reference(value + 1)))
		return false;
	return redact_finds_token(parameter) || holds_uuid(parameter) ||
	       (*value && (redact_names_secret(name) ||
			   fnmatch("@(sig|*signature)", name, FNM_EXTMATCH | FNM_CASEFOLD) == 0));
}

/* The query, the fragment, and the ";name=value" of JDBC. */
static void put_parameters(struct output *output, const char *rest)
{
	bool lost_question_mark = false;

	while (*rest) {
		const char *sign = lost_question_mark && *rest == '&' ? "?" : rest;
		const char *parameter =
			arena_copy(output->arena, rest + 1, strcspn(rest + 1, "?&#;"));
		const bool is_secret = is_secret_parameter(output->arena, parameter);

		lost_question_mark = is_secret && *sign == '?';
		if (!is_secret) {
			put(output, sign, 1);
			put(output, parameter, strlen(parameter));
		}
		rest += 1 + strlen(parameter);
	}
}

/* Over HTTP a token often stands in the user's place. For ssh or a database, that is a name. */
static void put_url(struct output *output, const char *url)
{
	struct arena *arena = output->arena;
	const char *scheme = arena_copy(arena, url, scheme_length(url));
	const char *login =
		arena_copy(arena, url + strlen(scheme), login_length(url + strlen(scheme)));
	const char *rest = url + strlen(scheme) + strlen(login);
	const char *host = arena_copy(arena, rest, strcspn(rest, "/?#;"));
	const char *path =
		arena_copy(arena, rest + strlen(host), strcspn(rest + strlen(host), "?#;"));

	put(output, scheme, strlen(scheme));
	if (!strchr(login, ':') && !strcasestr(scheme, "http") &&
	    (strcasestr(scheme, "ssh") || redact_is_plain(login)))
		put(output, login, strlen(login));
	put(output, host, strlen(host));
	put_path(output, host, path);
	put_parameters(output, rest + strlen(host) + strlen(path));
}

/* A proxy is often written without a scheme. "npm:name@1.2" and "mailto:me@a.test" are no proxies.
 */
static size_t bare_login_length(struct arena *arena, const char *text)
{
	const char *word = arena_copy(arena, text, strcspn(text, SPACES "\"'=/"));
	const char *at = strrchr(word, '@');

	if (!at || !memchr(word, ':', (size_t)(at - word)) || !at[1] ||
	    fnmatch("@(npm|jsr|cargo|pipx|gem|mailto):*", word, FNM_EXTMATCH) == 0)
		return 0;
	return (size_t)(at + 1 - word);
}

const char *redact_urls(struct arena *arena, const char *text)
{
	AUTO_ARENA struct arena scratch = {0};
	struct output output = {.arena = &scratch};

	if (!strstr(text, "://") && !(strchr(text, ':') && strchr(text, '@')))
		return text;
	for (const char *rest = text; *rest;) {
		if (rest == text || strchr(SPACES "\"'=", rest[-1]))
			rest += bare_login_length(&scratch, rest);

		const size_t url = redact_url_length(rest);
		const size_t word = strspn(rest, SCHEME_CHARACTERS);
		const size_t length = url ? url : word ? word : 1;

		if (url)
			put_url(&output, arena_copy(&scratch, rest, url));
		else
			put(&output, rest, length);
		rest += length;
	}
	return arena_text(arena, output.bytes.count ? output.bytes.items : "");
}
