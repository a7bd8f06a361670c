/* Java's properties. They are Latin-1, so bytes beyond ASCII pass as they are. */
#include <string.h>

#include "base/text.h"
#include "feature/redact/node.h"

#define BLANKS " \t\f"

static bool is_continued(const char *line)
{
	const size_t length = strlen(line);
	size_t backslashes = 0;

	while (backslashes < length && line[length - 1 - backslashes] == '\\')
		backslashes++;
	return backslashes % 2;
}

static const char *join_continued(struct reader *reader, const char *line)
{
	text_list pieces = {0};

	while (line) {
		const bool goes_on = is_continued(line);

		line += strspn(line, BLANKS);
		LIST_ADD(reader->arena, pieces,
			 arena_copy(reader->arena, line, strlen(line) - goes_on));
		line = goes_on ? reader_line(reader) : NULL;
	}
	return text_join(reader->arena, &pieces, "");
}

static int read_properties(struct reader *reader, struct node *root)
{
	struct arena *arena = reader->arena;

	for (const char *line; (line = reader_line(reader));) {
		size_t length = 0;

		if (strchr("#!", line[strspn(line, BLANKS)]))
			continue;
		line = join_continued(reader, line);
		while (line[length] && !strchr("=:" BLANKS, line[length]))
			length += line[length] == '\\' && line[length + 1] ? 2 : 1;

		const char *sign = line + length + strspn(line + length, BLANKS);
		const char *value =
			*sign == '=' || *sign == ':' ? sign + 1 + strspn(sign + 1, BLANKS) : sign;

		if (*line)
			node_add(arena, root,
				 (struct node){.kind = *sign ? NODE_VALUE : NODE_NAME,
					       .key = syntax_unescape(arena, line, length),
					       .text = syntax_unescape(arena, value, strlen(value)),
					       .spelling = value});
	}
	return 0;
}

static void write_text(FILE *out, const char *text, const char *special)
{
	for (const char *byte = text; *byte; byte++) {
		if ((unsigned char)*byte < ' ' || (*byte == ' ' && byte == text))
			fprintf(out, "\\u%04x", *byte);
		else
			fprintf(out, strchr(special, *byte) ? "\\%c" : "%c", *byte);
	}
}

static void write_properties(FILE *out, const struct node *root)
{
	LIST_EACH(child, root->children) {
		const struct node *entry = *child;

		write_text(out, entry->key, "\\=: #!");
		fprintf(out, "=%s", entry->spelling ? entry->spelling : "");
		if (!entry->spelling)
			write_text(out, entry->text, "\\");
		fputc('\n', out);
	}
}

const struct syntax syntax_properties = {.read = read_properties, .write = write_properties};
