/* Codex's rules, as a list of statements. Only strings, comments and brackets are told apart. */
#include <string.h>

#include "feature/redact/node.h"

/* Adds each string in the statement to it, so that they can be judged without their quotes. */
static int read_string(struct reader *reader, struct node *statement)
{
	const char quote = *reader->at;
	const size_t marks = reader->at[1] == quote && reader->at[2] == quote ? 3 : 1;
	const char *start = reader->at + marks;
	const char *end = start;

	for (; strncmp(end, reader->at, marks) != 0; end++) {
		if (!*end || (*end == '\n' && marks == 1))
			return reader_fail(reader, "a string is not closed");
		end += *end == '\\' && end[1];
	}
	node_add(reader->arena, statement,
		 (struct node){
			 .text = syntax_unescape(reader->arena, start, (size_t)(end - start))});
	reader->at = end + marks;
	return 0;
}

static int read_statement(struct reader *reader, struct node *statement)
{
	const char *start = reader->at;
	LIST(const char *) comments = {0};
	int depth = 0;

	while (*reader->at && (*reader->at != '\n' || depth > 0)) {
		if (*reader->at == '"' || *reader->at == '\'') {
			TRY(read_string(reader, statement));
		} else if (*reader->at == '#') {
			LIST_ADD(reader->arena, comments, reader->at);
			reader->at += strcspn(reader->at, "\n");
		} else {
			depth += !!strchr("([{", *reader->at) - !!strchr(")]}", *reader->at);
			reader->at++;
		}
	}

	char *text = arena_copy(reader->arena, start, (size_t)(reader->at - start));

	LIST_EACH(comment, comments)
		memset(text + (*comment - start), ' ', strcspn(*comment, "\n"));
	statement->spelling = text;
	return depth ? reader_fail(reader, "brackets do not match") : 0;
}

static int read_starlark(struct reader *reader, struct node *root)
{
	struct arena *arena = reader->arena;
	struct node *all = node_add(arena, root, (struct node){.kind = NODE_LIST, .key = "rule"});

	while (*(reader->at += strspn(reader->at, "\r\n"))) {
		struct node statement = {.kind = NODE_LIST};

		TRY(read_statement(reader, &statement));
		if (*syntax_trim(arena, statement.spelling, strlen(statement.spelling)))
			node_add(arena, all, statement);
	}
	return 0;
}

static void write_starlark(FILE *out, const struct node *root)
{
	LIST_EACH(all, root->children)
		LIST_EACH(statement, (*all)->children)
			fprintf(out, "%s\n", (*statement)->spelling);
}

const struct syntax syntax_starlark = {.read = read_starlark, .write = write_starlark};
