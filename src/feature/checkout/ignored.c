/* Asking git which files of a checkout are ignored. */
#include "base/path.h"
#include "base/text.h"
#include "feature/checkout/run.h"
#include "repo/git.h"

int checkout_ask_ignored(const struct checkout *checkout, const char *const *more, text_list *paths,
			 struct error *err)
{
	struct arena *arena = checkout->arena;
	const struct run_record *run = &checkout->run;
	struct repo repo = {.arena = arena,
			    .path = run->git_directory,
			    .checkout = run->worktree,
			    .work_tree = run->top,
			    .is_copy = true,
			    .is_bounded = true};
	text_list words =
		text_split(arena, "ls-files -z --others --ignored --exclude-standard", " ");

	if (!run->git_directory)
		return 0;
	for (; *more; more++)
		LIST_ADD(arena, words, *more);
	return git_talk(&repo, (struct git_talk){.words = words.items, .has_nuls = true}, paths,
			err);
}
