/* The files that match --protect-existing, and that the command may have written all the same. */
#include <fnmatch.h>
#include <string.h>

#include "base/path.h"
#include "base/text.h"
#include "feature/checkout/run.h"
#include "plan/tree.h"
#include "probe/probe.h"
#include "run/launcher.h"

enum {
	MOST_SAID = 10,
	MOST_EVENTS = 1000,
};

const char *checkout_name_some(struct arena *arena, const text_list *paths)
{
	text_list said = {0};

	for (size_t i = 0; i < paths->count && i < MOST_SAID; i++)
		LIST_ADD(arena, said, text_quote(arena, paths->items[i]));
	return arena_format(arena, "%s%s", text_join(arena, &said, ", "),
			    paths->count > said.count ? " and more" : "");
}

/* NULL unless it is relative, and stays beneath where it starts. */
static const char *at_any_depth(struct arena *arena, const char *pattern)
{
	const text_list all = text_split(arena, pattern, "/");
	text_list parts = {0};

	LIST_EACH(part, all)
		if (!text_equal(*part, ".") && (parts.count > 0 || !text_equal(*part, "**")))
			LIST_ADD(arena, parts, *part);
	if (*pattern == '/' || parts.count == 0 || text_equal(*all.items, "~") ||
	    text_find(&parts, ".."))
		return NULL;
	return text_join(arena, &parts, "/");
}

text_list matches_relative_patterns(struct arena *arena, const struct policy *policy)
{
	text_list patterns = {0};

	POLICY_EACH(setting, policy, OPTION_PROTECT_EXISTING) {
		const char *pattern = at_any_depth(arena, setting->text);

		if (pattern)
			LIST_ADD(arena, patterns, pattern);
	}
	return patterns;
}

/* A link in the place of one of its directories may lead to a match. */
static bool is_on_the_way(const char *pattern, const char *path)
{
	AUTO_ARENA struct arena arena = {0};

	for (const char *end = pattern; (end = strchr(end, '/')); end++)
		if (fnmatch(arena_copy(&arena, pattern, (size_t)(end - pattern)), path,
			    FNM_PATHNAME) == 0)
			return true;
	return false;
}

const char *matches_find(const text_list *patterns, const char *path, mode_t mode)
{
	for (const char *rest = path; rest; rest = strchr(rest, '/'), rest += rest != NULL)
		LIST_EACH(pattern, *patterns)
			if (fnmatch(*pattern, rest,
				    FNM_LEADING_DIR |
					    (strstr(*pattern, "**") ? 0 : FNM_PATHNAME)) == 0 ||
			    (S_ISLNK(mode) && is_on_the_way(*pattern, rest)))
				return *pattern;
	return NULL;
}

struct findings {
	struct launch *launch;
	struct arena *arena;
	text_list
		accounted; /* Sorted: what was protected, or is an exception, or has been found. */
	text_list appeared, changed;
};

static void add_appeared(struct findings *findings, const char *path, const char *origin)
{
	if (findings->appeared.count == MOST_EVENTS || text_find(&findings->appeared, path))
		return;
	LIST_ADD(findings->arena, findings->appeared, path);
	events_appeared(&findings->launch->report.events, path, origin);
}

/* Where the patterns themselves point, also outside the checkout and by way of links. */
static void find_where_named(struct findings *findings, const struct plan *plan)
{
	struct facts *facts = &findings->launch->facts;
	const mount_list shares = tree_by_source(findings->arena, &plan->spec.mounts);
	text_list before = {0};

	LIST_EACH(cover, facts->covers)
		if (cover->kind != COVER_PIN && cover->mode)
			LIST_ADD(findings->arena, before, cover->path);
	text_sort(&before);
	probe_existing_again(findings->launch->report.request->policy, plan, facts);
	LIST_EACH(cover, facts->covers)
		if (!text_search(&before, cover->path) &&
		    tree_writes_host(tree_holder(&shares, cover->path)))
			add_appeared(findings, cover->path, cover->origin);
	findings->accounted = before;
	LIST_EACH(path, findings->appeared)
		LIST_ADD(findings->arena, findings->accounted, *path);
	LIST_EACH(exception, facts->exceptions)
		if (exception->kind == COVER_PROTECT)
			LIST_ADD(findings->arena, findings->accounted, exception->path);
	text_sort(&findings->accounted);
}

static const char *origin_of(struct findings *findings, const char *pattern)
{
	POLICY_EACH(setting, findings->launch->report.request->policy, OPTION_PROTECT_EXISTING)
		if (text_equal(at_any_depth(findings->arena, setting->text), pattern))
			return policy_describe(findings->arena, setting);
	return pattern;
}

static void find_deeper(struct findings *findings, const struct checkout *checkout)
{
	const struct run_record *run = &checkout->run;

	LIST_EACH(path, checkout->obeyed) {
		const char *rest = path_beneath(*path, run->top);
		const struct inventory_directory *parent =
			inventory_find(&checkout->before,
				       path_beneath(path_parent(findings->arena, *path), run->top));

		if (path_is_under_any(&findings->accounted, *path, "/"))
			continue;
		if (inventory_find_entry(parent, path_name(*path)))
			LIST_ADD(findings->arena, findings->changed, *path);
		else
			add_appeared(
				findings, *path,
				origin_of(findings, matches_find(&run->patterns, rest, S_IFLNK)));
	}
}

static void warn(struct findings *findings, const char *how, const text_list *paths)
{
	if (paths->count > 0)
		report_say(&findings->launch->report, RUN_WARNING,
			   arena_format(findings->arena,
					"%s: %s; look before a tool of yours obeys %s", how,
					checkout_name_some(findings->arena, paths),
					paths->count > 1 ? "them" : "it"));
}

void matches_report(struct launch *launch, const struct plan *plan, struct checkout *checkout)
{
	struct findings findings = {.launch = launch, .arena = &launch->facts.arena};

	if (!policy_get(launch->report.request->policy, OPTION_PROTECT_EXISTING))
		return;
	find_where_named(&findings, plan);
	find_deeper(&findings, checkout);
	warn(&findings, "new since the launch, and so not protected", &findings.appeared);
	warn(&findings, "changed since the launch", &findings.changed);
	if (launch->facts.too_wide)
		report_say(&launch->report, RUN_WARNING,
			   arena_format(findings.arena,
					"%s: there are now too many matches to list",
					launch->facts.too_wide));
}
