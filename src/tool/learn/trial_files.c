/* The files of that sandbox: the host's without the credentials, under overlays that take writes.
 */
#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/mount_table.h"
#include "base/path.h"
#include "base/pattern.h"
#include "base/text.h"
#include "probe/probe.h"
#include "probe/resolve.h"
#include "tool/learn/lesson.h"

enum {
	/* The search for the caller's own directories outside the home. */
	DEEPEST_LEVEL = 2,
	MOST_VISITS = 5000,
	MOST_ENTRIES = 1000,
};

struct furnisher {
	struct lesson *lesson;
	struct arena *arena;
	mount_table mounts;
	text_list named; /* The shares that options have settled, sorted. */
	size_t visits;
	struct error *err;
};

static int add(struct furnisher *furnisher, enum option_id id, const char *path)
{
	struct policy *trial = furnisher->lesson->trial;

	return policy_add(trial, id,
			  option_table[id].is_pattern ? pattern_escape(furnisher->arena, path)
						      : path,
			  NULL, furnisher->err);
}

static bool has_mount_beneath(const struct furnisher *furnisher, const char *path)
{
	LIST_EACH(mount, furnisher->mounts)
		if (path_beneath(mount->path, path) && !text_equal(mount->path, path))
			return true;
	return false;
}

/* An overlay takes writes only in the caller's own directories, and only without a mount beneath.
 */
static bool can_have_overlay(const struct furnisher *furnisher, const char *path,
			     const struct stat *status)
{
	return S_ISDIR(status->st_mode) && status->st_uid == getuid() &&
	       status->st_gid == getgid() && !has_mount_beneath(furnisher, path);
}

/* NOLINTNEXTLINE(misc-no-recursion): down to DEEPEST_LEVEL. */
static int discard_writes_beneath(struct furnisher *furnisher, const char *directory, int level)
{
	const struct places *places = &furnisher->lesson->places;
	const text_list names = fd_list_directory(furnisher->arena, AT_FDCWD, directory, "");

	LIST_EACH(name, names) {
		const char *path = path_join(furnisher->arena, directory, *name);
		struct stat status;

		if (furnisher->visits++ > MOST_VISITS || lstat(path, &status) < 0 ||
		    !S_ISDIR(status.st_mode) || places_is_credential(places, path) ||
		    text_equal(path, places->home) || text_search(&furnisher->named, path) ||
		    text_equal(path, "/var/tmp"))
			continue;
		if (can_have_overlay(furnisher, path, &status))
			TRY(add(furnisher, OPTION_DISCARD_WRITES, path));
		else if (level < DEEPEST_LEVEL)
			TRY(discard_writes_beneath(furnisher, path, level + 1));
	}
	return 0;
}

static int share(struct furnisher *furnisher, const char *path)
{
	struct stat status;

	if (path_is_under_any(&furnisher->named, path, "/") || access(path, R_OK) < 0 ||
	    lstat(path, &status) < 0 || !(S_ISDIR(status.st_mode) || S_ISREG(status.st_mode)))
		return 0;
	if (can_have_overlay(furnisher, path, &status))
		return add(furnisher, OPTION_SCRATCH_TRY, path);
	TRY(add(furnisher, OPTION_RO_TRY, path));
	return discard_writes_beneath(furnisher, path, 1);
}

/* Shares what DIRECTORY holds, but for the names that match EXCEPT. */
static int share_entries(struct furnisher *furnisher, const char *directory, const char *except)
{
	const text_list names = fd_list_directory(furnisher->arena, AT_FDCWD, directory, "");

	for (size_t i = 0; i < names.count && i < MOST_ENTRIES; i++) {
		const char *path = path_join(furnisher->arena, directory, names.items[i]);

		if (fnmatch(except, names.items[i], FNM_EXTMATCH) != 0 &&
		    !text_equal(path, furnisher->lesson->places.home))
			TRY(share(furnisher, path));
	}
	return 0;
}

