#include "feature/redact/filter.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "feature/redact/permissions.h"
#include "feature/redact/secret.h"
#include "feature/redact/value.h"

enum {
	LONGEST_PATH = 4096,
	SHORTEST_BASE64 = 10,
};

struct pattern_rule {
	const char *pattern;
	enum trust trust;
};

struct filter {
	struct arena *arena;
	const struct format *format;
	const struct variables *variables;
	LIST(struct pattern_rule) rules;
	text_list ca_paths;
	struct permissions_tally tally;
	bool has_changed;
};

/* Where a node lies. One without a key has its parent's. */
struct position {
	const char *path;
	const char *key;
};

static enum trust listed_trust(const struct filter *filter, const char *path)
{
	LIST_EACH(rule, filter->rules)
		if ((*rule->pattern == '*' || strncasecmp(rule->pattern, path, 1) == 0) &&
		    fnmatch(rule->pattern, path, FNM_CASEFOLD) == 0)
			return rule->trust;
	return TRUST_NONE;
}

/* In any file, a key that ends in one of these words says what its value is. */
static bool names_text(struct arena *arena, const char *key)
{
	static const char *const endings[] = {
		"url",	 "uri",	    "registry", "server",  "index",   "proxy", "mirror", "host",
		"hosts", "mail",    "name",	"user",	   "version", "dir",   "folder", "path",
		"home",	 "file",    "prefix",	"region",  "profile", "args",  "line",	 "opts",
		"flags", "options", "editor",	"browser", "pager",   "shell"};
	const char *word = redact_last_word(arena, key);
	const size_t length = strlen(word);

	for (size_t i = 0; i < COUNT_OF(endings); i++)
		if (length >= strlen(endings[i]) &&
		    text_equal(word + length - strlen(endings[i]), endings[i]))
			return true;
	return false;
}

/* A scope, such as @acme-auth, or an address says nothing of a value. */
static const char *telling_part(const char *key)
{
	return strrchr(key, ':') ? strrchr(key, ':') + 1 : *key == '@' ? "" : key;
}

static bool is_boolean(const char *text)
{
	return text_equal(text, "true") || text_equal(text, "false");
}

/* What may pass of a value, or NULL. */
static const char *pass_value(struct filter *filter, const char *text, struct position position)
{
	struct arena *arena = filter->arena;

	if (!*text || is_boolean(text))
		return text;

	enum trust trust = listed_trust(filter, position.path);
	const char *key = telling_part(position.key);

	if (trust == TRUST_BLANK)
		return value_is_given_variable(filter->variables, text) ? text : "";
	if (trust == TRUST_PUBLIC)
		return strstr(text, "PRIVATE KEY") ? NULL : redact_urls(arena, text);
	if (trust == TRUST_NONE && names_text(arena, key))
		trust = TRUST_TEXT;
	if (trust != TRUST_LABEL && (redact_names_secret(key) ||
				     (trust == TRUST_NONE && redact_names_secret(position.path))))
		return value_is_given_variable(filter->variables, text) ? text : NULL;
	if (filter->format->expands_variables)
		text = value_expand(arena, filter->variables, text);
	text = value_without_secrets(arena, text);
	if (text && trust == TRUST_CA_PATH)
		LIST_ADD(arena, filter->ca_paths, text);
	return text && (trust != TRUST_NONE || value_is_harmless(arena, text)) ? text : NULL;
}

/* A password that was pasted on a line of its own reads as a key; in base64, with "=" after it. */
static bool may_pass_key(struct filter *filter, const struct node *node, struct position position)
{
	const char *key = node->key ? telling_part(node->key) : "";
	const bool is_alone = node->kind == NODE_NAME || (strlen(key) >= SHORTEST_BASE64 &&
							  !node->text[strspn(node->text, "=")]);
	const bool is_suspect = redact_finds_token(key) ||
				(is_alone && (redact_names_secret(key) || !redact_is_plain(key)));

	return !is_suspect || listed_trust(filter, position.path) == TRUST_LABEL;
}

static bool filter_value(struct filter *filter, struct node *node, struct position position)
{
	if (!may_pass_key(filter, node, position))
		return false;
	if (node->kind == NODE_NAME)
		return true;

	const char *text = pass_value(filter, node->text, position);

	if (text && !text_equal(text, node->text)) {
		node->text = text;
		node->spelling = NULL;
		node->is_quoted = true;
		filter->has_changed = true;
	}
	return text;
}

/* The text of a value, or of an XML element that has nothing else. */
static const char *text_of(const struct node *node)
{
	if (node && node->kind == NODE_TABLE && node->children.count == 1 &&
	    !node->children.items[0]->key)
		node = node->children.items[0];
	return node && node->kind == NODE_VALUE ? node->text : NULL;
}

/* <property name="password" value="x"/>, <entry key="token">x</entry>, or mise's redact = true. */
static bool is_marked_secret(const struct node *table)
{
	const char *name = text_of(node_find(table, "name"));
	bool has_value = node_find(table, "value");

	LIST_EACH(child, table->children)
		has_value |= !(*child)->key;
	name = name ? name : text_of(node_find(table, "key"));
	return has_value && ((name && redact_names_secret(name)) ||
			     text_equal(text_of(node_find(table, "redact")), "true"));
}

static bool is_keyed_by_token(const struct filter *filter, const struct node *table,
			      struct position position)
{
	return table->key && !strchr(table->key, ':') && redact_finds_token(table->key) &&
	       listed_trust(filter, position.path) == TRUST_NONE;
}

