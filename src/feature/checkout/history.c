/* A checkout's snapshots: a file for each in its store, and the removal of old ones. */
#include <errno.h>
#include <fcntl.h>
#include <time.h>
#include <unistd.h>

#include "base/beneath.h"
#include "base/fd.h"
#include "base/path.h"
#include "base/sort.h"
#include "base/text.h"
#include "base/whole_file.h"
#include "feature/checkout/run.h"
#include "feature/checkout/snapshot.h"
#include "run/parser.h"
#include "store/prune.h"

#define PREFIX "snapshot-"
#define LARGEST_STORE (2LL << 30)

enum {
	VERSION = 1,
	MOST_SNAPSHOTS = 100,
	LARGEST_HISTORY = 1 << 30,
	MOST_PACK_FILES = 100,
	NANOSECONDS = 1000000000,
};

static void lay_out(struct codec *codec, void *value)
{
	struct snapshot *snapshot = value;
	uint32_t version = VERSION;

	CODE(codec, version);
	codec->is_broken |= version != VERSION;
	parser_code_text(codec, &snapshot->id);
	parser_code_text(codec, &snapshot->top);
	parser_code_text(codec, &snapshot->scope);
	codec_text(codec, &snapshot->git_directory);
	codec_text(codec, &snapshot->worktree);
	parser_code_text(codec, &snapshot->command);
	codec_text(codec, &snapshot->undoes);
	CODE(codec, snapshot->ended);
	codec_flag(codec, &snapshot->is_undone);
	CODE(codec, snapshot->refs_before);
	CODE(codec, snapshot->refs_after);
	parser_code_texts(codec, &snapshot->left_out);
	CODE_LENGTH(codec, snapshot->changes);
	LIST_EACH(change, snapshot->changes) {
		parser_code_text(codec, &change->path);
		CODE(codec, change->before);
		CODE(codec, change->after);
	}
}

static const char *path_of(const struct checkout *checkout, const struct snapshot *snapshot)
{
	return arena_format(checkout->arena, "%s/" PREFIX "%s", checkout->store, snapshot->id);
}

static int compare_ages(const void *left, const void *right)
{
	const int64_t first = ((const struct snapshot *)left)->ended;
	const int64_t second = ((const struct snapshot *)right)->ended;

	return (first < second) - (first > second);
}

int snapshots_read(const struct checkout *checkout, snapshot_list *snapshots, struct error *err)
{
	struct arena *arena = checkout->arena;
	const text_list names = fd_list_directory(arena, AT_FDCWD, checkout->store, PREFIX);

	if (errno && errno != ENOENT)
		return error_errno(err, "cannot list %s", checkout->store);
	LIST_EACH(name, names) {
		const char *path = path_join(arena, checkout->store, *name);
		AUTO_CLOSE int file = fd_open_exact(path, O_RDONLY);
		struct snapshot snapshot = {0};

		if (file < 0)
			return error_errno(err, "cannot read %s", path);
		if (codec_read(arena, lay_out, file, &snapshot, err) < 0) {
			error_set(err, EINVAL, "%s is damaged, or from another version of fortify",
				  path);
			return error_remedy(err, "use that version, or remove the file");
		}
		LIST_ADD(arena, *snapshots, snapshot);
	}
	LIST_SORT(*snapshots, compare_ages);
	return 0;
}

int snapshot_write(const struct checkout *checkout, const struct snapshot *snapshot,
		   struct error *err)
{
	const struct bytes bytes = codec_encode(checkout->arena, lay_out, snapshot);
	const struct whole_file file = {
		.directory = AT_FDCWD,
		.path = path_of(checkout, snapshot),
		.draft = path_join(checkout->arena, checkout->store, "draft"),
		.mode = 0600,
		.is_synced = true};

	return whole_file_save(&file, bytes.start, bytes.size, err);
}

void snapshot_remove(const struct checkout *checkout, const struct snapshot *snapshot)
{
	unlink(path_of(checkout, snapshot));
}

/* Returns its size. IDS may be NULL. */
static int64_t need(struct arena *arena, const struct inventory_entry *entry, text_list *ids)
{
	if (ids && snapshot_has(entry))
		LIST_ADD(arena, *ids, snapshot_id_text(arena, entry));
	return snapshot_has(entry) ? entry->size : 0;
}

static int64_t need_snapshot(struct arena *arena, const struct snapshot *snapshot, text_list *ids)
{
	int64_t size =
		need(arena, &snapshot->refs_before, ids) + need(arena, &snapshot->refs_after, ids);

	LIST_EACH(change, snapshot->changes)
		size += need(arena, &change->before, ids) + need(arena, &change->after, ids);
	return size;
}

static void need_inventory(struct arena *arena, const struct inventory *inventory, text_list *ids)
{
	need(arena, &inventory->attached, ids);
	LIST_EACH(directory, inventory->directories)
		INVENTORY_EACH(entry, *directory)
			need(arena, entry, ids);
}

