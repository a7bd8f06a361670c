#include "run/socket_hint.h"

#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "base/path.h"
#include "base/text.h"
#include "plan/tree.h"
#include "policy/remedy.h"
#include "probe/resolve.h"

enum {
	MOST_WORDS = 100
};

bool socket_hint_blame(const struct plan *plan, const char *path, struct refusal *refusal)
{
	AUTO_ARENA struct arena arena = {0};
	const mount_list *ops = &plan->spec.mounts;
	const char *inside = resolve_inside(&arena, plan, path);
	const struct mount_op *share = inside ? tree_holder(ops, inside) : NULL;

	if (!share || share->kind != MOUNT_BIND || share->bind.is_private ||
	    plan_reaches_socket(plan, inside))
		return false;

	const char *host = tree_host_path(&arena, ops, inside);
	struct stat status;

	if (lstat(host, &status) < 0 || !S_ISSOCK(status.st_mode))
		return false;
	*refusal = refusal_with(
		REFUSAL_FILE, inside, arena_format(&arena, "a socket beneath %s", share->origin),
		text_equal(host, inside)
			? remedy_adding(OPTION_RO, host)
			: remedy_advising(arena_format(&arena, "add --ro-at %s %s",
						       text_quote(&arena, host),
						       text_quote(&arena, inside))));
	return true;
}

/* A word may be "run/socket", "--socket=/path" or "unix:///path". */
static bool blame_words(struct arena *arena, const struct plan *plan, const text_list *texts,
			struct refusal *refusal)
{
	const text_list words = text_split(arena, text_join(arena, texts, " "), " =:,;'\"");

	for (size_t i = 0; i < words.count && i < MOST_WORDS; i++)
		if (strchr(words.items[i], '/') &&
		    socket_hint_blame(plan,
				      path_absolute(arena, words.items[i],
						    plan->spec.command.directory, plan->home),
				      refusal))
			return true;
	return false;
}

const char *socket_hint(struct arena *arena, const struct plan *plan, int wait_status)
{
	text_list values = {0};
	struct refusal refusal;

	/* One that was ended may have been stuck on a share, which would hold us too. */
	if (!WIFEXITED(wait_status) || WEXITSTATUS(wait_status) == 0 ||
	    plan_monitors(plan, REFUSAL_FILE))
		return NULL;
	LIST_EACH(variable, plan->variables)
		if (variable->is_asked)
			LIST_ADD(arena, values, variable->value);
	if (!blame_words(arena, plan, &plan->spec.command.words, &refusal) &&
	    !blame_words(arena, plan, &values, &refusal))
		return NULL;
	return arena_format(arena, "%s is %s, and refuses connections; %s", refusal.subject,
			    refusal.rule, remedy_describe(arena, &refusal.remedy));
}
