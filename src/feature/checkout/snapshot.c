/* What a snapshot has, and storing it. Git gets the files' bytes, and sees none of the checkout. */
#include "feature/checkout/snapshot.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "base/beneath.h"
#include "base/fd.h"
#include "base/path.h"
#include "base/sort.h"
#include "base/text.h"
#include "feature/checkout/run.h"
#include "repo/copy.h"
#include "repo/layout.h"
#include "run/parser.h"

enum {
	LARGEST_FILE = 128 << 20,
	LARGEST_SNAPSHOT = 1 << 30,
	LARGEST_IGNORED = 32 << 20, /* A file, or a directory with all that is in it. */
	MOST_IGNORED_FILES = 1000,
	LARGEST_BATCH = 64 << 20,
	FILES_WORTH_A_LINE = 5000,
	ID_DIGITS = 2 * sizeof(struct blob_id),
};

struct file {
	struct inventory_entry *entry;
	const char *path;
};

typedef LIST(struct file) file_list;

/* The input for one run of git fast-import. */
struct batch {
	struct checkout *checkout;
	int stream;
	size_t size;
	LIST(struct inventory_entry *) entries;
	struct error *err;
};

struct repo snapshot_repo(const struct checkout *checkout)
{
	return (struct repo){.arena = checkout->arena,
			     .path = path_join(checkout->arena, checkout->store, "git")};
}

const char *snapshot_id_text(struct arena *arena, const struct inventory_entry *entry)
{
	char *text = arena_alloc(arena, ID_DIGITS + 1);

	for (size_t i = 0; i < ID_DIGITS; i++)
		text[i] = "0123456789abcdef"[entry->id.bytes[i / 2] >> (i % 2 ? 0 : 4) & 15];
	return text;
}

static int make_repo(const struct checkout *checkout, const char *path, struct error *err)
{
	AUTO_REPO_COPY struct repo_copy copy = {0};

	if (access(path, F_OK) == 0)
		return 0;
	TRY(repo_copy_make(&copy, checkout->store, false, err));
	return rename(copy.repo.path, path) < 0 ? error_errno(err, "cannot make %s", path) : 0;
}

/* git leaves what it has written, which may be all the room that the disk had. */
static int remove_drafts(const struct repo *repo, const struct error *err)
{
	const char *packs = path_join(repo->arena, repo->path, "objects/pack");
	const text_list names = fd_list_directory(repo->arena, AT_FDCWD, packs, "tmp_");

	LIST_EACH(name, names)
		unlink(path_join(repo->arena, packs, *name));
	return -err->code;
}

static int flush(struct batch *batch)
{
	const struct repo repo = snapshot_repo(batch->checkout);
	AUTO_CLOSE int stream = fd_take(&batch->stream);
	AUTO_CLOSE int ids = fd_from_bytes("", 0);

	if (batch->entries.count == 0)
		return 0;
	TRY(make_repo(batch->checkout, repo.path, batch->err));
	if (ids < 0 || lseek(stream, 0, SEEK_SET) < 0)
		return error_errno(batch->err, "cannot run git");
	if (git_run(&repo, GIT_WORDS("fast-import", "--quiet", "--depth=0"), stream, ids,
		    batch->err) < 0)
		return remove_drafts(&repo, batch->err);
	lseek(ids, 0, SEEK_SET);

	const char *line = fd_read_all(repo.arena, ids, INT_MAX, NULL);

	if (!line || strlen(line) != batch->entries.count * (ID_DIGITS + 1))
		return error_set(batch->err, EIO, "git fast-import has not stored every file");
	LIST_EACH(entry, batch->entries) {
		for (size_t i = 0; i < sizeof(struct blob_id); i++, line += 2)
			(*entry)->id.bytes[i] =
				(unsigned char)strtol((char[]){line[0], line[1], 0}, NULL, 16);
		line++;
	}
	batch->entries.count = batch->size = 0;
	batch->checkout->has_stored = true;
	return 0;
}

static int store(struct batch *batch, struct inventory_entry *entry, struct bytes bytes)
{
	if (batch->stream < 0)
		batch->stream = fd_from_bytes("", 0);
	if (batch->stream < 0 ||
	    dprintf(batch->stream, "blob\nmark :1\ndata %zu\n", bytes.size) < 0 ||
	    fd_write_all(batch->stream, bytes.start, bytes.size) < 0 ||
	    dprintf(batch->stream, "\nget-mark :1\n") < 0)
		return error_errno(batch->err, "cannot pass a file to git");
	LIST_ADD(batch->checkout->arena, batch->entries, entry);
	batch->size += bytes.size;
	return batch->size > LARGEST_BATCH ? flush(batch) : 0;
}