/* One new pack replaces the FILES. It has what the snapshots and the stored inventories need. */
static int repack(const struct checkout *checkout, const snapshot_list *snapshots,
		  const char *packs, const text_list *files, struct error *err)
{
	struct arena *arena = checkout->arena;
	const struct repo repo = snapshot_repo(checkout);
	const text_list inventories = checkout_list_inventories(checkout);
	struct git_talk talk = {.words = GIT_WORDS("pack-objects", "--quiet", "--window=0",
						   path_join(arena, packs, "pack"))};
	text_list made = {0};

	LIST_EACH(snapshot, *snapshots)
		need_snapshot(arena, snapshot, &talk.input);
	LIST_EACH(path, inventories) {
		const struct inventory inventory = inventory_load(arena, *path);

		if (inventory.directories.count == 0)
			return error_set(err, EIO, "cannot read %s", *path);
		need_inventory(arena, &inventory, &talk.input);
	}
	TRY(git_talk(&repo, talk, &made, err));
	LIST_EACH(name, *files)
		if (made.count == 1 && !strstr(*name, made.items[0]))
			unlink(path_join(arena, packs, *name));
	return 0;
}

int snapshots_prune(const struct checkout *checkout, struct error *err)
{
	struct arena *arena = checkout->arena;
	const char *packs = path_join(arena, snapshot_repo(checkout).path, "objects/pack");
	const text_list files = fd_list_directory(arena, AT_FDCWD, packs, "");
	snapshot_list snapshots = {0};
	int64_t size = 0;
	size_t kept = 0;

	TRY(snapshots_read(checkout, &snapshots, err));
	LIST_EACH(snapshot, snapshots) {
		size += need_snapshot(arena, snapshot, NULL);
		if (kept == 0 || (kept < MOST_SNAPSHOTS && size <= LARGEST_HISTORY))
			kept++;
		else
			snapshot_remove(checkout, snapshot);
	}
	snapshots.count = kept;
	if (files.count <= MOST_PACK_FILES && size <= LARGEST_HISTORY &&
	    prune_measure(packs) <= LARGEST_STORE)
		return 0;
	return repack(checkout, &snapshots, packs, &files, err);
}

/*
 * The outermost directory at or above PATH that either inventory leaves out, or NULL. What is in
 * one that could not be read before the run must not pass for new.
 */
static const char *find_left_out(const struct checkout *checkout, const char *path)
{
	AUTO_ARENA struct arena arena = {0};
	const char *outermost = NULL;

	for (; *path; path = beneath_parent(&arena, path)) {
		const struct inventory_directory *before = inventory_find(&checkout->before, path);
		const struct inventory_directory *after = inventory_find(&checkout->after, path);
		const struct inventory_directory *found = after ? after : before;

		if (found && (inventory_is_left_out(found) || (before && before->error)))
			outermost = inventory_name(&found->self);
	}
	return outermost;
}

bool snapshot_is_same(const struct inventory_entry *left, const struct inventory_entry *right)
{
	if (left->mode != right->mode)
		return false;
	if (!S_ISREG(left->mode) && !S_ISLNK(left->mode))
		return true;
	return snapshot_has(left) && snapshot_has(right)
		       ? memcmp(&left->id, &right->id, sizeof(left->id)) == 0
		       : inventory_is_same_file(left, right);
}

static void add_change(const struct checkout *checkout, struct snapshot *snapshot,
		       const struct inventory_change *found)
{
	const struct inventory_entry nothing = {0};
	const struct snapshot_change change = {.path = found->path,
					       .before = found->before ? *found->before : nothing,
					       .after = found->after ? *found->after : nothing};
	const char *outer =
		snapshot_has(&change.before) ? NULL : find_left_out(checkout, change.path);
	text_list *left_out = &snapshot->left_out;

	if (snapshot_is_same(&change.before, &change.after) ||
	    (outer && inventory_is_private_copy(outer)))
		return;
	if (!outer)
		LIST_ADD(checkout->arena, snapshot->changes, change);
	else if (left_out->count == 0 || !text_equal(left_out->items[left_out->count - 1], outer))
		LIST_ADD(checkout->arena, *left_out, outer);
}

int snapshot_conclude(struct checkout *checkout, const inventory_changes *changes,
		      struct error *err)
{
	const struct run_record *run = &checkout->run;
	struct timespec now;

	TRY(snapshot_take(checkout, &checkout->after, NULL, err));
	clock_gettime(CLOCK_REALTIME, &now);

	struct snapshot snapshot = {.id = run->id,
				    .top = run->top,
				    .scope = run->scope,
				    .git_directory = run->git_directory,
				    .worktree = run->worktree,
				    .command = run->command,
				    .undoes = run->undoes,
				    .ended = now.tv_sec * NANOSECONDS + now.tv_nsec,
				    .refs_before = checkout->before.attached,
				    .refs_after = checkout->after.attached};

	LIST_EACH(change, *changes)
		add_change(checkout, &snapshot, change);
	if (snapshot.changes.count == 0 && snapshot.left_out.count == 0 &&
	    !snapshot_moves_refs(&snapshot))
		return 0;
	TRY(snapshot_write(checkout, &snapshot, err));
	checkout->has_snapshot = true;
	return 0;
}
