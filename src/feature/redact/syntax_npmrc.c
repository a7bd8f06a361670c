/* The INI of npm, which pnpm, Yarn 1 and Bun read too. A "#" or ";" starts a comment anywhere. */
#include <string.h>

#include "base/text.h"
#include "feature/redact/node.h"

/* A key or a value. Quotes count only if they are around all of it. */
static struct node read_text(struct arena *arena, const char *line, size_t size)
{
	const char *text = syntax_trim(arena, line, size);
	const size_t length = strlen(text);
	LIST(char) plain = {0};
	const char *end = text;

	if (length && syntax_string_length(text) == length)
		return (struct node){.text = syntax_unescape(arena, text + 1, length - 2),
				     .spelling = text};
	if (*text == '\'' && strchr(text + 1, '\'') == text + length - 1)
		return (struct node){.text = arena_copy(arena, text + 1, length - 2),
				     .spelling = text};
	for (; *end && !strchr("#;", *end); end++) {
		end += *end == '\\' && end[1] && strchr("#;\\", end[1]);
		LIST_ADD(arena, plain, *end);
	}

	const char *spelling = syntax_trim(arena, text, (size_t)(end - text));

	/* Without any comment after them, those quotes would count. */
	if (*end && *spelling && strchr("\"'", *spelling))
		spelling = arena_format(arena, "%s ;", spelling);
	return (struct node){.text = plain.count ? syntax_trim(arena, plain.items, plain.count)
						 : "",
			     .spelling = spelling};
}

static int read_npmrc(struct reader *reader, struct node *root)
{
	struct arena *arena = reader->arena;
	struct node *section = root;

	for (const char *whole; (whole = reader_line(reader));) {
		const char *line = syntax_trim(arena, whole, strlen(whole));
		const char *equals = strchrnul(line, '=');
		const char *closing = strchr(line, ']');

		if (*whole == '[' && closing && !closing[1]) {
			const char *key = read_text(arena, line + 1, strlen(line) - 2).text;

			section = node_add(arena, root,
					   (struct node){.kind = NODE_TABLE, .key = key});
			continue;
		}

		struct node entry = *equals ? read_text(arena, equals + 1, strlen(equals + 1))
					    : (struct node){.kind = NODE_NAME};

		entry.key = read_text(arena, line, (size_t)(equals - line)).text;
		/* What follows a comment in a key is that comment's too, to whoever wrote it. */
		if (strcspn(line, "#;") < (size_t)(equals - line) && !strpbrk(entry.key, "#;"))
			entry = (struct node){.kind = NODE_NAME, .key = entry.key};
		if (*entry.key)
			node_add(arena, section, entry);
	}
	return 0;
}

static void write_text(FILE *out, const char *text)
{
	AUTO_ARENA struct arena arena = {0};

	if (strpbrk(text, "#;\\\"'\r\n") || *text == '[' ||
	    !text_equal(text, syntax_trim(&arena, text, strlen(text))))
		syntax_write_string(out, text);
	else
		fputs(text, out);
}

static void write_entries(FILE *out, const struct node *section)
{
	LIST_EACH(child, section->children) {
		const struct node *entry = *child;

		if (entry->kind == NODE_TABLE)
			continue;
		write_text(out, entry->key);
		if (entry->kind == NODE_VALUE)
			fprintf(out, "=%s", entry->spelling ? entry->spelling : "");
		if (entry->kind == NODE_VALUE && !entry->spelling)
			write_text(out, entry->text);
		fputc('\n', out);
	}
}

static void write_npmrc(FILE *out, const struct node *root)
{
	write_entries(out, root);
	LIST_EACH(section, root->children) {
		if ((*section)->kind != NODE_TABLE)
			continue;
		fputc('[', out);
		write_text(out, (*section)->key);
		fputs("]\n", out);
		write_entries(out, *section);
	}
}

const struct syntax syntax_npmrc = {.read = read_npmrc, .write = write_npmrc};
