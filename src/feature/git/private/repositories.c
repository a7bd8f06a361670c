/* Bringing a sifted copy in: each repository by value, and then the files that stand alone. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/beneath.h"
#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"
#include "feature/git/private/private.h"
#include "repo/bring.h"
#include "repo/copy.h"
#include "repo/layout.h"

enum {
	LOCK_PATIENCE_MS = 2000
};

/* The git directory, in TOP, that has the objects and the shared refs for PATH. */
static const char *repository_of(struct arena *arena, int top, const char *path)
{
	do
		path = beneath_parent(arena, path);
	while (*path &&
	       !(list_find_directory(arena, path).kind == GIT_REPOSITORY && repo_is_at(top, path)));
	return path;
}

/* The outermost directory on the way to PATH that the command has made for a submodule, or NULL. */
static const char *new_module_of(const struct private_run *run, const char *path)
{
	const char *found = NULL;

	for (; *path; path = beneath_parent(run->arena, path))
		if (!beneath_type(run->base, path) &&
		    list_find_directory(run->arena, path).kind == GIT_REPOSITORY &&
		    !text_equal(list_checkout_of(run->arena, path), path) &&
		    repo_is_at(run->own, path))
			found = path;
	return found;
}

static int read_copy(const struct private_run *run, int top, const char *root,
		     struct repo_copy *copy, struct repo_state *state, struct error *err)
{
	AUTO_CLOSE int directory = beneath_open(top, root, O_RDONLY | O_DIRECTORY);
	struct repo_walk walk = {.arena = run->arena};
	struct repo_source source = {.objects_from = top == run->own ? directory : -1,
				     .uses_sha256 = guard_uses_sha256(run->arena, run->base, root)};

	TRY(repo_walk_entries(&walk, directory, err));
	TRY(repo_walk(&walk, directory, "FETCH_HEAD", err));
	LIST_EACH(path, walk.files)
		LIST_ADD(run->arena, source.files,
			 (struct repo_file){.from = directory, .path = *path});
	LIST_ADD(run->arena, source.lenders,
		 path_join(run->arena, run->guard.source,
			   beneath_join(run->arena, root, "objects")));
	TRY(repo_copy_fill(copy, run->path, &source, err));
	return repo_state_read(&copy->repo, state, err);
}

static const char *top_of(const struct private_run *run, const char *owner)
{
	const char **own = text_find(&run->guard.own, owner);
	const size_t index = own ? (size_t)(own - run->guard.own.items) : SIZE_MAX;

	return index < run->guard.own_tops.count && *run->guard.own_tops.items[index]
		       ? run->guard.own_tops.items[index]
		       : NULL;
}

/* Your git enters a submodule as soon as its index has that. */
static void disarm_new_gitlinks(const struct private_run *run, const char *root,
				const struct repo_state *from, const struct repo_state *into)
{
	struct arena *arena = run->arena;

	LIST_EACH(checkout, from->checkouts) {
		const char *top = top_of(
			run, *checkout->name ? beneath_join(arena, root, checkout->name) : root);
		const struct checkout *old = repo_checkout_of(into, checkout->name);
		const text_list added = repo_entries_only_in(arena, &checkout->entries,
							     old ? &old->entries : &(text_list){0});

		LIST_EACH(entry, added) {
			const char *path =
				top && text_after(*entry + 1, "160000 ")
					? path_clean(arena,
						     path_join(arena, top, repo_entry_path(*entry)))
					: NULL;

			if (path && path_beneath(path, top) && !text_find(&run->guard.tops, path))
				git_disarm(arena, path,
					   &(struct git_surroundings){.directories =
									      run->guard.guarded},
					   run->lines);
		}
	}
}

static void tell(void *listener, const char *line)
{
	const struct private_run *run = listener;

	LIST_ADD(run->arena, *run->lines, arena_text(run->arena, line));
}