static int store_file(struct batch *batch, const struct file *file)
{
	AUTO_ARENA struct arena arena = {0};
	const bool is_link = S_ISLNK(file->entry->mode);
	AUTO_CLOSE int fd =
		inventory_open(batch->checkout->top, file->path, is_link ? O_PATH : O_RDONLY);
	char target[PATH_MAX];
	struct bytes bytes = {0};

	if (fd >= 0 && is_link) {
		const ssize_t length = readlinkat(fd, "", target, sizeof(target));

		bytes = (struct bytes){.start = length > 0 ? target : NULL, .size = (size_t)length};
	} else if (fd >= 0) {
		bytes.start = fd_read_all(&arena, fd, LARGEST_FILE, &bytes.size);
	}
	if (bytes.start)
		return store(batch, file->entry, bytes);
	if (errno == EACCES)
		file->entry->marks |= MARK_LEFT_OUT;
	else if (errno != ENOENT && errno != ENOTDIR && errno != ELOOP && errno != EISDIR &&
		 errno != EFBIG) /* With those, it has changed since the inventory. */
		return error_errno(batch->err, "cannot read %s", file->path);
	return 0;
}

void snapshot_code_git_files(struct codec *codec, void *files)
{
	git_files *list = files;

	CODE_LENGTH(codec, *list);
	LIST_EACH(file, *list) {
		parser_code_text(codec, &file->path);
		codec_blob(codec, &file->contents.start, &file->contents.size);
	}
}

/* Of the reflogs, only the stash. Other worktrees are not this run's business. */
static int list_git_files(struct repo_walk *walk, int directory, const char *worktree,
			  struct error *err)
{
	const text_list entries = repo_list_entries(walk->arena, directory, false);

	LIST_EACH(entry, entries)
		if (!text_equal(beneath_name(*entry), "logs") &&
		    (!strchr(*entry, '/') || (*worktree && beneath_rest(*entry, worktree))))
			TRY(repo_walk(walk, directory, *entry, err));
	return repo_walk(walk, directory, "logs/refs/stash", err);
}

/* The stamp of the inventory's attachment is a digest of those of the files. */
static int store_git_files(struct batch *batch, struct inventory *inventory)
{
	AUTO_ARENA struct arena arena = {0};
	const struct run_record *run = &batch->checkout->run;
	AUTO_CLOSE int directory =
		run->git_directory ? fd_open_exact(run->git_directory, O_PATH | O_DIRECTORY) : -1;
	struct repo_walk walk = {.arena = &arena};
	git_files files = {0};
	uint64_t digest = 0;

	if (directory >= 0)
		TRY(list_git_files(&walk, directory, run->worktree, batch->err));
	LIST_EACH(path, walk.files) {
		struct stat status = {0};

		fstatat(directory, *path, &status, AT_SYMLINK_NOFOLLOW);
		digest = digest * 31 + text_digest(*path) + status.st_ino +
			 (uint64_t)inventory_describe(&status).stamp;
	}
	if (inventory->attached.stamp == (int64_t)digest && snapshot_has(&inventory->attached))
		return 0;
	LIST_EACH(path, walk.files) {
		struct git_file file = {.path = *path};
		const char *ref = repo_linked_ref(&arena, directory, *path);

		file.contents.start = ref ? arena_format(&arena, "ref: %s\n", ref)
					  : beneath_read(&arena, directory, *path, LARGEST_FILE,
							 &file.contents.size);
		if (ref)
			file.contents.size = strlen(file.contents.start);
		if (file.contents.start)
			LIST_ADD(&arena, files, file);
		else if (errno == EMFILE || errno == ENOMEM || errno == EIO)
			return error_errno(batch->err, "cannot read %s", *path);
	}

	const struct bytes bytes = codec_encode(&arena, snapshot_code_git_files, &files);

	inventory->attached =
		(struct inventory_entry){.stamp = (int64_t)digest, .size = (int64_t)bytes.size};
	inventory->is_unsaved = true;
	return store(batch, &inventory->attached, bytes);
}

/* It is not stored yet, and nothing is known against that. */
static bool is_pending(const struct inventory_entry *entry)
{
	return (S_ISREG(entry->mode) || S_ISLNK(entry->mode)) && !snapshot_has(entry) &&
	       !(entry->marks & MARK_LEFT_OUT);
}

static file_list list_pending(struct arena *arena, const struct inventory *inventory,
			      int64_t *stored)
{
	file_list files = {0};

	*stored = 0;
	LIST_EACH(directory, inventory->directories) {
		if ((*directory)->is_bulk)
			continue;
		INVENTORY_EACH(entry, *directory)
			if (snapshot_has(entry))
				*stored += entry->size;
			else if (is_pending(entry))
				LIST_ADD(arena, files,
					 (struct file){
						 .entry = entry,
						 .path = inventory_path(arena, *directory, entry)});
	}
	return files;
}

