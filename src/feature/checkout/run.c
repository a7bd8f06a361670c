/* The work before a run and after it. */
#include "feature/checkout/run.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "base/beneath.h"
#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"
#include "feature/checkout/snapshot.h"
#include "feature/git/git.h"
#include "plan/tree.h"
#include "probe/probe.h"

#define NO_UNDO "fortify undo cannot take this run back"
#define EXCLUDES "info/exclude"

enum {
	LARGEST_EXCLUDES = 1 << 20,
};

static const char *own_data(struct arena *arena, const char *all)
{
	return path_parent(arena, path_parent(arena, all));
}

/* The deepest directory that has all of TOP that the user has shared; NULL if none is. */
static const char *find_shared(const struct checkout *checkout, const struct plan *plan,
			       const char *top, bool only_written)
{
	const char *data = own_data(checkout->arena, checkout->all);
	const char *shared = NULL;

	LIST_EACH(op, plan->spec.mounts) {
		if (op->kind != MOUNT_BIND || op->rank != RANK_ASKED ||
		    (only_written && !tree_writes_host(op)) || path_beneath(op->bind.source, data))
			continue;
		if (path_beneath(top, op->bind.source))
			return top;
		if (!path_beneath(op->bind.source, top))
			continue;
		if (!shared)
			shared = op->is_directory ? op->bind.source
						  : path_parent(checkout->arena, op->bind.source);
		while (!path_beneath(op->bind.source, shared))
			shared = path_parent(checkout->arena, shared);
	}
	return shared;
}

static text_list list_guarded(struct arena *arena, const struct git_facts *git, const char *top)
{
	text_list guarded = {0};

	LIST_EACH(place, git->places) {
		const char *paths[] = {place->directory,
				       place->top ? path_join(arena, place->top, ".git") : NULL};

		for (size_t i = 0; i < COUNT_OF(paths); i++)
			if (paths[i] && path_beneath(paths[i], top) && !text_equal(paths[i], top) &&
			    access(paths[i], F_OK) == 0)
				LIST_ADD(arena, guarded, path_beneath(paths[i], top));
	}
	return guarded;
}

/* A linked worktree's ".git" names its own part of the git directory. */
static const char *find_worktree(struct arena *arena, int top)
{
	const char *text = beneath_read(arena, top, ".git", PATH_MAX, NULL);
	const text_list parts = text_split(arena, text ? text : "", "/\r\n");

	return parts.count > 2 && text_equal(parts.items[parts.count - 2], "worktrees")
		       ? beneath_join(arena, "worktrees", parts.items[parts.count - 1])
		       : "";
}

void checkout_locate(struct checkout *checkout, struct facts *facts, const struct policy *policy,
		     const struct plan *plan, bool only_written)
{
	const struct git_facts *git = git_facts(facts);
	const bool is_repository = git->top && !git->objection;
	const char *top = is_repository ? git->top : facts->caller.directory;
	struct arena *arena = &facts->arena;

	if (checkout->run.top || !top || text_equal(top, "/"))
		return;
	*checkout = (struct checkout){.arena = arena, .all = checkouts_directory(facts)};

	const char *shared = find_shared(checkout, plan, top, only_written);

	checkout->top = shared ? fd_open_exact(top, O_PATH | O_DIRECTORY) : -1;
	if (checkout->top < 0)
		return;
	LIST_ADD(arena, facts->descriptors, checkout->top);
	checkout->store = checkout_store_path(arena, checkout->all, top);
	checkout->is_written = find_shared(checkout, plan, top, true);
	checkout->run = (struct run_record){
		.id = facts->sandbox_id,
		.top = top,
		.scope = path_beneath(shared, top),
		.worktree = find_worktree(arena, checkout->top),
		.git_directory = is_repository ? git_common_directory(arena, git) : NULL,
		.disarms = policy_service(policy, OPTION_PROTECT_GIT),
		.patterns = matches_relative_patterns(arena, policy)};
}

struct bounds {
	const char *git_directory, *data; /* Relative to the top, or NULL. */
};

static bool may_enter(const void *context, const struct inventory_directory *parent,
		      const char *path)
{
	const struct bounds *bounds = context;

	return !text_equal(path, bounds->git_directory) && !text_equal(path, bounds->data);
}