static int bring_unreferenced(const struct private_run *run, const char *root,
			      const struct bring_request *request, struct error *err)
{
	const char *objects = beneath_join(run->arena, root, "objects");
	struct error damage;

	if (repo_bring_unreferenced(request, &damage) == 0)
		return 0;
	TRY(private_keep(run, objects,
			 arena_format(run->arena, "the objects that nothing refers to, since %s",
				      damage.text),
			 err));
	/* Should a later step fail, the next try must still find a repository. */
	beneath_copy_directory(run->base, run->own, objects);
	return 0;
}

static int bring_repository(const struct private_run *run, const char *root, struct error *err)
{
	struct arena *arena = run->arena;
	const struct repo host = repo_at(arena, path_join(arena, run->guard.source, root));
	const char *top = top_of(run, root);
	AUTO_REPO_COPY struct repo_copy own_copy = {0};
	AUTO_REPO_COPY struct repo_copy base_copy = {0};
	struct repo_state from = {0};
	struct repo_state base = {0};
	struct repo_state into = {0};

	/* `git submodule deinit` and `git rm` leave it; only a mistake removes it. */
	if (!repo_is_at(run->own, root))
		return 0;
	/* An editor's git holds it for a moment. */
	for (int left = LOCK_PATIENCE_MS / 10;
	     left > 0 && beneath_type(run->host, beneath_join(arena, root, "index.lock")); left--)
		poll(NULL, 0, 10);
	TRY(read_copy(run, run->own, root, &own_copy, &from, err));
	TRY(read_copy(run, run->base, root, &base_copy, &base, err));
	TRY(repo_state_read(&host, &into, err));
	disarm_new_gitlinks(run, root, &from, &into);

	const struct bring_request request = {
		.from = &from,
		.base = &base,
		.into = &into,
		.origin = "sandbox",
		.git = *root && top ? arena_format(arena, "git -C %s", text_quote(arena, top))
				    : "git",
		.listener = (void *)run,
		.tell = tell};

	TRY(repo_bring_in(&request, err));
	return bring_unreferenced(run, root, &request, err);
}

/* Under git's own lock, so that neither side's change is lost. */
static int merge_settings(const struct private_run *run, const char *path,
			  const struct git_entry *entry, struct error *err)
{
	struct arena *arena = run->arena;
	const char *name = beneath_name(path);
	const char *draft = arena_format(arena, "%s.lock", name);
	AUTO_CLOSE int parent = beneath_open(run->host, beneath_parent(arena, path), O_PATH);
	AUTO_CLOSE int lock = openat(parent, draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);

	if (lock < 0)
		return error_errno(err, "cannot lock %s", path);

	struct git_change change = guard_change(arena, &run->guard, path, entry, (struct bytes){0});
	struct git_verdict verdict = {0};
	struct stat model = {0};
	const bool is_there = fstatat(parent, name, &model, AT_SYMLINK_NOFOLLOW) == 0;
	const char *base = beneath_read(arena, run->base, path, LARGEST_GIT_FILE, NULL);

	change.base = base ? base : "";
	change.present = is_there ? beneath_read(arena, parent, name, LARGEST_GIT_FILE, NULL) : "";
	change.wanted.start =
		beneath_read(arena, run->own, path, LARGEST_GIT_FILE, &change.wanted.size);

	int result = change.present && change.wanted.start
			     ? list_judge_confined(arena, &change, &verdict, err)
			     : error_errno(err, "cannot read %s", path);

	if (result == 0 &&
	    ((is_there ? fchmod(lock, model.st_mode & ACCESSPERMS) : fstat(parent, &model)) < 0 ||
	     (geteuid() == 0 && fchown(lock, model.st_uid, model.st_gid) < 0) ||
	     fd_write_all(lock, verdict.stored.start, verdict.stored.size) < 0 ||
	     renameat(parent, draft, parent, name) < 0))
		result = error_errno(err, "cannot write %s", path);
	if (result < 0) {
		unlinkat(parent, draft, 0);
		return result;
	}
	LIST_EACH(remote, verdict.remotes)
		tell((void *)run,
		     arena_format(arena, GUARD_NEW_REMOTE, text_quote(arena, *remote)));
	return verdict.objection ? private_keep(run, path, verdict.objection, err) : 0;
}