/* FIRST is the place of an ignored directory in the inventory. */
static void leave_out_if_large(struct inventory *inventory, size_t first)
{
	struct inventory_directory **directories = inventory->directories.items;
	const char *top = inventory_name(&directories[first]->self);
	size_t end = first;
	int64_t size = 0;
	size_t count = 0;

	for (; end < inventory->directories.count &&
	       beneath_rest(inventory_name(&directories[end]->self), top);
	     end++) {
		if (directories[end]->is_bulk)
			continue;
		count += directories[end]->count;
		INVENTORY_EACH(entry, directories[end])
			size += entry->size > LARGEST_IGNORED ? LARGEST_IGNORED + 1 : entry->size;
	}
	for (size_t i = first; i < end && (size > LARGEST_IGNORED || count > MOST_IGNORED_FILES);
	     i++) {
		directories[i]->self.marks |= MARK_LEFT_OUT;
		INVENTORY_EACH(entry, directories[i])
			if (is_pending(entry))
				entry->marks |= MARK_LEFT_OUT;
	}
}

/* If git cannot tell, as when the index is broken, nothing counts as ignored. */
static void leave_out_ignored(const struct checkout *checkout, struct inventory *inventory,
			      const file_list *pending)
{
	text_list ignored = {0};
	struct error unused;

	checkout_ask_ignored(checkout, &(text_list){0}, GIT_WORDS("--directory"), &ignored,
			     &unused);
	text_sort(&ignored);
	LIST_EACH(file, *pending)
		if (file->entry->size > LARGEST_IGNORED && text_search(&ignored, file->path))
			file->entry->marks |= MARK_LEFT_OUT;
	LIST_EACH(directory, inventory->directories)
		(*directory)->self.marks &= ~MARK_LEFT_OUT;
	LIST_EACH(directory, inventory->directories)
		if (!((*directory)->self.marks & MARK_LEFT_OUT) &&
		    text_search(&ignored, arena_format(checkout->arena, "%s/",
						       inventory_name(&(*directory)->self))))
			leave_out_if_large(inventory,
					   (size_t)(directory - inventory->directories.items));
}

static int compare_sizes(const void *left, const void *right)
{
	const int64_t first = ((const struct file *)left)->entry->size;
	const int64_t second = ((const struct file *)right)->entry->size;

	return (first > second) - (first < second);
}

/* The caches of Python's tools are everywhere, and no one misses them. */
static void note_left_out(struct arena *arena, struct inventory_entry *entry, const char *path,
			  text_list *paths)
{
	if (!(entry->marks & MARK_SAID) && !inventory_is_private_copy(path) &&
	    fnmatch("@(__pycache__|.*_cache)", beneath_name(path), FNM_EXTMATCH) != 0)
		LIST_ADD(arena, *paths, path);
	entry->marks |= MARK_SAID;
}

static void say_left_out(struct arena *arena, struct inventory *inventory, struct report *report)
{
	const char *outer = NULL;
	text_list paths = {0};

	LIST_EACH(each, inventory->directories) {
		const char *path = inventory_name(&(*each)->self);

		if (outer && beneath_rest(path, outer))
			continue;
		if (inventory_is_left_out(*each) || (*each)->error) {
			note_left_out(arena, &(*each)->self, outer = path, &paths);
			continue;
		}
		INVENTORY_EACH(entry, *each)
			if (entry->marks & MARK_LEFT_OUT)
				note_left_out(arena, entry, inventory_path(arena, *each, entry),
					      &paths);
	}
	if (paths.count == 0)
		return;
	inventory->is_unsaved = true;
	report_say(
		report, RUN_HINT,
		arena_format(arena, "snapshots leave out %s", checkout_name_some(arena, &paths)));
}

int snapshot_take(struct checkout *checkout, struct inventory *inventory, struct report *report,
		  struct error *err)
{
	struct arena *arena = checkout->arena;
	struct batch batch = {.checkout = checkout, .stream = -1, .err = err};
	int64_t size = 0;
	file_list files = list_pending(arena, inventory, &size);
	const struct inventory_directory *top = inventory_find(inventory, "");
	int result = 0;

	if (top && top->error) {
		errno = top->error;
		return error_errno(err, "cannot read %s", checkout->run.top);
	}
	if (files.count > 0) {
		inventory->is_unsaved = true;
		leave_out_ignored(checkout, inventory, &files);
		files = list_pending(arena, inventory, &size);
	}
	if (report && files.count > FILES_WORTH_A_LINE)
		checkout_say_now(
			report, RUN_HINT,
			arena_format(arena, "recording %zu files for fortify undo", files.count));
	LIST_SORT(files, compare_sizes);
	LIST_EACH(file, files)
		if (file->entry->size > LARGEST_FILE ||
		    (size += file->entry->size) > LARGEST_SNAPSHOT)
			file->entry->marks |= MARK_LEFT_OUT;
		else if (result == 0)
			result = store_file(&batch, file);
	if (result == 0)
		result = store_git_files(&batch, inventory);
	if (result == 0)
		result = flush(&batch);
	fd_close(&batch.stream);
	if (result == 0 && report)
		say_left_out(arena, inventory, report);
	return result;
}
