/* JSON, with comments and trailing commas. */
#include "base/json.h"
#include "feature/redact/node.h"

/* NOLINTNEXTLINE(misc-no-recursion) */
static void convert(struct arena *arena, const cJSON *value, struct node *node)
{
	if (cJSON_IsString(value)) {
		node->text = arena_text(arena, value->valuestring);
	} else if (!cJSON_IsObject(value) && !cJSON_IsArray(value)) {
		node->text = node->spelling = json_compact(arena, value);
	} else {
		node->kind = cJSON_IsArray(value) ? NODE_LIST : NODE_TABLE;
		for (const cJSON *child = value->child; child; child = child->next) {
			const char *key = child->string ? arena_text(arena, child->string) : NULL;

			convert(arena, child, node_add(arena, node, (struct node){.key = key}));
		}
	}
}

/* The parser's own error could quote a key. */
static int read_json(struct reader *reader, struct node *root)
{
	AUTO_JSON cJSON *object = NULL;
	struct error detail;

	if (!*syntax_trim(reader->arena, reader->bytes, reader->size))
		return 0;
	if (json_parse(reader->bytes, reader->size, &object, &detail) < 0)
		return error_set(reader->err, detail.code,
				 "it is not a valid JSON object, or has a key twice");
	convert(reader->arena, object, root);
	return 0;
}

static void write_key(FILE *out, const char *key)
{
	syntax_write_string(out, key);
	fputs(": ", out);
}

static void write_json(FILE *out, const struct node *root)
{
	syntax_write_inline(out, root, write_key);
	fputc('\n', out);
}

const struct syntax syntax_json = {.read = read_json, .write = write_json};
