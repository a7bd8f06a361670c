#include <stdlib.h>

#include "base/text.h"
#include "feature/git/config.h"
#include "feature/git/list.h"
#include "fuzz/fuzz.h"

/* Whatever is asked for, the settings that pass name no program. */
void fuzz_git_list(const struct input *input)
{
	struct git_change change = {.path = "/top/modules/a/worktrees/b/config",
				    .wanted = {.start = input->bytes, .size = input->size},
				    .base = "[core]\nbare = false\n",
				    .present = "[core]\nbare = false\n[user]\nname = \\",
				    .gitlinks = &(text_list){0}};

	list_find_file(input->arena, input->bytes);
	list_find_directory(input->arena, input->bytes);
	LIST_ADD(input->arena, change.guarded, "/top");
	LIST_ADD(input->arena, change.tops, "/top");
	for (change.content = CONTENT_ANY; change.content <= CONTENT_GITFILE; change.content++)
		list_judge(input->arena, &change);
	change.content = CONTENT_SETTINGS;

	const gitconfig_list stored =
		gitconfig_check(input->arena, list_judge(input->arena, &change).stored.start,
				&(const char *){NULL});

	LIST_EACH(entry, stored)
		if (gitconfig_matches(entry, "core.pager") || gitconfig_matches(entry, "include.*"))
			abort();
}
