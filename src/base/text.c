#include "base/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/random.h>

#include "base/sort.h"

bool text_equal(const char *left, const char *right)
{
	return left && right && *left == *right && strcmp(left, right) == 0;
}

const char *text_after(const char *text, const char *prefix)
{
	size_t length = strlen(prefix);

	return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

const char *text_after_mark(const char *text)
{
	const char *rest = text_after(text, "\xef\xbb\xbf");

	return rest ? rest : text;
}

const char *text_trim(struct arena *arena, const char *text, size_t length, const char *blanks)
{
	while (length > 0 && strchr(blanks, text[length - 1]))
		length--;

	const char *copy = arena_copy(arena, text, length);

	return copy + strspn(copy, blanks);
}

bool text_to_number(const char *text, int64_t maximum, int64_t *number)
{
	int64_t value = 0;

	if (!*text)
		return false;
	for (; *text; text++) {
		int digit = *text - '0';

		if (digit < 0 || digit > 9 || digit > maximum || value > (maximum - digit) / 10)
			return false;
		value = value * 10 + digit;
	}
	*number = value;
	return true;
}

text_list text_split(struct arena *arena, const char *text, const char *separators)
{
	text_list pieces = {0};

	while (text && *(text += strspn(text, separators))) {
		size_t length = strcspn(text, separators);

		LIST_ADD(arena, pieces, arena_copy(arena, text, length));
		text += length;
	}
	return pieces;
}

text_list text_split_nuls(struct arena *arena, const char *bytes, size_t size)
{
	text_list words = {0};

	for (const char *word = bytes; word < bytes + size; word += strlen(word) + 1)
		LIST_ADD(arena, words, word);
	return words;
}

const char *text_join(struct arena *arena, const text_list *pieces, const char *separator)
{
	size_t size = 1;

	LIST_EACH(piece, *pieces)
		size += strlen(*piece) + strlen(separator);

	char *joined = arena_alloc(arena, size);
	char *end = joined;

	LIST_EACH(piece, *pieces)
		end = stpcpy(stpcpy(end, piece == pieces->items ? "" : separator), *piece);
	return joined;
}

const char **text_find(const text_list *texts, const char *text)
{
	LIST_EACH(candidate, *texts)
		if (text_equal(*candidate, text))
			return candidate;
	return NULL;
}

static int compare_texts(const void *left, const void *right)
{
	return strcmp(*(const char *const *)left, *(const char *const *)right);
}

void text_add_new(struct arena *arena, text_list *texts, const char *text)
{
	if (!text_find(texts, text))
		LIST_ADD(arena, *texts, text);
}

void text_sort(text_list *texts)
{
	LIST_SORT(*texts, compare_texts);
}

bool text_search(const text_list *sorted, const char *text)
{
	return sorted->count &&
	       bsearch(&text, sorted->items, sorted->count, sizeof(text), compare_texts);
}

/* The length of the character at TEXT, or 0 if it is not UTF-8. mbrtowc() would need a locale. */
static size_t decode(const char *text, uint32_t *character)
{
	static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
	const unsigned char *bytes = (const unsigned char *)text;
	size_t length = (size_t)__builtin_clz(~((uint32_t)bytes[0] << 24));

	*character = bytes[0] & (0x7fU >> length);
	if (length == 0)
		return 1;
	if (length == 1 || length > 4)
		return 0;
	for (size_t i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		*character = *character << 6 | (bytes[i] & 0x3f);
	}
	if (*character < smallest[length] || *character > 0x10ffff ||
	    (*character >= 0xd800 && *character <= 0xdfff))
		return 0;
	return length;
}

static bool moves_the_cursor(uint32_t character)
{
	return character < 0x20 || (character >= 0x7f && character <= 0x9f) || character == 0x61c ||
	       character == 0x200e || character == 0x200f ||
	       (character >= 0x2028 && character <= 0x202e) ||
	       (character >= 0x2066 && character <= 0x2069);
}

/* Escapes what is not printable, and puts a backslash before each byte in ALSO. */
static const char *escape(struct arena *arena, const char *text, const char *also)
{
	char *escaped = arena_alloc(arena, 4 * strlen(text) + 1);
	char *end = escaped;

	while (*text) {
		uint32_t character = 0;
		size_t length = decode(text, &character);

		if (length > 0 && !moves_the_cursor(character)) {
			if (strchr(also, *text))
				*end++ = '\\';
			end = mempcpy(end, text, length);
			text += length;
		} else if (*text == '\n') {
			end = stpcpy(end, "\\n");
			text++;
		} else {
			end += snprintf(end, sizeof("\\x00"), "\\x%02x", (unsigned char)*text++);
		}
	}
	return escaped;
}

const char *text_printable(struct arena *arena, const char *text)
{
	return escape(arena, text, "");
}

size_t text_utf8_length(const char *text)
{
	const char *end = text;
	uint32_t character = 0;

	for (size_t length;
	     *end && (length = (unsigned char)*end < 0x80 ? 1 : decode(end, &character));)
		end += length;
	return (size_t)(end - text);
}

const char *text_as_utf8(struct arena *arena, const char *text)
{
	char *valid = arena_alloc(arena, 3 * strlen(text) + 1);
	char *end = valid;

	while (*text) {
		uint32_t character = 0;
		size_t length = decode(text, &character);

		end = length ? mempcpy(end, text, length) : stpcpy(end, "\xef\xbf\xbd");
		text += length ? length : 1;
	}
	return valid;
}

const char *text_printable_json(struct arena *arena, const char *json)
{
	char *escaped = arena_alloc(arena, 6 * strlen(json) + 1);
	char *end = escaped;

	while (*json) {
		uint32_t character = 0;
		size_t length = decode(json, &character);

		/* The lower controls are escaped already, or lie between the strings. */
		if (length > 0 && character >= 0x7f && moves_the_cursor(character))
			end += snprintf(end, sizeof("\\u0000"), "\\u%04x", (uint16_t)character);
		else
			end = mempcpy(end, json, MAX(length, 1));
		json += MAX(length, 1);
	}
	return escaped;
}

const char *text_quote(struct arena *arena, const char *text)
{
	static const char plain[] = TEXT_LETTERS TEXT_DIGITS "%+,-./:=@_~";

	if (*text && !text[strspn(text, plain)])
		return text;
	if (!strchr(text, '\'') && text_equal(text_printable(arena, text), text))
		return arena_format(arena, "'%s'", text);
	return arena_format(arena, "$'%s'", escape(arena, text, "\\'"));
}

enum {
	LONGEST_NAME = 48
};

/* Insertions, deletions, replacements and swaps of neighbours each count as one. */
static size_t edit_distance(const char *left, size_t rows, const char *right, size_t columns)
{
	size_t cost[LONGEST_NAME + 1][LONGEST_NAME + 1];

	for (size_t i = 0; i <= rows; i++) {
		for (size_t j = 0; j <= columns; j++) {
			if (i == 0 || j == 0) {
				cost[i][j] = i + j;
				continue;
			}
			size_t best = MIN(MIN(cost[i - 1][j], cost[i][j - 1]) + 1,
					  cost[i - 1][j - 1] + (left[i - 1] != right[j - 1]));

			if (i > 1 && j > 1 && left[i - 1] == right[j - 2] &&
			    left[i - 2] == right[j - 1])
				best = MIN(best, cost[i - 2][j - 2] + 1);
			cost[i][j] = best;
		}
	}
	return cost[rows][columns];
}

const char *text_escape(struct arena *arena, const char *text, const char *special,
			const char *prefix)
{
	char *escaped = arena_alloc(arena, strlen(text) * (strlen(prefix) + 1) + 1);

	for (char *end = escaped; *text; text++) {
		if (strchr(special, *text))
			end = stpcpy(end, prefix);
		*end++ = *text;
	}
	return escaped;
}

const char *text_quote_all(struct arena *arena, const text_list *words)
{
	text_list quoted = {0};

	LIST_EACH(word, *words)
		LIST_ADD(arena, quoted, text_quote(arena, *word));
	return text_join(arena, &quoted, " ");
}

void text_guess_consider(struct text_guess *guess, const char *name)
{
	size_t typed_length = strlen(guess->typed);
	size_t name_length = strlen(name);

	if (typed_length == 0 || typed_length > LONGEST_NAME || name_length > LONGEST_NAME)
		return;

	size_t distance = edit_distance(guess->typed, typed_length, name, name_length);
	bool shares_start = text_after(name, guess->typed) || text_after(guess->typed, name);

	if (shares_start)
		distance = MIN(distance, 2);
	else if (distance > 1 + typed_length / 4)
		return;
	if (!guess->nearest || distance < guess->distance) {
		guess->nearest = name;
		guess->distance = distance;
	}
}

const char *text_percent_decode(struct arena *arena, const char *value)
{
	char *plain = arena_text(arena, value);
	char *end = plain;

	for (; *value; value++) {
		*end++ = *value;
		if (*value == '%' && isxdigit(value[1]) && isxdigit(value[2])) {
			end[-1] = (char)strtol((char[]){value[1], value[2], '\0'}, NULL, 16);
			value += 2;
		}
	}
	*end = '\0';
	return plain;
}

int text_draw_id(struct arena *arena, const char **id, struct error *err)
{
	uint64_t bits = 0;

	if (getrandom(&bits, sizeof(bits), GRND_INSECURE) < 0)
		return error_errno(err, "cannot draw a random ID");
	*id = arena_format(arena, "%012" PRIx64, bits >> 16);
	return 0;
}

uint64_t text_digest(const char *text)
{
	uint64_t hash = 0xcbf29ce484222325;

	for (; *text; text++)
		hash = (hash ^ (unsigned char)*text) * 0x100000001b3;
	return hash;
}

const char *text_of_error(struct arena *arena, const struct error *err)
{
	return arena_format(arena, "%s%s%s", err->text, *err->remedy ? "; " : "", err->remedy);
}
