/*
 * pnpm records its store's path in node_modules, and refuses to work with another. Left alone, it
 * would choose one in the checkout, since no hard link crosses a mount. So the sandbox has a store
 * of its own at the host's path, and pnpm's settings name that.
 */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fd.h"
#include "feature/redact/redact.h"
#include "feature/toolchain/toolchain.h"
#include "plan/tree.h"
#include "probe/moved.h"
#include "probe/resolve.h"

#define USUAL_HOME ".local/share/pnpm"

/* In the order in which pnpm prefers them. Version 11 and later read only the last. */
static const struct {
	const char *file, *key;
	bool is_its_own; /* npm warns of a setting that it does not know. */
} settings[] = {
	{.file = ".npmrc", .key = "store-dir="},
	{.file = ".config/pnpm/rc", .key = "store-dir=", .is_its_own = true},
	{.file = ".config/pnpm/config.yaml", .key = "storeDir: ", .is_its_own = true},
};

/* The one that the sandbox gets; or else the record of its absence; or NULL. */
static struct redacted *copy_of(struct facts *facts, const char *file)
{
	const char *inside =
		path_clean(&facts->arena, path_join(&facts->arena, facts->caller.home, file));
	struct redacted *found = NULL;

	LIST_EACH(copy, redact_facts_to_fill(facts)->files)
		if (text_equal(copy->inside, inside) && (!found || !found->text))
			found = copy;
	return found;
}

/* A copy has each setting on one line, in one spelling. */
static const char *value_in(struct arena *arena, const struct redacted *copy, const char *key)
{
	const text_list lines = text_split(arena, copy ? copy->text : NULL, "\n");

	LIST_EACH(line, lines) {
		const char *value = text_after(*line, key);

		if (value)
			return text_trim(arena, value, strlen(value), "\"'");
	}
	return NULL;
}

static dev_t device_of(const char *path)
{
	struct stat status = {0};

	stat(path, &status);
	return status.st_dev;
}

/* On another disk than its home's, pnpm has made a store as far up as it could. */
static const char *default_store(struct facts *facts, const char *home)
{
	struct arena *arena = &facts->arena;
	const struct host_path found = resolve_path(arena, home);
	const char *store = path_join(arena, home, "store");
	const char *above = facts->caller.directory ? facts->caller.directory : "/";
	const dev_t disk = device_of(above);

	if (disk == device_of(found.error ? found.reached : found.path))
		return store;
	for (; !text_equal(above, "/") && device_of(above) == disk;
	     above = path_parent(arena, above))
		if (access(path_join(arena, above, ".pnpm-store"), F_OK) == 0)
			store = path_join(arena, above, ".pnpm-store");
	return store;
}

static void add_part(struct facts *facts, const char *directory, const char *name)
{
	LIST_ADD(&facts->arena, toolchain_facts_to_fill(facts)->pnpm_parts,
		 resolve_path(&facts->arena, path_join(&facts->arena, directory, name)));
}

/* Its other versions, and the files of the packages that `pnpm add -g` has installed. */
static void add_parts(struct facts *facts, const char *home, const char *store)
{
	struct arena *arena = &facts->arena;
	const text_list versions = fd_list_directory(arena, AT_FDCWD, store, "v");

	if (access(home, F_OK) == 0) {
		add_part(facts, home, ".tools");
		add_part(facts, home, "package-manager-store");
	}
	LIST_EACH(version, versions) {
		const char *directory = path_join(arena, store, *version);

		if (access(path_join(arena, directory, "links"), F_OK) == 0)
			add_part(facts, directory, "links");
	}
}

/* A store that is yet to be made can only be the sandbox's own. */
static bool needs_setting(const struct policy *policy, struct facts *facts, const char *store)
{
	return access(store, F_OK) == 0 ||
	       (policy_get(policy, OPTION_PERSIST) &&
		!resolve_program(facts, facts_variable(facts, "PATH"), "pnpm").error);
}

