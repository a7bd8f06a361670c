/* What `go env -w` writes. Go passes over each line that is not NAME=VALUE. */
#include <string.h>

#include "feature/redact/node.h"

static int read_go(struct reader *reader, struct node *root)
{
	struct arena *arena = reader->arena;

	for (const char *line; (line = reader_line(reader));) {
		const char *equals = line + strcspn(line, "= \t");

		if (*line >= 'A' && *line <= 'Z' && *equals == '=')
			node_add(arena, root,
				 (struct node){
					 .key = arena_copy(arena, line, (size_t)(equals - line)),
					 .text = syntax_cut_comment(arena, equals + 1)});
	}
	return 0;
}

static void write_go(FILE *out, const struct node *root)
{
	LIST_EACH(entry, root->children)
		fprintf(out, "%s=%s\n", (*entry)->key, (*entry)->text);
}

const struct syntax syntax_go = {.read = read_go, .write = write_go};
