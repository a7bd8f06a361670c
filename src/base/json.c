#include "base/json.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define BLANKS " \t\r\n"

void json_free(cJSON **value)
{
	cJSON_Delete(*value);
}

static int refuse_at(const char *text, const char *place, const char *problem, struct error *err)
{
	size_t line = 1;
	size_t column = 1;

	for (; text < place; text++) {
		if (*text == '\n' || (*text == '\r' && text[1] != '\n')) {
			line++;
			column = 1;
		} else if ((*text & 0xc0) != 0x80) {
			column++;
		}
	}
	return error_set(err, EINVAL, "line %zu, column %zu: %s", line, column, problem);
}

/* These take *AT from the start of a thing to its last byte, or to the problem that they return. */
static const char *pass_string(char **at)
{
	for (char *next = *at + 1; *next && *next != '\n' && *next != '\r'; next++) {
		if (*next == '"' || text_after(next, "\\u0000")) {
			*at = next;
			return *next == '"' ? NULL : "a string holds a NUL";
		}
		if (*next == '\\' && next[1])
			next++;
	}
	return "this string does not end on its line";
}

static const char *blank_comment(char **at)
{
	char *start = *at;
	char *end = start[1] == '/' ? start + strcspn(start, "\r\n") : strstr(start + 2, "*/");

	if (!end)
		return "this comment does not end";
	if (start[1] == '*')
		end += 2;
	memset(start, ' ', (size_t)(end - start));
	*at = end - 1;
	return NULL;
}

/* Turns comments and trailing commas into spaces, so that every position stays as it was. */
static const char *make_plain(char **at, bool keeps_commas)
{
	char *comma = NULL;
	char last = '[';
	int depth = 0;

	for (; *(*at += strspn(*at, BLANKS)); ++*at) {
		char byte = **at;
		bool is_comment = byte == '/' && ((*at)[1] == '/' || (*at)[1] == '*');
		const char *problem = NULL;

		if (is_comment)
			problem = blank_comment(at);
		else if (byte == '"')
			problem = pass_string(at);
		else if ((byte == '[' || byte == '{') && ++depth > JSON_MAX_DEPTH)
			problem = "nested more than 64 levels deep";
		else if ((unsigned char)byte < ' ')
			problem = "a control character";
		if (problem)
			return problem;
		if (is_comment)
			continue;
		if (byte == ']' || byte == '}') {
			depth--;
			if (comma && !keeps_commas)
				*comma = ' ';
		}
		comma = byte == ',' && !strchr("[{,:", last) ? *at : NULL;
		last = byte;
	}
	return NULL;
}

const char *json_blank_comments(struct arena *arena, const char *text)
{
	char *plain = arena_text(arena, text);

	make_plain(&(char *){plain}, true);
	return plain;
}

/* NOLINTNEXTLINE(misc-no-recursion): at most JSON_MAX_DEPTH deep. */
static int refuse_duplicates(const cJSON *value, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	text_list keys = {0};

	for (const cJSON *child = value->child; child; child = child->next) {
		TRY(refuse_duplicates(child, err));
		if (child->string)
			LIST_ADD(&arena, keys, child->string);
	}
	text_sort(&keys);
	for (size_t i = 1; i < keys.count; i++)
		if (text_equal(keys.items[i - 1], keys.items[i])) {
			error_set(err, EINVAL, "the key \"%s\" is given twice", keys.items[i]);
			return error_remedy(err, "join the two into one");
		}
	return 0;
}

int json_parse(const char *text, size_t size, cJSON **object, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};

	if (text_after(text, "\xff\xfe") || text_after(text, "\xfe\xff")) {
		error_set(err, EILSEQ, "the file is in UTF-16");
		return error_remedy(err, "save it as UTF-8");
	}
	if (text_after(text, BYTE_ORDER_MARK)) {
		text += strlen(BYTE_ORDER_MARK);
		size -= strlen(BYTE_ORDER_MARK);
	}
	if (strlen(text) < size)
		return refuse_at(text, text + strlen(text), "a NUL byte", err);

	char *plain = arena_copy(&arena, text, size);
	char *at = plain;
	const char *problem = make_plain(&at, false);
	const char *end = plain;

	if (problem)
		return refuse_at(text, text + (at - plain), problem, err);
	if (!plain[strspn(plain, BLANKS)]) {
		error_set(err, EINVAL, "the file is empty");
		return error_remedy(err, "write at least {}");
	}
	*object = cJSON_ParseWithOpts(plain, &end, false);
	end += strspn(end, BLANKS);
	if (!*object)
		return refuse_at(text, text + (end - plain),
				 *end ? "not valid JSON" : "the file ends too early", err);
	if (*end)
		return refuse_at(text, text + (end - plain), "text after the end", err);
	if (!cJSON_IsObject(*object))
		return error_set(err, EINVAL, "the file must hold an object: {...}");
	return refuse_duplicates(*object, err);
}

