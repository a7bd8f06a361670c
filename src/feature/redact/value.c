#include "feature/redact/value.h"

#include <string.h>

#include "base/pattern.h"
#include "base/text.h"
#include "feature/redact/secret.h"

#define SPACES " \t\r\n"
#define NAME_CHARACTERS TEXT_LETTERS TEXT_DIGITS "_"

/* The name in the ${NAME}, Maven's ${env.NAME} or Bun's $NAME that TEXT starts with, or NULL. */
static const char *read_variable(struct arena *arena, const char *text, const char **end)
{
	const bool is_braced = text_after(text, "${");
	const char *name = text_after(text, "${env.");

	name = name ? name : text_after(text, is_braced ? "${" : "$");
	if (!name)
		return NULL;

	const size_t length = strspn(name, NAME_CHARACTERS);

	*end = is_braced ? text_after(name + length, "}") : name + length;
	return length && *end ? arena_copy(arena, name, length) : NULL;
}

static bool is_given(const struct variables *variables, const char *name)
{
	return pattern_matches_any(variables->given.items, variables->given.count, name, 0);
}

bool value_is_given_variable(const struct variables *variables, const char *text)
{
	AUTO_ARENA struct arena arena = {0};
	const char *end = NULL;
	const char *name = read_variable(&arena, text, &end);

	return name && !*end && is_given(variables, name);
}

/* NULL to leave the variable as it is. */
static const char *replacement(const struct variables *variables, const char *name)
{
	if (text_equal(name, "HOME") || is_given(variables, name))
		return NULL;
	for (char *const *entry = variables->callers; entry && *entry; entry++) {
		const char *rest = text_after(*entry, name);

		if (rest && *rest == '=')
			return redact_names_secret(name) ? REDACTED : rest + 1;
	}
	return NULL;
}

const char *value_expand(struct arena *arena, const struct variables *variables, const char *text)
{
	text_list pieces = {0};
	const char *done = text;

	for (const char *sign = text; (sign = strstr(sign, "${")); sign++) {
		const char *end = NULL;
		const char *name =
			sign == text || sign[-1] != '\\' ? read_variable(arena, sign, &end) : NULL;
		const char *value = name ? replacement(variables, name) : NULL;

		if (!value)
			continue;
		LIST_ADD(arena, pieces, arena_copy(arena, done, (size_t)(sign - done)));
		LIST_ADD(arena, pieces, text_printable(arena, value));
		done = end;
	}
	LIST_ADD(arena, pieces, done);
	return text_join(arena, &pieces, "");
}

/* Quotes keep a word together. */
static size_t word_length(const char *text)
{
	const char *end = text;

	for (; *end && !strchr(SPACES, *end); end++) {
		const char *closing = strchr("\"'", *end) ? strchr(end + 1, *end) : NULL;

		end = closing ? closing : end;
	}
	return (size_t)(end - text);
}

/* A command would do something else without one of its words. Maven's may start with a property. */
static bool is_list_of_flags(const char *text)
{
	return *text == '-' || text_after(text, "${") || text_after(text, "@{");
}

/* Nothing in it could be a shell's syntax, or take in the next word. */
static bool is_lone_flag(const char *word)
{
	const char *value = strchr(word, '=');

	if (*word != '-' || !value || !value[1] || strpbrk(word, ";&|()`\\"))
		return false;

	const char *quote = strpbrk(word, "\"'");

	return !quote || (strchr(quote + 1, *quote) && !strchr(quote + 1, *quote)[1]);
}

const char *value_without_secrets(struct arena *arena, const char *text)
{
	text_list kept = {0};

	text = redact_urls(arena, text);
	if (!redact_finds_secret(text))
		return text;
	if (!is_list_of_flags(text + strspn(text, SPACES)))
		return NULL;
	for (size_t length = 0; *text; text += length) {
		const size_t gap = strspn(text, SPACES);

		length = gap + word_length(text + gap);

		const char *piece = arena_copy(arena, text, length);

		if (!is_lone_flag(piece + gap) || !redact_finds_secret(piece))
			LIST_ADD(arena, kept, kept.count ? piece : piece + gap);
	}
	text = text_join(arena, &kept, "");
	return *text && !redact_finds_secret(text) ? text : NULL;
}

static bool is_harmless_word(const char *word)
{
	if (strstr(word, "://") || redact_is_reference(word) || strchr("/~", *word) ||
	    text_after(word, "./") || text_after(word, "../") || text_after(word, "{{") ||
	    text_after(word, "@{"))
		return true;
	return (*word == '-' && strspn(word + 1, TEXT_LETTERS "-")) || redact_is_plain(word);
}

/* In a sentence or a command, any sign is ordinary. In a single word, these mark a password. */
bool value_is_harmless(struct arena *arena, const char *text)
{
	const text_list words = text_split(arena, text, SPACES);

	LIST_EACH(word, words)
		if (!is_harmless_word(*word) ||
		    (words.count == 1 && strspn(*word, TEXT_LETTERS TEXT_DIGITS) &&
		     !strstr(*word, "://") && strpbrk(*word, "!#$%&?")))
			return false;
	return true;
}
