/* A settings file as a tree of values, whatever its syntax. */
#pragma once

#include <stdio.h>

#include "base/arena.h"

enum {
	NODE_MOST_DEPTH = 64 /* Each reader keeps to it, which bounds every recursion here. */
};

enum node_kind {
	NODE_VALUE,
	NODE_NAME, /* A key that stands alone. */
	NODE_TABLE,
	NODE_LIST,
};

struct node {
	enum node_kind kind;
	const char *key; /* NULL for the root, an item of a list, and the text of an XML element. */
	const char *text;
	/*
	 * A value as its file spells it, without any comment; NULL once TEXT is changed. Versions
	 * of a tool, and tools that share a file, differ over escapes. This keeps it the same for
	 * each.
	 */
	const char *spelling;
	const char *tag; /* YAML's. */
	bool is_quoted;
	LIST(struct node *) children;
};

struct reader {
	struct arena *arena;
	const char *bytes;
	size_t size;
	const char *at; /* How far it has come. */
	struct error *err;
};

/* A reader drops comments. A writer gives what the tool reads as that same tree. */
struct syntax {
	int (*read)(struct reader *reader, struct node *root);
	void (*write)(FILE *out, const struct node *root);
	bool takes_utf16;
	const struct syntax *second_try; /* What the tool reads the file as, if this fails. */
};

extern const struct syntax syntax_git, syntax_npmrc, syntax_yarnrc, syntax_ini, syntax_go,
	syntax_properties, syntax_toml, syntax_yaml, syntax_xml, syntax_json, syntax_starlark;

struct node *node_add(struct arena *arena, struct node *parent, struct node node);
/* The first child with that key, or NULL. */
struct node *node_find(const struct node *parent, const char *key);
bool node_has_children(const struct node *node);

/* Fails, with the number of the line that the reader has come to. */
int reader_fail(struct reader *reader, const char *problem);
/* The next line without its end, which is any of LF, CRLF and CR. NULL after the last. */
const char *reader_line(struct reader *reader);

/* The LENGTH bytes of TEXT, without the white space around them. */
const char *syntax_trim(struct arena *arena, const char *text, size_t length);
/* LINE up to a "#" or ";" that follows a blank outside quotes, trimmed. */
const char *syntax_cut_comment(struct arena *arena, const char *line);
/* The length of the string in double quotes that TEXT starts with; 0 if its line ends first. */
size_t syntax_string_length(const char *text);
/* Undoes the escapes of JSON, TOML and Java, and joins the lines that end in a backslash. */
const char *syntax_unescape(struct arena *arena, const char *text, size_t length);
/* In double quotes, as JSON and TOML read it. */
void syntax_write_string(FILE *out, const char *text);

/* On one line, as JSON and TOML have lists and tables. WRITE_KEY also writes what follows a key. */
void syntax_write_inline(FILE *out, const struct node *node,
			 void (*write_key)(FILE *out, const char *key));
