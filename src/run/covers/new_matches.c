#include "run/covers/new_matches.h"

#include "base/signals.h"
#include "base/text.h"
#include "plan/tree.h"
#include "probe/probe.h"

enum {
	MOST_SAID = 10,
	MOST_EVENTS = 1000,
};

static cover_list find_new(const struct policy *policy, struct facts *facts,
			   const struct plan *plan)
{
	struct arena *arena = &facts->arena;
	const mount_list shares = tree_by_source(arena, &plan->spec.mounts);
	text_list before = {0};
	cover_list appeared = {0};

	LIST_EACH(cover, facts->covers)
		if (cover->kind != COVER_PIN && cover->mode)
			LIST_ADD(arena, before, cover->path);
	text_sort(&before);
	probe_existing_again(policy, plan, facts);
	LIST_EACH(cover, facts->covers)
		if (!text_search(&before, cover->path) &&
		    tree_writes_host(tree_holder(&shares, cover->path)))
			LIST_ADD(arena, appeared, *cover);
	return appeared;
}

void new_matches_report(struct report *report, struct facts *facts, const struct plan *plan)
{
	const struct policy *policy = report->request->policy;
	struct arena *arena = &facts->arena;
	text_list paths = {0};
	text_list said = {0};

	if (!policy_get(policy, OPTION_PROTECT_EXISTING))
		return;
	signals_drop_ending();
	signals_allow_ending();

	const cover_list appeared = find_new(policy, facts, plan);

	LIST_EACH(cover, appeared) {
		if (paths.count == MOST_EVENTS || text_find(&paths, cover->path))
			continue;
		LIST_ADD(arena, paths, cover->path);
		events_appeared(&report->events, cover->path, cover->origin);
		if (said.count < MOST_SAID)
			LIST_ADD(arena, said, text_quote(arena, cover->path));
	}
	if (paths.count > 0)
		report_say(
			report, RUN_WARNING,
			arena_format(
				arena,
				"new since the launch, and so not protected: %s%s; look before a tool of yours obeys %s",
				text_join(arena, &said, ", "),
				paths.count > said.count ? " and more" : "",
				paths.count > 1 ? "them" : "it"));
	if (facts->too_wide)
		report_say(report, RUN_WARNING,
			   arena_format(arena, "%s: there are now too many matches to list",
					facts->too_wide));
}