/* With a mount beneath it, it can have no overlay. The sandbox's own home then takes new names. */
static int share_home(struct furnisher *furnisher)
{
	const struct places *places = &furnisher->lesson->places;

	if (!has_mount_beneath(furnisher, places->home) ||
	    path_is_under_any(&furnisher->named, places->home, "/") || !places->home[1])
		return share(furnisher, places->home);

	const text_list names = fd_list_directory(furnisher->arena, AT_FDCWD, places->home, "");

	for (size_t i = 0; i < names.count && i < MOST_ENTRIES; i++) {
		const char *path = path_join(furnisher->arena, places->home, names.items[i]);
		const char *target = resolve_read_link(furnisher->arena, path);

		if (!target &&
		    (places_is_credential(places, path) || places_is_settings(places, path)))
			continue;
		TRY(target ? policy_add(furnisher->lesson->trial, OPTION_SYMLINK, target, path,
					furnisher->err)
			   : share(furnisher, path));
	}
	return 0;
}

static bool is_shared_in_place(const struct option *option)
{
	return !option->names_place && option->share != SHARE_HOME;
}

static int find_named(struct furnisher *furnisher)
{
	AUTO_FACTS struct facts facts = {0};

	TRY(probe_facts(furnisher->lesson->trial, &facts, furnisher->err));
	OPTION_EACH_WITH(id, share)
		LIST_EACH(found, facts.paths[id])
			if (is_shared_in_place(&option_table[id]))
				LIST_ADD(furnisher->arena, furnisher->named,
					 arena_text(furnisher->arena, found->path));
	LIST_EACH(match, facts.share_matches)
		LIST_ADD(furnisher->arena, furnisher->named,
			 arena_text(furnisher->arena, match->host.path));
	text_sort(&furnisher->named);
	return 0;
}

/* A browser cannot start where its directory is closed to it, but can in an empty one. */
static int leave_out(struct furnisher *furnisher, const char *path)
{
	const struct places *places = &furnisher->lesson->places;
	const struct host_path found = resolve_path(furnisher->arena, path);

	/* Where a link leads is among the moved stores. */
	if (found.error || found.links.count > 0 || path_beneath(places->directory, path))
		return 0;
	if (places_is_settings(places, path))
		return path_beneath(path, places->directory) &&
				       !places_is_mixed(places, places->directory)
			       ? 0
			       : add(furnisher, OPTION_REDACT, path);
	return add(furnisher,
		   S_ISDIR(found.mode) && !text_equal(path_name(path), "fortify") ? OPTION_TMPFS
										  : OPTION_HIDE,
		   path);
}

static int leave_out_credentials(struct furnisher *furnisher)
{
	const struct places *places = &furnisher->lesson->places;

	LIST_EACH(pattern, places->credentials)
		if (strchr(*pattern, '*'))
			TRY(policy_add(furnisher->lesson->trial, OPTION_HIDE, *pattern, NULL,
				       furnisher->err));
		else if (!text_find(&places->settings, *pattern))
			TRY(leave_out(furnisher, path_join(furnisher->arena, places->home,
							   *pattern + strlen("~/"))));
	LIST_EACH(file, places->settings)
		TRY(leave_out(furnisher,
			      path_join(furnisher->arena, places->home, *file + strlen("~/"))));
	LIST_EACH(store, places->moved_stores)
		TRY(leave_out(furnisher, store->path));
	return 0;
}

int trial_add_files(struct lesson *lesson, struct error *err)
{
	struct policy *trial = lesson->trial;
	struct furnisher furnisher = {
		.lesson = lesson,
		.arena = &lesson->arena,
		.mounts = mount_table_read(&lesson->arena, AT_FDCWD, "/proc/self/mounts"),
		.err = err};
	const struct places *places = &lesson->places;

	TRY(find_named(&furnisher));
	if (!places_is_mixed(places, places->directory) &&
	    !text_search(&furnisher.named, places->directory)) {
		TRY(add(&furnisher, OPTION_RW, "."));
		LIST_ADD(furnisher.arena, furnisher.named, places->directory);
		text_sort(&furnisher.named);
	}
	lesson->settled = furnisher.named;
	if (!policy_get(trial, OPTION_HOME))
		TRY(share_home(&furnisher));
	TRY(leave_out_credentials(&furnisher));
	TRY(share_entries(&furnisher, "/",
			  "@(bin|boot|dev|etc|lib*|nix|opt|proc|run|sbin|sys|tmp|usr)"));
	TRY(share_entries(&furnisher, "/tmp", "@(.*|krb5cc*|xauth*)"));
	TRY(share_entries(&furnisher, "/var/tmp", "@(.*|fortify-+([0-9.]))"));
	return add(&furnisher, OPTION_HIDE_SOCKETS, "/");
}
