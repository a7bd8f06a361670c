/* Git's settings: a table for each section, whose key is "section" or "section.subsection". */
#include <string.h>

#include "base/text.h"
#include "feature/git/git.h"
#include "feature/redact/node.h"

static int read_git(struct reader *reader, struct node *root)
{
	struct arena *arena = reader->arena;
	const char *mistake = NULL;
	const gitconfig_list entries = gitconfig_check(arena, reader->bytes, &mistake);
	struct node *section = NULL;

	if (mistake) {
		reader->at = mistake;
		return reader_fail(reader, "expected KEY = VALUE");
	}

	LIST_EACH(entry, entries) {
		const char *dot = strrchr(entry->key, '.');
		const char *key = arena_copy(arena, entry->key, (size_t)(dot - entry->key));

		if (entry->is_older_reading)
			continue;
		if (!section || !text_equal(section->key, key))
			section = node_add(arena, root,
					   (struct node){.kind = NODE_TABLE, .key = key});
		node_add(arena, section,
			 (struct node){.kind = entry->spelling ? NODE_VALUE : NODE_NAME,
				       .key = dot + 1,
				       .text = entry->value,
				       .spelling = entry->spelling});
	}
	return 0;
}

static void write_string(FILE *out, const char *text)
{
	fputc('"', out);
	for (; *text; text++)
		fprintf(out, strchr("\"\\\n", *text) ? "\\%c" : "%c", *text == '\n' ? 'n' : *text);
	fputc('"', out);
}

static void write_header(FILE *out, const char *key)
{
	const char *dot = strchrnul(key, '.');

	fprintf(out, "[%.*s%s", (int)(dot - key), key, *dot ? " " : "");
	if (*dot)
		write_string(out, dot + 1);
	fputs("]\n", out);
}

static void write_git(FILE *out, const struct node *root)
{
	LIST_EACH(section, root->children) {
		if (*(*section)->key)
			write_header(out, (*section)->key);
		LIST_EACH(child, (*section)->children) {
			const struct node *entry = *child;

			fprintf(out, "\t%s%s", entry->key, entry->kind == NODE_VALUE ? " = " : "");
			if (entry->spelling)
				fputs(entry->spelling, out);
			else if (entry->kind == NODE_VALUE)
				write_string(out, entry->text);
			fputc('\n', out);
		}
	}
}

const struct syntax syntax_git = {.read = read_git, .write = write_git};
