#include "feature/commands/blame.h"

#include <errno.h>
#include <sys/stat.h>

#include "base/path.h"
#include "base/text.h"
#include "plan/places.h"
#include "plan/tree.h"
#include "policy/remedy.h"
#include "probe/resolve.h"

struct inquiry {
	struct arena arena;
	struct places places;
	const char *path; /* Inside, with its links followed. */
	enum path_intent intent;
	mode_t mode; /* Of what was found on the host. */
};

/* HOST, or for what is being made its directory; NULL if the host has that no more than the
 * sandbox. */
static const char *find_on_host(struct inquiry *inquiry, const char *host)
{
	struct stat status;

	if (!host)
		return NULL;
	if (lstat(host, &status) < 0) {
		if (errno != ENOENT || inquiry->intent < INTENT_WRITE)
			return NULL;
		host = path_parent(&inquiry->arena, host);
		if (stat(host, &status) < 0)
			return NULL;
	}
	inquiry->mode = inquiry->intent == INTENT_REMOVE ? S_IFDIR : status.st_mode;
	return host;
}

/* A program's directory in the home can be the sandbox's own, which gives nothing away. */
static struct remedy sharing_flag(struct inquiry *inquiry, const char *host)
{
	struct arena *arena = &inquiry->arena;
	const struct places *places = &inquiry->places;
	const bool writes = inquiry->intent >= INTENT_CHANGE;

	if (inquiry->intent == INTENT_REMOVE)
		host = path_parent(arena, host);
	if (text_equal(host, "/"))
		return remedy_advising("add --tmpfs, for a directory there");
	if (S_ISCHR(inquiry->mode) || S_ISBLK(inquiry->mode))
		return remedy_adding(OPTION_DEVICE, host);

	const char *place = places_to_share(arena, places, host, S_ISDIR(inquiry->mode));
	const char *unit = places_unit(arena, places, inquiry->path);

	if (!place && writes && unit && path_beneath(unit, places->home))
		return remedy_adding(OPTION_PERSIST, unit);
	if (!place && (path_beneath(places->home, host) ||
		       (path_beneath(host, places->home) && places_is_always_mixed(places, host))))
		return remedy_advising("share what it needs there by name");
	if (!writes && places_is_settings(places, host))
		return remedy_adding(OPTION_REDACT, host);
	if (!place || S_ISSOCK(inquiry->mode) || places_is_credential(places, place) ||
	    places_holds_credential(places, place))
		place = host;
	return remedy_adding(writes ? OPTION_RW : OPTION_RO, place);
}

static bool blame_cover(struct inquiry *inquiry, const struct mount_op *cover,
			struct refusal *refusal)
{
	const char *host = cover->cover.host_path
				   ? path_join(&inquiry->arena, cover->cover.host_path,
					       path_beneath(inquiry->path, cover->target))
				   : inquiry->path;

	*refusal = refusal_of(cover->kind == MOUNT_BLOCKED_PROGRAM ? REFUSAL_EXEC : REFUSAL_FILE,
			      inquiry->path, cover->origin,
			      cover->rank == RANK_ASKED ? "leave that rule out"
							: "no option allows that");
	return (mount_hides(cover) || inquiry->intent >= INTENT_CHANGE) &&
	       find_on_host(inquiry, host);
}

static bool blame_share(struct inquiry *inquiry, const struct mount_op *share, const char *host,
			struct refusal *refusal)
{
	struct arena *arena = &inquiry->arena;

	*refusal = refusal_with(REFUSAL_FILE, inquiry->path,
				arena_format(arena, "read-only: %s", share->origin),
				text_equal(share->bind.source, share->target)
					? sharing_flag(inquiry, host)
					: remedy_advising("share it with --rw-at"));
	refusal->is_minor = share->rank != RANK_ASKED;
	return share->read_only && inquiry->intent >= INTENT_CHANGE;
}

static bool blame_overlay(struct inquiry *inquiry, const struct plan *plan,
			  const struct mount_op *holder, struct refusal *refusal)
{
	const char *host = tree_host_path(&inquiry->arena, &plan->spec.mounts, inquiry->path);
	struct stat status;

	if (!holder || !mount_is_scratch(holder) || !host || lstat(host, &status) < 0 ||
	    !S_ISDIR(status.st_mode))
		return false;
	*refusal = refusal_of(REFUSAL_FILE, inquiry->path,
			      arena_format(&inquiry->arena,
					   "%s cannot rename a directory that the host has",
					   holder->origin),
			      "move it with mv, which copies it instead");
	refusal->is_rename = true;
	return true;
}

static bool blame(struct inquiry *inquiry, const struct plan *plan, struct refusal *refusal)
{
	const struct mount_op *holder = tree_holder(&plan->spec.mounts, inquiry->path);

	if (inquiry->intent == INTENT_MOVE_DIRECTORY)
		return blame_overlay(inquiry, plan, holder, refusal);
	if (holder && mount_is_cover(holder) && holder->kind != MOUNT_PIN)
		return blame_cover(inquiry, holder, refusal);

	const char *host = find_on_host(
		inquiry, tree_host_path(&inquiry->arena, &plan->spec.mounts, inquiry->path));

	if (holder && host)
		return blame_share(inquiry, holder, host, refusal);
	host = find_on_host(inquiry, inquiry->path);
	if (host)
		*refusal = refusal_with(REFUSAL_FILE, inquiry->path,
					places_is_credential(&inquiry->places, host)
						? "not shared, and it may hold credentials"
						: "not shared",
					sharing_flag(inquiry, host));
	return host;
}

/* What is removed is the link itself. */
static const char *follow_links(struct inquiry *inquiry, const struct plan *plan, const char *path)
{
	struct arena *arena = &inquiry->arena;

	if (inquiry->intent != INTENT_REMOVE || !*path_name(path))
		return resolve_inside(arena, plan, path);

	const char *parent = resolve_inside(arena, plan, path_parent(arena, path));

	return parent ? path_clean(arena, path_join(arena, parent, path_name(path))) : NULL;
}

bool blame_path(const struct plan *plan, const struct places *places, const char *path,
		enum path_intent intent, struct refusal *refusal)
{
	struct inquiry inquiry = {.intent = intent};

	inquiry.places = *places;
	inquiry.path = follow_links(&inquiry, plan, path);

	/* The guard is in another PID namespace, so a link through /proc/self misleads it. */
	bool is_blamed = inquiry.path && !path_beneath(inquiry.path, "/proc") &&
			 !places_is_dispensable(places, inquiry.path) &&
			 blame(&inquiry, plan, refusal);

	refusal->is_minor =
		is_blamed &&
		(refusal->is_minor || intent == INTENT_LOOK ||
		 places_is_noise(places, inquiry.path) ||
		 path_beneath(inquiry.path, path_join(&inquiry.arena, places->home, ".cache")));
	arena_free(&inquiry.arena);
	return is_blamed;
}
