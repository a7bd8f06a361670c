/* YAML, by libyaml. An alias becomes a copy, so that each use of a value is judged by its own key.
 */
#include <errno.h>
#include <string.h>
#include <yaml.h>

#include "base/text.h"
#include "feature/redact/node.h"

#define AUTO_EVENT __attribute__((cleanup(yaml_event_delete)))

enum {
	MOST_ANCHORS = 1000,
	MOST_COPIED = 16 << 20, /* Bytes. */
};

struct anchor {
	const char *name;
	const struct node *node;
};

struct loader {
	struct reader *reader;
	yaml_parser_t parser;
	LIST(struct anchor) anchors;
	size_t copied;
};

static int fail(struct loader *loader, yaml_mark_t mark, const char *problem)
{
	return error_set(loader->reader->err, EINVAL, "line %zu: %s", mark.line + 1, problem);
}

static int next_event(struct loader *loader, yaml_event_t *event)
{
	yaml_parser_t *parser = &loader->parser;

	return yaml_parser_parse(parser, event)
		       ? 0
		       : fail(loader, parser->problem_mark,
			      parser->problem ? parser->problem : "too large");
}

static const char *copy_text(struct loader *loader, const yaml_char_t *text)
{
	return text ? arena_text(loader->reader->arena, (const char *)text) : NULL;
}

/* Copies share their parts, but each is written out. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static bool may_copy(struct loader *loader, const struct node *node, int depth)
{
	loader->copied += sizeof(*node) + (node->key ? strlen(node->key) : 0) +
			  (node->text ? strlen(node->text) : 0) +
			  (node->tag ? strlen(node->tag) : 0);
	if (loader->copied > MOST_COPIED || depth >= NODE_MOST_DEPTH)
		return false;
	LIST_EACH(child, node->children)
		if (!may_copy(loader, *child, depth + 1))
			return false;
	return true;
}

static int read_alias(struct loader *loader, const yaml_event_t *event, struct node *node,
		      int depth)
{
	for (size_t i = loader->anchors.count; i-- > 0;) {
		const struct anchor *anchor = &loader->anchors.items[i];

		if (!text_equal(anchor->name, (const char *)event->data.alias.anchor))
			continue;
		*node = *anchor->node;
		return may_copy(loader, node, depth)
			       ? 0
			       : fail(loader, event->start_mark, "its aliases make it too large");
	}
	return fail(loader, event->start_mark, "an alias has no anchor before it");
}

/* Gives NODE the kind, text and tag of what EVENT starts, and returns its anchor or NULL. */
static const char *start_node(struct loader *loader, const yaml_event_t *event, struct node *node)
{
	if (event->type == YAML_SCALAR_EVENT) {
		node->text = copy_text(loader, event->data.scalar.value);
		node->tag = copy_text(loader, event->data.scalar.tag);
		node->is_quoted = event->data.scalar.style != YAML_PLAIN_SCALAR_STYLE;
		return copy_text(loader, event->data.scalar.anchor);
	}

	const bool is_list = event->type == YAML_SEQUENCE_START_EVENT;

	node->kind = is_list ? NODE_LIST : NODE_TABLE;
	node->tag = copy_text(loader, is_list ? event->data.sequence_start.tag
					      : event->data.mapping_start.tag);
	return copy_text(loader, is_list ? event->data.sequence_start.anchor
					 : event->data.mapping_start.anchor);
}

