/* Yarn 1's settings: "KEY VALUE" lines, and tables that are indented by two spaces. */
#include <string.h>

#include "base/text.h"
#include "feature/redact/node.h"

/* A string, a number or a bare word, which ends at a colon. Its text is NULL if none is there. */
static struct node read_word(struct arena *arena, const char **rest)
{
	const char *start = *rest;
	const size_t quoted = syntax_string_length(start);
	size_t length = quoted ? quoted : strspn(start, TEXT_DIGITS);

	if (!length && *start && strchr(TEXT_LETTERS "/.-", *start))
		length = strcspn(start, ": ,");
	if (!length)
		return (struct node){0};
	*rest += length + strspn(start + length, " ");

	const char *spelling = arena_copy(arena, start, length);

	return (struct node){.text = quoted ? syntax_unescape(arena, start + 1, length - 2)
					    : spelling,
			     .spelling = spelling};
}

static int read_yarnrc(struct reader *reader, struct node *root)
{
	struct node *tables[NODE_MOST_DEPTH] = {root};
	size_t depth = 0;

	for (const char *line; (line = reader_line(reader));) {
		const size_t indent = strspn(line, " ");
		const char *rest = line + indent;

		if (!*rest || *rest == '#')
			continue;
		if (indent % 2 || indent / 2 > depth)
			return reader_fail(reader, "wrong indentation");
		depth = indent / 2;
		while (*rest && *rest != '#') {
			const char *key = read_word(reader->arena, &rest).text;
			const bool has_colon = *rest == ':';

			rest += has_colon + strspn(rest + has_colon, " ");

			struct node entry = read_word(reader->arena, &rest);

			if (!key || (!entry.text && (!has_colon || depth + 1 == NODE_MOST_DEPTH)))
				return reader_fail(reader, "expected a key and its value");
			entry.key = key;
			entry.kind = entry.text ? NODE_VALUE : NODE_TABLE;

			struct node *added = node_add(reader->arena, tables[depth], entry);

			if (!entry.text)
				tables[++depth] = added;
		}
	}
	return 0;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static void write_table(FILE *out, const struct node *table, int indent)
{
	LIST_EACH(child, table->children) {
		const struct node *entry = *child;

		fprintf(out, "%*s", indent, "");
		syntax_write_string(out, entry->key);
		if (entry->kind == NODE_TABLE) {
			fputs(":\n", out);
			write_table(out, entry, indent + 2);
			continue;
		}
		fprintf(out, " %s", entry->spelling ? entry->spelling : "");
		if (!entry->spelling)
			syntax_write_string(out, entry->text);
		fputc('\n', out);
	}
}

static void write_yarnrc(FILE *out, const struct node *root)
{
	write_table(out, root, 0);
}

const struct syntax syntax_yarnrc = {
	.read = read_yarnrc, .write = write_yarnrc, .second_try = &syntax_yaml};