/* Without it, what holds it would be invalid or mean something else. */
static bool is_essential(const struct node *node)
{
	return node->key ? text_equal(node->key, "value") || text_equal(node->key, "run")
			 : node->kind == NODE_VALUE;
}

/* ["--token", "x"] */
static bool list_holds_secret(struct arena *arena, const struct node *list)
{
	for (size_t i = 1; i < list->children.count; i++) {
		const char *flag = list->children.items[i - 1]->text;
		const char *word = list->children.items[i]->text;

		if (flag && word && *flag == '-' &&
		    redact_finds_secret(arena_format(arena, "%s %s", flag, word)))
			return true;
	}
	return false;
}

/* The "value" of an entry goes by the entry's name. */
static struct position position_of(struct arena *arena, const struct node *node,
				   struct position above)
{
	if (!node->key)
		return above;
	return (struct position){
		.path = *above.path ? arena_format(arena, "%s.%s", above.path, node->key)
				    : node->key,
		.key = text_equal(node->key, "value") && *above.key ? above.key : node->key};
}

static void drop_logins(struct filter *filter, struct node *table, struct position position)
{
	size_t kept = 0;

	LIST_EACH(child, table->children)
		if (listed_trust(filter, position_of(filter->arena, *child, position).path) !=
		    TRUST_LOGIN)
			table->children.items[kept++] = *child;
	table->children.count = kept;
}

/* Gives COPY what may pass of NODE, whose parts may be shared. Returns whether it should stay. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static bool filter_node(struct filter *filter, const struct node *node, struct position position,
			struct node *copy)
{
	struct arena *arena = filter->arena;
	const enum trust trust = listed_trust(filter, position.path);
	bool is_whole = true;

	*copy = *node;
	memset(&copy->children, 0, sizeof(copy->children));
	if (strlen(position.path) > LONGEST_PATH || trust == TRUST_SECRET)
		return false;
	if (trust == TRUST_RULES)
		return permissions_filter(arena, node, copy, &filter->tally);
	if (node->key && strchr(node->key, ':')) {
		copy->key = redact_urls(arena, node->key);
		filter->has_changed |= !text_equal(copy->key, node->key);
	}
	if (!node_has_children(node))
		return filter_value(filter, copy, position);
	if (node->kind == NODE_TABLE && *position.path &&
	    (is_marked_secret(node) || is_keyed_by_token(filter, node, position)))
		return false;
	LIST_EACH(child, node->children) {
		struct node passed;

		if (filter_node(filter, *child, position_of(arena, *child, position), &passed))
			node_add(arena, copy, passed);
		else
			is_whole &= !is_essential(*child);
	}
	if (copy->children.count < node->children.count) {
		drop_logins(filter, copy, position);
		filter->has_changed = true;
	}
	if (node->kind == NODE_LIST && list_holds_secret(arena, copy))
		return false;
	return is_whole && (copy->children.count > 0 || node->children.count == 0);
}

static int read_tree(struct arena *arena, const struct settings_file *file,
		     const struct syntax *syntax, struct node *root, struct error *err)
{
	const char *start = text_after_mark(file->bytes);
	struct reader reader = {.arena = arena,
				.bytes = start,
				.size = file->size - (size_t)(start - file->bytes),
				.at = start,
				.err = err};

	*root = (struct node){.kind = NODE_TABLE};
	if (!syntax->takes_utf16 && strlen(file->bytes) != file->size)
		return error_set(err, EILSEQ, "it has NUL bytes, as UTF-16 does; save it as UTF-8");
	return syntax->read(&reader, root);
}

int filter_settings(struct arena *arena, const struct settings_file *file,
		    const struct variables *variables, struct settings_copy *copy,
		    struct error *err)
{
	AUTO_ARENA struct arena scratch = {0};
	struct filter filter = {.arena = &scratch, .format = file->format, .variables = variables};
	const struct syntax *syntax = file->format->syntax;
	struct node root;
	struct node passed;
	struct error second;

	if (read_tree(&scratch, file, syntax, &root, err) < 0) {
		syntax = syntax->second_try;
		if (!syntax || read_tree(&scratch, file, syntax, &root, &second) < 0)
			return -err->code;
	}
	for (const struct rule *rule = file->format->rules; rule->patterns; rule++) {
		const text_list patterns = text_split(&scratch, rule->patterns, " ");

		LIST_EACH(pattern, patterns)
			LIST_ADD(&scratch, filter.rules,
				 (struct pattern_rule){.pattern = *pattern, .trust = rule->trust});
	}
	filter_node(&filter, &root, (struct position){.path = "", .key = root.key ? root.key : ""},
		    &passed);

	char *text = NULL;
	size_t size = 0;
	FILE *out = open_memstream(&text, &size);

	if (!out)
		return error_errno(err, "cannot copy it");
	syntax->write(out, &passed);

	const int result = fclose(out) == 0 ? 0 : error_errno(err, "cannot copy it");

	*copy = (struct settings_copy){.text = result == 0 ? arena_copy(arena, text, size) : NULL,
				       .lacks_secrets = filter.has_changed ||
							filter.tally.lost_grants ||
							filter.tally.lost_limits,
				       .has_rules = filter.tally.passed,
				       .lacks_limits = filter.tally.lost_limits};
	LIST_EACH(path, filter.ca_paths)
		LIST_ADD(arena, copy->ca_paths, arena_text(arena, *path));
	free(text);
	return result;
}
