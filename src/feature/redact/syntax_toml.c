/* TOML 1.1. Debian has no C library for it. Numbers and dates are left for the tool to check. */
#include <string.h>

#include "base/text.h"
#include "feature/redact/node.h"

#define BLANKS " \t"
#define BARE_KEY TEXT_LETTERS TEXT_DIGITS "_-"
#define LITERAL TEXT_LETTERS TEXT_DIGITS "_+-.:"

enum {
	MOST_KEYS = 10000
};

/* A table, and how deep it lies. */
struct place {
	struct node *node;
	int depth;
};

static bool take(struct reader *reader, const char *text)
{
	const char *rest = text_after(reader->at + strspn(reader->at, BLANKS), text);

	reader->at = rest ? rest : reader->at;
	return rest;
}

static void skip_lines(struct reader *reader)
{
	while (*(reader->at += strspn(reader->at, BLANKS "\r\n")) == '#')
		reader->at += strcspn(reader->at, "\n");
}

static int read_string(struct reader *reader, const char **text)
{
	const char quote = *reader->at;
	const size_t marks = reader->at[1] == quote && reader->at[2] == quote ? 3 : 1;
	const char *start = reader->at + marks;
	const char *end = start;

	for (; strncmp(end, reader->at, marks) != 0; end++) {
		if (!*end || (*end == '\n' && marks == 1))
			return reader_fail(reader, "a string is not closed");
		end += *end == '\\' && quote == '"' && end[1];
	}
	/* Up to two quotes may stand before the closing three. */
	for (int extra = 0; marks == 3 && extra < 2 && end[3] == quote; extra++)
		end++;
	if (marks == 3 && (*start == '\n' || text_after(start, "\r\n")))
		start = strchr(start, '\n') + 1;
	*text = quote == '"' ? syntax_unescape(reader->arena, start, (size_t)(end - start))
			     : arena_copy(reader->arena, start, (size_t)(end - start));
	reader->at = end + marks;
	return 0;
}

static int read_name(struct reader *reader, const char **name)
{
	const size_t length = strspn(reader->at += strspn(reader->at, BLANKS), BARE_KEY);

	if (*reader->at == '"' || *reader->at == '\'')
		return read_string(reader, name);
	*name = arena_copy(reader->arena, reader->at, length);
	reader->at += length;
	return length ? 0 : reader_fail(reader, "expected a key");
}

/* Goes from PLACE to its child, which is made if it is new. */
static int step(struct reader *reader, struct place *place, const char *key, enum node_kind kind)
{
	struct node *child = key ? node_find(place->node, key) : NULL;

	if (++place->depth >= NODE_MOST_DEPTH)
		return reader_fail(reader, "nested more than 64 deep");
	if (key && place->node->children.count >= MOST_KEYS)
		return reader_fail(reader, "a table has more than 10000 keys");
	place->node = child ? child
			    : node_add(reader->arena, place->node,
				       (struct node){.kind = kind, .key = key});
	return child && (kind == NODE_VALUE || child->kind != kind)
		       ? reader_fail(reader, "a key is set twice")
		       : 0;
}

/* On the way to a key, a list of tables stands for its last one. */
static int read_key(struct reader *reader, struct place *place, enum node_kind kind)
{
	for (const char *name = NULL;;) {
		TRY(read_name(reader, &name));
		if (!take(reader, "."))
			return step(reader, place, name, kind);

		const struct node *list = node_find(place->node, name);
		struct node *last = list && list->kind == NODE_LIST && list->children.count
					    ? list->children.items[list->children.count - 1]
					    : NULL;

		if (last && last->kind == NODE_TABLE)
			*place = (struct place){.node = last, .depth = place->depth + 2};
		else
			TRY(step(reader, place, name, NODE_TABLE));
	}
}