/* Returns 1, or 0 where the list or the table around it ends instead. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static int read_node(struct loader *loader, struct node *node, int depth)
{
	struct arena *arena = loader->reader->arena;
	AUTO_EVENT yaml_event_t event = {0};

	TRY(next_event(loader, &event));
	if (event.type == YAML_SEQUENCE_END_EVENT || event.type == YAML_MAPPING_END_EVENT)
		return 0;
	if (depth >= NODE_MOST_DEPTH)
		return fail(loader, event.start_mark, "nested more than 64 deep");
	if (event.type == YAML_ALIAS_EVENT)
		return read_alias(loader, &event, node, depth) < 0 ? -EINVAL : 1;

	const char *anchor = start_node(loader, &event, node);

	for (int found = node_has_children(node); found;) {
		struct node key = {0};
		struct node child = {0};

		if (node->kind == NODE_TABLE)
			TRY(found = read_node(loader, &key, depth + 1));
		if (node_has_children(&key))
			return fail(loader, event.start_mark, "a key is not a string");
		if (found)
			TRY(found = read_node(loader, &child, depth + 1));
		child.key = key.text;
		if (found)
			node_add(arena, node, child);
	}
	if (anchor && loader->anchors.count == MOST_ANCHORS)
		return fail(loader, event.start_mark, "more than 1000 anchors");
	if (anchor)
		LIST_ADD(arena, loader->anchors,
			 (struct anchor){.name = anchor,
					 .node = (void *)arena_copy(arena, node, sizeof(*node))});
	return 1;
}

static int read_stream(struct loader *loader, struct node *root)
{
	for (bool has_document = false;;) {
		AUTO_EVENT yaml_event_t event = {0};
		struct node top = {0};

		TRY(next_event(loader, &event));
		if (event.type == YAML_STREAM_END_EVENT)
			return 0;
		if (event.type != YAML_DOCUMENT_START_EVENT)
			continue;
		TRY(read_node(loader, &top, 0));
		if (top.kind == NODE_VALUE && top.text && !*top.text)
			continue;
		if (top.kind != NODE_TABLE || has_document)
			return fail(loader, event.end_mark, "expected one table of settings");
		*root = top;
		has_document = true;
	}
}

static int read_yaml(struct reader *reader, struct node *root)
{
	struct loader loader = {.reader = reader};

	if (!yaml_parser_initialize(&loader.parser))
		return error_set(reader->err, ENOMEM, "out of memory");
	yaml_parser_set_input_string(&loader.parser, (const yaml_char_t *)reader->bytes,
				     reader->size);

	const int result = read_stream(&loader, root);

	yaml_parser_delete(&loader.parser);
	return result;
}

/* The emitter adds quotes where the text needs them. One that has failed takes no more. */
static void emit(yaml_emitter_t *emitter, yaml_event_t *event, bool is_made)
{
	if (is_made && !emitter->error)
		yaml_emitter_emit(emitter, event);
	else if (is_made)
		yaml_event_delete(event);
}

static void write_scalar(yaml_emitter_t *emitter, const struct node *node)
{
	yaml_event_t event;

	emit(emitter, &event,
	     yaml_scalar_event_initialize(&event, NULL, (yaml_char_t *)node->tag,
					  (yaml_char_t *)node->text, -1, !node->tag, !node->tag,
					  node->is_quoted ? YAML_DOUBLE_QUOTED_SCALAR_STYLE
							  : YAML_PLAIN_SCALAR_STYLE));
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static void write_node(yaml_emitter_t *emitter, const struct node *node)
{
	const bool is_list = node->kind == NODE_LIST;
	yaml_char_t *tag = (yaml_char_t *)node->tag;
	yaml_event_t event;

	if (node->key)
		write_scalar(emitter, &(struct node){.text = node->key});
	if (node->kind == NODE_VALUE) {
		write_scalar(emitter, node);
		return;
	}
	emit(emitter, &event,
	     is_list ? yaml_sequence_start_event_initialize(&event, NULL, tag, !tag,
							    YAML_BLOCK_SEQUENCE_STYLE)
		     : yaml_mapping_start_event_initialize(&event, NULL, tag, !tag,
							   YAML_BLOCK_MAPPING_STYLE));
	LIST_EACH(child, node->children)
		write_node(emitter, *child);
	emit(emitter, &event,
	     is_list ? yaml_sequence_end_event_initialize(&event)
		     : yaml_mapping_end_event_initialize(&event));
}

static void write_yaml(FILE *out, const struct node *root)
{
	yaml_emitter_t emitter;
	yaml_event_t event;

	if (!yaml_emitter_initialize(&emitter))
		return;
	yaml_emitter_set_output_file(&emitter, out);
	yaml_emitter_set_unicode(&emitter, true);
	yaml_emitter_set_width(&emitter, -1);
	emit(&emitter, &event, yaml_stream_start_event_initialize(&event, YAML_UTF8_ENCODING));
	emit(&emitter, &event,
	     yaml_document_start_event_initialize(&event, NULL, NULL, NULL, true));
	write_node(&emitter, root);
	emit(&emitter, &event, yaml_document_end_event_initialize(&event, true));
	emit(&emitter, &event, yaml_stream_end_event_initialize(&event));
	yaml_emitter_delete(&emitter);
}

const struct syntax syntax_yaml = {.read = read_yaml, .write = write_yaml, .takes_utf16 = true};