static int move_in(const struct private_run *run, const char *path, struct error *err)
{
	const char *above = beneath_parent(run->arena, path);
	AUTO_CLOSE int from = beneath_open(run->own, above, O_PATH);
	AUTO_CLOSE int to = beneath_copy_directory(run->own, run->host, above) < 0
				    ? -1
				    : beneath_open(run->host, above, O_PATH);

	return renameat(from, beneath_name(path), to, beneath_name(path)) < 0
		       ? error_errno(err, "cannot write %s", path)
		       : 0;
}

static int keep_clash(const struct private_run *run, const char *path, struct error *err)
{
	return private_keep(
		run, path,
		arena_format(
			run->arena, "a change to %s, which you have changed too",
			text_quote(run->arena, path_join(run->arena, run->guard.source, path))),
		err);
}

static int bring_file(const struct private_run *run, const char *path, enum repo_part part,
		      struct error *err)
{
	const struct git_entry entry = private_find(run, path, false);
	const bool is_untouched = private_files_agree(run->base, run->host, path);

	if (!beneath_type(run->own, path)) {
		AUTO_CLOSE int parent =
			beneath_open(run->host, beneath_parent(run->arena, path), O_PATH);

		if (entry.kind == GIT_NOTE && is_untouched)
			unlinkat(parent, beneath_name(path), 0);
		return 0;
	}
	if (entry.content == CONTENT_SETTINGS && !(entry.is_new && is_untouched))
		return merge_settings(run, path, &entry, err);
	if (is_untouched || part == PART_NOTE)
		return move_in(run, path, err);
	return entry.kind == GIT_OBJECT || private_files_agree(run->own, run->host, path)
		       ? 0
		       : keep_clash(run, path, err);
}

static int bring_new_module(const struct private_run *run, const char *path, struct error *err)
{
	return beneath_type(run->host, path) ? keep_clash(run, path, err) : move_in(run, path, err);
}

int private_bring_in(const struct private_run *run, struct error *err)
{
	struct arena *arena = run->arena;
	text_list changed = {0};
	text_list roots = {0};
	text_list modules = {0};
	text_list files = {0};
	text_list logs = {0};

	TRY(private_sift(run, &changed, err));
	LIST_EACH(path, changed) {
		const char *module = new_module_of(run, *path);
		const char *root = repository_of(arena, run->base, *path);

		if (!module && text_equal(beneath_name(*path), "FETCH_HEAD") &&
		    !text_find(&roots, root))
			LIST_ADD(arena, roots, root);
		if (!module && private_find(run, *path, false).kind == GIT_LOG &&
		    private_files_agree(run->base, run->host, *path))
			LIST_ADD(arena, logs, *path);
		if (module && !text_find(&modules, module))
			LIST_ADD(arena, modules, module);
		else if (!module && repo_part_of(beneath_rest(*path, root)) <= PART_NOTE)
			LIST_ADD(arena, files, *path);
		else if (!module && !text_find(&roots, root))
			LIST_ADD(arena, roots, root);
	}
	LIST_EACH(root, roots)
		TRY(bring_repository(run, *root, err));
	LIST_EACH(path, logs)
		TRY(private_bring_steps(run, *path, err));
	LIST_EACH(path, modules)
		TRY(bring_new_module(run, *path, err));
	LIST_EACH(path, files)
		TRY(bring_file(
			run, *path,
			repo_part_of(beneath_rest(*path, repository_of(arena, run->base, *path))),
			err));
	return 0;
}
