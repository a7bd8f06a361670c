/* XML, by Expat. An element is a table: of its attributes, its elements, and its text without a
 * key. */
#include <errno.h>
#include <expat.h>
#include <string.h>
#include <strings.h>

#include "feature/redact/node.h"

/* Expat 2.9 prefers a wider XML_GetCurrentLineNumber(), which earlier versions lack. */
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

struct loader {
	struct arena *arena;
	XML_Parser parser;
	struct node *open[NODE_MOST_DEPTH];
	size_t depth;
	LIST(char) text; /* Since the last tag. */
	const char *problem;
};

static void stop(struct loader *loader, const char *problem)
{
	loader->problem = problem;
	XML_StopParser(loader->parser, XML_FALSE);
}

static void end_text(struct loader *loader)
{
	const char *text = loader->text.count ? arena_copy(loader->arena, loader->text.items,
							   loader->text.count)
					      : "";

	if (text[strspn(text, " \t\r\n")])
		node_add(loader->arena, loader->open[loader->depth], (struct node){.text = text});
	loader->text.count = 0;
}

static void on_start(void *context, const char *name, const char **attributes)
{
	struct loader *loader = context;
	struct arena *arena = loader->arena;

	if (loader->depth + 1 == NODE_MOST_DEPTH) {
		stop(loader, "nested more than 64 deep");
		return;
	}
	end_text(loader);

	struct node *element =
		node_add(arena, loader->open[loader->depth],
			 (struct node){.kind = NODE_TABLE, .key = arena_text(arena, name)});

	for (; *attributes; attributes += 2)
		node_add(arena, element,
			 (struct node){.key = arena_text(arena, attributes[0]),
				       .text = arena_text(arena, attributes[1])});
	loader->open[++loader->depth] = element;
}

static void on_end(void *context, const char *name)
{
	struct loader *loader = context;

	end_text(loader);
	loader->depth--;
}

static void on_text(void *context, const char *text, int length)
{
	struct loader *loader = context;

	for (int i = 0; i < length; i++)
		LIST_ADD(loader->arena, loader->text, text[i]);
}

static void on_skipped_entity(void *context, const char *name, int is_parameter)
{
	stop(context, "an entity is defined in another file");
}

static int on_external_entity(XML_Parser parser, const char *context, const char *base,
			      const char *system_id, const char *public_id)
{
	return XML_STATUS_ERROR;
}

/* Windows' editors name their own encoding. All of its letters but a few are Latin-1's. */
static int on_encoding(void *context, const char *name, XML_Encoding *encoding)
{
	for (int byte = 0; byte < (int)COUNT_OF(encoding->map); byte++)
		encoding->map[byte] = byte;
	return strcasecmp(name, "windows-1252") == 0 || strcasecmp(name, "cp1252") == 0;
}

static int read_xml(struct reader *reader, struct node *root)
{
	XML_Parser parser = XML_ParserCreate(NULL);
	struct loader loader = {.arena = reader->arena, .parser = parser, .open = {root}};
	int result = 0;

	if (!parser)
		return error_set(reader->err, ENOMEM, "out of memory");
	XML_SetUserData(parser, &loader);
	XML_SetElementHandler(parser, on_start, on_end);
	XML_SetCharacterDataHandler(parser, on_text);
	XML_SetSkippedEntityHandler(parser, on_skipped_entity);
	XML_SetExternalEntityRefHandler(parser, on_external_entity);
	XML_SetUnknownEncodingHandler(parser, on_encoding, NULL);
	if (XML_Parse(parser, reader->bytes, (int)reader->size, XML_TRUE) != XML_STATUS_OK)
		result = error_set(reader->err, EINVAL, "line %lu: %s",
				   (unsigned long)XML_GetCurrentLineNumber(parser),
				   loader.problem ? loader.problem
						  : XML_ErrorString(XML_GetErrorCode(parser)));
	XML_ParserFree(parser);
	/* The document's element stays, whatever goes from it. */
	if (result == 0)
		*root = *root->children.items[0];
	return result;
}

static void write_text(FILE *out, const char *text, const char *special)
{
	for (; *text; text++) {
		if (*text == '&')
			fputs("&amp;", out);
		else
			fprintf(out, strchr(special, *text) ? "&#%d;" : "%c", *text);
	}
}

static bool is_attribute(const struct node *node)
{
	return node->kind == NODE_VALUE && node->key;
}

/* A DEPTH below 0 is for an element among text, to which a line break would add. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static void write_element(FILE *out, const struct node *element, int depth)
{
	bool has_elements = false;

	fprintf(out, "<%s", element->key);
	LIST_EACH(child, element->children) {
		has_elements |= (*child)->kind == NODE_TABLE;
		depth = (*child)->key ? depth : -1;
		if (!is_attribute(*child))
			continue;
		fprintf(out, " %s=\"", (*child)->key);
		write_text(out, (*child)->text, "<\"\t\r\n");
		fputc('"', out);
	}
	fputc('>', out);
	LIST_EACH(child, element->children) {
		if (!(*child)->key)
			write_text(out, (*child)->text, "<>\r");
		if ((*child)->kind != NODE_TABLE)
			continue;
		if (depth >= 0)
			fprintf(out, "\n%*s", 2 * (depth + 1), "");
		write_element(out, *child, depth < 0 ? -1 : depth + 1);
	}
	if (has_elements && depth >= 0)
		fprintf(out, "\n%*s", 2 * depth, "");
	fprintf(out, "</%s>", element->key);
}

static void write_xml(FILE *out, const struct node *root)
{
	write_element(out, root, 0);
	fputc('\n', out);
}

const struct syntax syntax_xml = {.read = read_xml, .write = write_xml, .takes_utf16 = true};