static struct inventory take(const struct checkout *checkout, const struct inventory *known,
			     bool is_after_run)
{
	const struct run_record *run = &checkout->run;
	const struct bounds bounds = {
		.git_directory =
			run->git_directory ? path_beneath(run->git_directory, run->top) : NULL,
		.data = path_beneath(own_data(checkout->arena, checkout->all), run->top)};

	return inventory_take(checkout->arena,
			      &(struct inventory_request){.top = checkout->top,
							  .scope = run->scope,
							  .known = known,
							  .is_after_run = is_after_run,
							  .may_enter = may_enter,
							  .context = &bounds});
}

struct inventory checkout_look(const struct checkout *checkout)
{
	return take(checkout, &checkout->before, false);
}

static uint64_t digest_excludes(const struct checkout *checkout)
{
	const char *path = checkout->run.git_directory;
	AUTO_CLOSE int directory = path ? fd_open_exact(path, O_PATH | O_DIRECTORY) : -1;
	const char *text = directory < 0 ? ""
					 : beneath_read(checkout->arena, directory, EXCLUDES,
							LARGEST_EXCLUDES, NULL);

	return text ? text_digest(text) : errno == ENOENT ? text_digest("") : 0;
}

void checkout_say_now(struct report *report, enum run_voice voice, const char *line)
{
	report_say(report, voice, line);
	report_drain(report, false);
}

void checkout_survey(struct checkout *checkout)
{
	struct stat status = {0};

	stat(checkout_cache(checkout), &status);

	const struct inventory_entry cache = inventory_describe(&status);

	if (checkout->before.directories.count > 0 &&
	    inventory_is_same_file(&cache, &checkout->cache))
		return;

	const struct inventory known = inventory_load(checkout->arena, checkout_cache(checkout));

	checkout->cache = cache;
	checkout->before = take(checkout, &known, false);
	checkout->run.excludes = digest_excludes(checkout);
}

static const char *describe_failure(struct arena *arena, const char *what, const struct error *err)
{
	return arena_format(arena, "%s: %s", what, text_of_error(arena, err));
}

static int record_start(struct checkout *checkout, struct report *report, struct error *err)
{
	const int result =
		checkout->run.command ? snapshot_take(checkout, &checkout->before, report, err) : 0;

	if (result < 0)
		checkout->run.command = NULL;
	checkout_write_record(checkout);
	if (result == 0 && checkout->run.command && !checkout->record)
		return error_errno(err, "cannot write to %s", checkout->store);
	return result;
}

void checkout_begin(struct checkout *checkout, const struct facts *facts, const struct plan *plan,
		    struct report *report)
{
	AUTO_CLOSE int lock = checkout_lock(checkout);
	struct error err;
	int result = lock < 0 && checkout->run.command
			     ? error_errno(&err, "cannot write to %s", checkout->store)
			     : 0;

	checkout->run.guarded = list_guarded(checkout->arena, git_facts(facts), checkout->run.top);
	checkout_survey(checkout);
	if (checkout_separate_links(checkout, plan, report))
		checkout->before = checkout_look(checkout);
	checkout_note_nested(checkout);
	checkout->is_running = true;
	if (lock >= 0)
		result = record_start(checkout, report, &err);
	if (result == 0)
		return;
	checkout->run.command = NULL;
	report_say(report, RUN_WARNING, describe_failure(checkout->arena, NO_UNDO, &err));
}

/* One that has been shut to us all along was shut to the command too. */
static bool may_hide_changes(const struct checkout *checkout,
			     const struct inventory_directory *directory)
{
	const char *path = inventory_name(&directory->self);
	const struct inventory_directory *before = inventory_find(&checkout->before, path);

	return directory->error &&
	       (directory->error != EACCES || !before ||
		before->self.stamp != directory->self.stamp ||
		faccessat(checkout->top, *path ? path : ".", X_OK, AT_EACCESS) == 0);
}

static void report_closed(const struct checkout *checkout, text_list *lines)
{
	struct arena *arena = checkout->arena;
	text_list opened = {0};
	text_list closed = {0};

	LIST_EACH(each, checkout->after.directories) {
		text_list *list = may_hide_changes(checkout, *each) ? &closed
				  : (*each)->was_opened		    ? &opened
								    : NULL;

		if (list)
			LIST_ADD(arena, *list,
				 path_join(arena, checkout->run.top,
					   inventory_name(&(*each)->self)));
	}
	if (opened.count > 0)
		LIST_ADD(arena, *lines,
			 arena_format(arena, "closed to you, and so opened to be searched: %s",
				      checkout_name_some(arena, &opened)));
	if (closed.count > 0)
		LIST_ADD(arena, *lines,
			 arena_format(arena,
				      "cannot be searched for what your tools would obey: %s",
				      checkout_name_some(arena, &closed)));
}

