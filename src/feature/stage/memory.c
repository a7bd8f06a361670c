#include "feature/stage/memory.h"

#include <errno.h>

#include "base/fd.h"
#include "base/search_path.h"
#include "base/text.h"
#include "feature/stage/bases.h"
#include "feature/stage/rules.h"
#include "plan/tree.h"

#define WRITABLE "writable"

int stage_follow_directory(struct arena *arena, struct stage *stage, struct error *err)
{
	if (!stage->former)
		return 0;
	if (!text_equal(stage->former, stage->directory))
		TRY(stage_rules_move(stage, err));
	bases_mark_work(stage);
	return stage_renew(arena, stage, err);
}

void stage_forget_orphans(const char *all)
{
	AUTO_ARENA struct arena arena = {0};
	stage_list stages = {0};
	struct error ignored;

	stage_read_all(&arena, all, &stages, &ignored);
	LIST_EACH(stage, stages) {
		AUTO_CLOSE int directory = stage_open_directory(stage);
		AUTO_CLOSE int lock = -1;

		if (directory < 0 && errno == ENOENT && !stage_is_held(stage) &&
		    stage_hold(stage, &lock, &ignored) == 0 && stage_is_empty(stage))
			stage_remove(stage, &ignored);
	}
}

int stage_distrust_shares(const struct stage *stage, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	text_list shares = {0};

	TRY(stage_read_words(&arena, stage, WRITABLE, &shares, err));
	search_path_distrust(stage->directory);
	LIST_EACH(share, shares)
		search_path_distrust(*share);
	return 0;
}

int stage_remember_shares(const struct stage *stage, const struct plan *plan, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	text_list shares = {0};

	TRY(stage_read_words(&arena, stage, WRITABLE, &shares, err));

	const size_t known = shares.count;

	LIST_EACH(op, plan->spec.mounts)
		if (tree_writes_host(op))
			text_add_new(&arena, &shares, op->bind.source);
	if (shares.count > known)
		TRY(stage_write_words(stage, WRITABLE, &shares, err));
	return stage_distrust_shares(stage, err);
}
