/* INI as Python's configparser reads it: a value goes on in lines that are indented more. */
#include <string.h>

#include "base/text.h"
#include "feature/redact/node.h"

struct open_value {
	struct node *entry; /* Or NULL. */
	size_t indent;
	text_list lines;
};

static void close_value(struct arena *arena, struct open_value *value)
{
	while (value->lines.count > 1 && !*value->lines.items[value->lines.count - 1])
		value->lines.items[--value->lines.count] = NULL;
	if (value->entry)
		value->entry->text = text_join(arena, &value->lines, "\n");
	*value = (struct open_value){0};
}

/* Python takes a comment after a value for a part of it, but whoever wrote it did not. */
static int read_ini(struct reader *reader, struct node *root)
{
	struct arena *arena = reader->arena;
	struct node *section = node_add(arena, root, (struct node){.kind = NODE_TABLE, .key = ""});
	struct open_value value = {0};

	for (const char *whole; (whole = reader_line(reader));) {
		const size_t indent = strspn(whole, " \t");
		const char *line = syntax_cut_comment(arena, whole);
		const char *sign = strpbrk(line, "=:");

		if (!*line && whole[indent])
			continue;
		if (!*line || (value.entry && indent > value.indent)) {
			LIST_ADD(arena, value.lines, line);
			continue;
		}
		close_value(arena, &value);
		if (*line == '[' && strrchr(line, ']') > line + 1) {
			const char *key = arena_copy(arena, line + 1,
						     (size_t)(strrchr(line, ']') - line - 1));

			section = node_add(arena, root,
					   (struct node){.kind = NODE_TABLE, .key = key});
			continue;
		}
		if (!sign || sign == line)
			return reader_fail(reader, "expected [SECTION] or KEY = VALUE");
		value.indent = indent;
		value.entry = node_add(
			arena, section,
			(struct node){.key = syntax_trim(arena, line, (size_t)(sign - line))});
		LIST_ADD(arena, value.lines, syntax_trim(arena, sign + 1, strlen(sign + 1)));
	}
	close_value(arena, &value);
	return 0;
}

static void write_ini(FILE *out, const struct node *root)
{
	LIST_EACH(section, root->children) {
		if (*(*section)->key)
			fprintf(out, "[%s]\n", (*section)->key);
		LIST_EACH(entry, (*section)->children) {
			fprintf(out, "%s = ", (*entry)->key);
			for (const char *byte = (*entry)->text; *byte; byte++)
				fprintf(out, *byte == '\n' ? "%c\t" : "%c", *byte);
			fputc('\n', out);
		}
	}
}

const struct syntax syntax_ini = {.read = read_ini, .write = write_ini};
