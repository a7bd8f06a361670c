#include "feature/redact/permissions.h"

#include <string.h>

#include "base/text.h"
#include "feature/redact/secret.h"

/* NOLINTNEXTLINE(misc-no-recursion) */
static void collect_words(struct arena *arena, const struct node *node, text_list *words)
{
	if (node->key)
		LIST_ADD(arena, *words, node->key);
	if (node->text)
		LIST_ADD(arena, *words, node->text);
	LIST_EACH(child, node->children)
		collect_words(arena, *child, words);
}

/*
 * Agents save the commands that their user approves, passwords and all, and the loss of such a rule
 * costs a question. A rule that denies often names a secret, as "gh auth token:*" does, and must
 * hold. So it goes only if it has a token itself.
 */
static bool may_pass(struct arena *arena, const struct node *rule, const char *list,
		     struct permissions_tally *tally)
{
	text_list words = {0};

	collect_words(arena, rule, &words);

	const char *text = text_join(arena, &words, " ");
	const bool is_grant = text_after(list, "allow") || text_find(&words, "allow") ||
			      text_equal(list, "additionalDirectories");
	const bool is_limit =
		!is_grant || text_find(&words, "forbidden") || text_find(&words, "deny");
	const bool has_secret =
		is_limit ? redact_finds_token(text) || !text_equal(redact_urls(arena, text), text)
			 : redact_finds_secret(text);

	++*(!has_secret ? &tally->passed : is_limit ? &tally->lost_limits : &tally->lost_grants);
	return !has_secret;
}

/* A rule is an item of a list, or a key with its value. */
/* NOLINTNEXTLINE(misc-no-recursion) */
bool permissions_filter(struct arena *arena, const struct node *node, struct node *copy,
			struct permissions_tally *tally)
{
	*copy = *node;
	if (!node_has_children(node))
		return may_pass(arena, node, "", tally);
	memset(&copy->children, 0, sizeof(copy->children));
	LIST_EACH(child, node->children) {
		struct node passed = **child;

		if (node->kind == NODE_LIST ? may_pass(arena, *child, node->key, tally)
					    : permissions_filter(arena, *child, &passed, tally))
			node_add(arena, copy, passed);
	}
	return true;
}