/* TEXT is NULL, and errno set, if the file could not be read. */
static int parse_file(const char *text, size_t size, cJSON **object, struct error *err)
{
	if (!text && errno == EFBIG)
		return error_set(err, EFBIG, "the file is over %d MiB", JSON_MAX_SIZE >> 20);
	return text ? json_parse(text, size, object, err) : error_errno(err, "cannot read it");
}

int json_read_descriptor(int fd, cJSON **object, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	size_t size = 0;
	const char *text = fd_read_all(&arena, fd, JSON_MAX_SIZE, &size);

	return parse_file(text, size, object, err);
}

int json_read(const char *path, cJSON **object, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	const char *home = getenv("HOME");
	size_t size = 0;

	if (text_equal(path, "-"))
		return json_read_descriptor(STDIN_FILENO, object, err);

	const char *text = fd_read_file(&arena, path_absolute(&arena, path, ".", home ? home : "~"),
					JSON_MAX_SIZE, &size);

	return parse_file(text, size, object, err);
}

static const char *type_name(const cJSON *value)
{
	if (cJSON_IsString(value))
		return "a string";
	if (cJSON_IsNumber(value))
		return "a number";
	if (cJSON_IsBool(value))
		return cJSON_IsTrue(value) ? "true" : "false";
	if (cJSON_IsArray(value))
		return "a list";
	return cJSON_IsObject(value) ? "an object" : "null";
}

int json_refuse_type(const char *key, const cJSON *value, const char *wanted, struct error *err)
{
	return error_set(err, EINVAL, "\"%s\" must be %s; found %s", key, wanted, type_name(value));
}

int json_refuse_key(const char *key, const char *nearest, struct error *err)
{
	error_set(err, EINVAL, "unknown key \"%s\"", key);
	return nearest ? error_remedy(err, "did you mean \"%s\"?", nearest) : -EINVAL;
}

int json_check_keys(const cJSON *object, const char *known, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	text_list names = text_split(&arena, known, " ");

	for (const cJSON *child = object ? object->child : NULL; child; child = child->next) {
		struct text_guess guess = {.typed = child->string};

		if (text_find(&names, child->string))
			continue;
		LIST_EACH(name, names)
			text_guess_consider(&guess, *name);
		json_refuse_key(child->string, guess.nearest, err);
		return guess.nearest ? -EINVAL : error_remedy(err, "the keys are: %s", known);
	}
	return 0;
}

static int get(const cJSON *object, const char *key, cJSON_bool (*fits)(const cJSON *),
	       const char *wanted, const cJSON **value, struct error *err)
{
	const cJSON *found = cJSON_GetObjectItemCaseSensitive(object, key);

	if (!found || cJSON_IsNull(found))
		return 0;
	if (!fits(found))
		return json_refuse_type(key, found, wanted, err);
	*value = found;
	return 0;
}

int json_get_object(const cJSON *object, const char *key, const cJSON **value, struct error *err)
{
	return get(object, key, cJSON_IsObject, "an object", value, err);
}

int json_get_list(const cJSON *object, const char *key, const cJSON **value, struct error *err)
{
	return get(object, key, cJSON_IsArray, "a list", value, err);
}

int json_get_bool(const cJSON *object, const char *key, bool *value, struct error *err)
{
	const cJSON *found = NULL;

	TRY(get(object, key, cJSON_IsBool, "true or false", &found, err));
	if (found)
		*value = cJSON_IsTrue(found);
	return 0;
}

const char *json_peek_text(const cJSON *object, const char *key)
{
	return cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(object, key));
}

int64_t json_get_number(const cJSON *object, const char *key)
{
	const cJSON *value = cJSON_GetObjectItemCaseSensitive(object, key);

	return cJSON_IsNumber(value) && value->valuedouble > -0x1p53 && value->valuedouble < 0x1p53
		       ? (int64_t)value->valuedouble
		       : 0;
}

int json_get_text(struct arena *arena, const cJSON *object, const char *key, const char **text,
		  struct error *err)
{
	const cJSON *found = NULL;

	TRY(get(object, key, cJSON_IsString, "a string", &found, err));
	if (found)
		*text = arena_text(arena, found->valuestring);
	return 0;
}

int json_get_texts(struct arena *arena, const cJSON *object, const char *key, text_list *texts,
		   struct error *err)
{
	const cJSON *list = NULL;

	TRY(get(object, key, cJSON_IsArray, "a list of strings", &list, err));
	for (const cJSON *item = list ? list->child : NULL; item; item = item->next) {
		if (!cJSON_IsString(item))
			return json_refuse_type(key, item, "a list of strings", err);
		LIST_ADD(arena, *texts, arena_text(arena, item->valuestring));
	}
	return 0;
}