static int read_literal(struct reader *reader, const char **text)
{
	const char *start = reader->at;
	const char *end = start + strspn(start, LITERAL);

	/* A date may have its time after a space. */
	if (end - start == 10 && start[4] == '-' && *end == ' ' && strspn(end + 1, TEXT_DIGITS))
		end += 1 + strspn(end + 1, LITERAL);
	*text = arena_copy(reader->arena, start, (size_t)(end - start));
	reader->at = end;
	return strspn(*text, TEXT_DIGITS "+-") || text_equal(*text, "true") ||
			       text_equal(*text, "false") || text_equal(*text, "inf") ||
			       text_equal(*text, "nan")
		       ? 0
		       : reader_fail(reader, "expected a value; a string needs quotes");
}

/* Reads KEY = VALUE into a table, or a value into a list. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static int read_entry(struct reader *reader, struct place place)
{
	if (place.node->kind == NODE_LIST) {
		TRY(step(reader, &place, NULL, NODE_VALUE));
	} else {
		TRY(read_key(reader, &place, NODE_VALUE));
		if (!take(reader, "="))
			return reader_fail(reader, "expected = after a key");
	}

	struct node *node = place.node;
	const char *start = reader->at += strspn(reader->at, BLANKS);

	if (*start != '[' && *start != '{') {
		TRY(*start == '"' || *start == '\'' ? read_string(reader, &node->text)
						    : read_literal(reader, &node->text));
		node->spelling = arena_copy(reader->arena, start, (size_t)(reader->at - start));
		return 0;
	}

	const char *closing = *reader->at++ == '[' ? "]" : "}";

	node->kind = *start == '[' ? NODE_LIST : NODE_TABLE;
	for (skip_lines(reader); !take(reader, closing); skip_lines(reader)) {
		TRY(read_entry(reader, place));
		skip_lines(reader);
		if (!take(reader, ",") && *reader->at != *closing)
			return reader_fail(reader, "expected a comma or a closing bracket");
	}
	return 0;
}

static int read_header(struct reader *reader, struct place *place)
{
	const bool is_list = take(reader, "[");

	TRY(read_key(reader, place, is_list ? NODE_LIST : NODE_TABLE));
	if (is_list)
		TRY(step(reader, place, NULL, NODE_TABLE));
	return take(reader, is_list ? "]]" : "]") ? 0 : reader_fail(reader, "expected ]");
}

static int read_toml(struct reader *reader, struct node *root)
{
	struct place table = {.node = root};

	for (skip_lines(reader); *reader->at; skip_lines(reader)) {
		if (take(reader, "[")) {
			table = (struct place){.node = root};
			TRY(read_header(reader, &table));
		} else {
			TRY(read_entry(reader, table));
		}
		if (!strchr("#\r\n", reader->at[strspn(reader->at, BLANKS)]))
			return reader_fail(reader, "expected the end of the line");
	}
	return 0;
}

static void write_key(FILE *out, const char *key)
{
	if (*key && !key[strspn(key, BARE_KEY)])
		fputs(key, out);
	else
		syntax_write_string(out, key);
}

static void write_assignment(FILE *out, const char *key)
{
	write_key(out, key);
	fputs(" = ", out);
}

static void write_entry(FILE *out, const struct node *node)
{
	syntax_write_inline(out, node, write_assignment);
	fputc('\n', out);
}

/* The order of keys matters to mise. So only the tables that come last get headers. */
static size_t count_inline(const struct node *table)
{
	size_t count = table->children.count;

	while (count > 0 && table->children.items[count - 1]->kind == NODE_TABLE)
		count--;
	return count;
}

static void write_toml(FILE *out, const struct node *root)
{
	const size_t count = count_inline(root);

	for (size_t i = 0; i < root->children.count; i++) {
		const struct node *node = root->children.items[i];

		if (i < count) {
			write_entry(out, node);
			continue;
		}
		fputc('[', out);
		write_key(out, node->key);
		fputs("]\n", out);
		LIST_EACH(child, node->children)
			write_entry(out, *child);
	}
}

const struct syntax syntax_toml = {.read = read_toml, .write = write_toml};