void checkout_disarm(struct checkout *checkout, text_list *lines)
{
	checkout->after = take(checkout, &checkout->before, true);
	report_closed(checkout, lines);

	const size_t said = lines->count;

	checkout_disarm_nested(checkout, lines);
	checkout->may_be_stale |= lines->count > said;
}

static void find_obeyed(struct checkout *checkout, const inventory_changes *changes)
{
	LIST_EACH(change, *changes)
		if (change->after && !change->is_bulk && !S_ISDIR(change->after->mode) &&
		    matches_find(&checkout->run.patterns, change->path, change->after->mode))
			LIST_ADD(checkout->arena, checkout->obeyed,
				 path_join(checkout->arena, checkout->run.top, change->path));
}

void checkout_conclude(struct checkout *checkout, text_list *lines)
{
	struct arena *arena = checkout->arena;
	const struct run_record *run = &checkout->run;

	if (checkout->may_be_stale)
		checkout->after = take(checkout, &checkout->after, true);

	const inventory_changes changes =
		inventory_compare(arena, &checkout->before, &checkout->after);

	find_obeyed(checkout, &changes);
	if (digest_excludes(checkout) != run->excludes)
		LIST_ADD(arena, *lines,
			 arena_format(arena,
				      "%s has changed; git status omits the files that it names",
				      text_quote(arena,
						 path_join(arena, run->git_directory, EXCLUDES))));

	AUTO_CLOSE int lock = checkout_lock(checkout);
	struct error err;
	int result = 0;

	if (run->command)
		result = lock < 0 ? error_errno(&err, "cannot lock %s", checkout->store)
				  : snapshot_conclude(checkout, &changes, &err);
	if (result < 0)
		LIST_ADD(arena, *lines,
			 describe_failure(arena,
					  checkout_postpone(checkout) ? NO_UNDO " yet" : NO_UNDO,
					  &err));
	checkout_remove_record(checkout);
	checkout->is_running = false;
	if (lock >= 0)
		checkout_keep(checkout, &checkout->after);
	if (run->command && result == 0 && (checkout->has_snapshot || checkout->has_stored) &&
	    snapshots_prune(checkout, &err) < 0)
		LIST_ADD(arena, *lines,
			 describe_failure(arena, "old snapshots are not removed", &err));
	checkouts_expire(checkout->all);
}

void checkout_name_obeyed(const struct checkout *checkout, text_list *lines)
{
	if (checkout->obeyed.count > 0)
		LIST_ADD(
			checkout->arena, *lines,
			arena_format(
				checkout->arena,
				"new or changed since an earlier launch: %s; look before a tool of yours obeys %s",
				checkout_name_some(checkout->arena, &checkout->obeyed),
				checkout->obeyed.count > 1 ? "them" : "it"));
}

void checkout_finish_left(struct checkout *checkout, text_list *lines)
{
	struct arena *arena = checkout->arena;
	AUTO_CLOSE int top = fd_open_exact(checkout->run.top, O_PATH | O_DIRECTORY);

	LIST_EACH(line, checkout->run.lines)
		LIST_ADD(arena, *lines, *line);
	if (checkout->run.is_over || top < 0)
		return;
	if (checkout->before.directories.count == 0) {
		LIST_ADD(arena, *lines,
			 arena_format(arena,
				      "a run in %s was cut short, and what it changed is not known",
				      text_quote(arena, checkout->run.top)));
		return;
	}
	checkout->top = top;
	checkout_disarm(checkout, lines);
	if (checkout->run.git_directory)
		git_bring_in_left(arena, checkout->run.git_directory, lines);
	LIST_EACH(path, checkout->run.guarded)
		git_bring_in_left(arena, path_join(arena, checkout->run.top, *path), lines);
	checkout->may_be_stale = true;
	checkout_conclude(checkout, lines);
	checkout_name_obeyed(checkout, lines);
}

void checkouts_recover(struct arena *arena, text_list *lines)
{
	AUTO_FACTS struct facts facts = {0};

	probe_caller(&(struct policy){0}, &facts);
	checkouts_each_left(arena, arena_text(arena, checkouts_directory(&facts)),
			    checkout_finish_left, lines);
}