void probe_pnpm(const struct policy *policy, struct facts *facts)
{
	struct arena *arena = &facts->arena;
	const text_list moved = moved_by_variables(arena, USUAL_HOME, false);
	const char *home =
		moved.count ? moved.items[0] : path_join(arena, facts->caller.home, USUAL_HOME);
	const char *store = NULL;

	for (size_t i = 0; !store && i < COUNT_OF(settings); i++)
		store = value_in(arena, copy_of(facts, settings[i].file), settings[i].key);
	store = store ? path_absolute(arena, store, NULL, facts->caller.home)
		      : default_store(facts, home);
	if (!store || strpbrk(store, "\"\\\n") || !needs_setting(policy, facts, store))
		return;
	for (size_t i = 0; i < COUNT_OF(settings); i++) {
		struct redacted *copy = copy_of(facts, settings[i].file);

		if (settings[i].is_its_own && copy && !copy->problem &&
		    (copy->text || !policy_get(policy, OPTION_LIVE_SHARES)) &&
		    !value_in(arena, copy, settings[i].key))
			copy->text =
				arena_format(arena, "%s%s\"%s\"\n", copy->text ? copy->text : "",
					     settings[i].key, store);
	}
	toolchain_facts_to_fill(facts)->pnpm_store = resolve_path(arena, store);
	add_parts(facts, home, store);
}

static bool is_read_only(const mount_list *ops, const char *path)
{
	const struct mount_op *holder = tree_holder(ops, path);

	return holder && holder->kind == MOUNT_BIND && holder->read_only;
}

static void discard_writes(struct planner *planner, const struct host_path *host,
			   const char *origin)
{
	const struct plan_ids *ids = &planner->plan->ids;
	const bool can_overlay = ids->method == IDS_SPARE ||
				 (host->owner == ids->host_uid && host->group == ids->host_gid);

	if (host->error == ENOENT && !policy_get(planner->policy, OPTION_LIVE_SHARES))
		planner_mount(planner, (struct mount_op){.kind = MOUNT_TMPFS,
							 .rank = RANK_DEFAULT,
							 .target = host->path,
							 .origin = origin,
							 .tmpfs.mode = 0755});
	else if (!host->error && S_ISDIR(host->mode))
		planner_share(planner, host,
			      (struct mount_op){.target = host->path,
						.read_only = !can_overlay,
						.bind.is_scratch = can_overlay,
						.origin = origin});
}

void plan_pnpm(struct planner *planner, const char *origin)
{
	const struct toolchain_facts *found = toolchain_facts(planner->facts);
	const struct host_path *store = &found->pnpm_store;
	const mount_list others = planner_sorted_mounts(planner);

	if (!store->path)
		return;

	const struct mount_op *kept =
		tree_at(&others, path_clean(planner->arena,
					    path_join(planner->arena, planner->facts->caller.home,
						      USUAL_HOME "/store")));
	const struct mount_op *holder = tree_holder(&others, store->path);
	const bool is_kept = tree_writes_host(kept) && !text_equal(kept->bind.source, kept->target);

	if (holder != kept && (tree_writes_host(holder) || mount_is_stage(holder)) &&
	    text_equal(holder->bind.source, holder->target))
		return;
	planner_repeat_links(planner, store, origin);
	if (is_kept && !tree_at(&others, store->path)) {
		struct mount_op again = *kept;

		again.target = store->path;
		planner_mount(planner, again);
	} else if (!is_kept && is_read_only(&others, store->path)) {
		discard_writes(planner, store, origin);
	}
	LIST_EACH(part, found->pnpm_parts)
		if (!tree_at(&others, part->path) && part->links.count == store->links.count &&
		    (path_beneath(part->path, store->path) ? is_kept
							   : is_read_only(&others, part->path)))
			discard_writes(planner, part, origin);
}
