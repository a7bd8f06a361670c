/* Objects pass as in a fetch: one git packs them, and the other takes nothing on trust. */
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/beneath.h"
#include "base/fd.h"
#include "base/text.h"
#include "base/whole_file.h"
#include "repo/copy.h"
#include "repo/merger.h"

/* Old histories have such flaws, which do no harm. */
#define STRICT                                                                                     \
	"--strict=badDate=ignore,badEmail=ignore,badName=ignore,badTimezone=ignore,"               \
	"missingEmail=ignore,missingNameBeforeEmail=ignore,missingSpaceBeforeDate=ignore,"         \
	"missingSpaceBeforeEmail=ignore,zeroPaddedDate=ignore,zeroPaddedFilemode=ignore"

#define AUTO_IMPORTER __attribute__((cleanup(close_importer)))

enum {
	LARGEST_FILE = 256 << 20
};

struct importer {
	struct merger *merger;
	struct arena *arena;
	const struct repo_state *from, *into;
	int source, target; /* Their directories. */
	text_list needed;
	text_list named; /* In files of FROM's, which may name what is long gone. */
	bool is_partial; /* INTO is a partial clone, and may lack what a remote has. */
	struct error *err;
};

static void need(struct importer *importer, const char *value)
{
	if (repo_value_is_id(value))
		LIST_ADD(importer->arena, importer->needed, value);
}

/* Only such a file may name a fetched commit, or the stash of a rebase. */
static void note_named(struct importer *importer, const char *path)
{
	const char *text =
		beneath_read(importer->arena, importer->source, path, LARGEST_FILE, NULL);
	const text_list lines = text_split(importer->arena, text ? text : "", "\n");

	LIST_EACH(line, lines) {
		const char *id = git_leading_id(importer->arena, *line);

		if (id)
			LIST_ADD(importer->arena, importer->named, id);
	}
}

static void need_checkout(struct importer *importer, const struct checkout_change *change)
{
	const text_list entries =
		repo_entries_only_in(importer->arena, &change->new->entries,
				     change->old ? &change->old->entries : &(text_list){0});

	need(importer, change->new->value.commit);
	LIST_EACH(ref, change->new->operation_refs)
		need(importer, ref->value);
	LIST_EACH(path, change->new->operation_files)
		note_named(importer, *path);
	LIST_EACH(entry, entries) {
		const char *id = git_leading_id(importer->arena, strchrnul(*entry, ' ') + 1);

		/* A submodule's commit is in another repository. */
		if (id && !text_after(*entry + 1, "160000"))
			LIST_ADD(importer->arena,
				 *(importer->is_partial ? &importer->named : &importer->needed),
				 id);
	}
}

/* Git says that it has this one even where git fsck would miss it. */
static bool is_empty_tree(const char *id)
{
	return text_equal(id, GIT_EMPTY_TREE_SHA1) || text_equal(id, GIT_EMPTY_TREE_SHA256);
}

static int find_missing(struct importer *importer, const text_list *ids, text_list *missing)
{
	text_list lines = {0};

	*missing = (text_list){0};
	if (ids->count == 0)
		return 0;
	TRY(git_talk(&importer->into->repo,
		     (struct git_talk){.words = GIT_WORDS("cat-file", "--buffer",
							  "--batch-check=%(objectname)"),
				       .input = *ids},
		     &lines, importer->err));
	LIST_EACH(line, lines) {
		const char *id = git_leading_id(importer->arena, *line);

		if (id && (!text_equal(id, *line) || is_empty_tree(id)))
			LIST_ADD(importer->arena, *missing, id);
	}
	return 0;
}

static int write_shallow(struct importer *importer, const text_list *commits)
{
	const char *text =
		arena_format(importer->arena, "%s\n", text_join(importer->arena, commits, "\n"));
	const struct whole_file file = {.directory = importer->target,
					.path = "shallow",
					.draft = "shallow-fortify",
					.mode = 0644,
					.is_synced = true};

	if ((commits->count ? whole_file_write(&file, text, strlen(text))
			    : unlinkat(importer->target, file.path, 0)) < 0)
		return error_errno(importer->err, "cannot write %s/shallow",
				   importer->into->repo.path);
	return 0;
}

/* A commit that INTO has must keep its parents, or else git would prune them. */
static int add_shallow(struct importer *importer, text_list *shallow)
{
	text_list candidates = {0};
	text_list added = {0};

	LIST_EACH(id, importer->into->shallow)
		LIST_ADD(importer->arena, *shallow, *id);
	LIST_EACH(id, importer->from->shallow)
		if (repo_value_is_id(*id) && !text_search(&importer->into->shallow, *id))
			LIST_ADD(importer->arena, candidates, *id);
	TRY(find_missing(importer, &candidates, &added));
	LIST_EACH(id, added)
		LIST_ADD(importer->arena, *shallow, *id);
	return added.count ? write_shallow(importer, shallow) : 0;
}

/* Those of INTO's shallow commits whose parents FROM has fetched. */
static text_list find_deepened(struct importer *importer)
{
	text_list deepened = {0};

	LIST_EACH(id, importer->into->shallow)
		if (text_search(&importer->merger->request->base->shallow, *id) &&
		    !text_search(&importer->from->shallow, *id))
			LIST_ADD(importer->arena, deepened, *id);
	return deepened;
}

static void add_all(struct arena *arena, text_list *to, const text_list *more)
{
	LIST_EACH(each, *more)
		LIST_ADD(arena, *to, *each);
}

static void exclude_known(struct importer *importer, text_list *revisions)
{
	LIST_EACH(each, importer->into->values)
		if (repo_value_is_id(each->value))
			LIST_ADD(importer->arena, *revisions,
				 arena_format(importer->arena, "^%s", each->value));
}

static int list_objects(struct importer *importer, const text_list *deepened, text_list *objects)
{
	struct arena *arena = importer->arena;
	struct git_talk talk = {
		.words = GIT_WORDS("rev-list", "--objects", "--no-object-names", "--ignore-missing",
				   importer->is_partial ? "--missing=allow-any" : "--missing=error",
				   "--stdin")};

	add_all(arena, &talk.input, &importer->needed);
	add_all(arena, &talk.input, &importer->named);
	add_all(arena, &talk.input, deepened);
	if (talk.input.count == 0)
		return 0;
	if (deepened->count == 0)
		exclude_known(importer, &talk.input);
	if (git_talk(&importer->from->repo, talk, objects, importer->err) == 0)
		return 0;
	return error_remedy(
		importer->err,
		"if you have pruned that object, fetch it from another clone and apply again; or else commit the applied files yourself");
}

static int send_objects(struct importer *importer, const text_list *objects)
{
	const char *lines =
		arena_format(importer->arena, "%s\n", text_join(importer->arena, objects, "\n"));
	AUTO_CLOSE int list = fd_from_bytes(lines, strlen(lines));
	AUTO_CLOSE int pack =
		openat(importer->source, "outgoing", O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);

	if (list < 0 || pack < 0)
		return error_errno(importer->err, "cannot write to %s", importer->from->repo.path);
	TRY(git_run(&importer->from->repo,
		    GIT_WORDS("pack-objects", "--quiet", "--stdout", "--delta-base-offset"), list,
		    pack, importer->err));
	lseek(pack, 0, SEEK_SET);
	return git_run(&importer->into->repo,
		       importer->is_partial
			       ? GIT_WORDS("index-pack", "--stdin", "--fsck-objects", "--promisor")
			       : GIT_WORDS("index-pack", "--stdin", STRICT),
		       pack, -1, importer->err);
}

static int check_connected(struct importer *importer, const text_list *tips)
{
	struct git_talk talk = {.words = GIT_WORDS("rev-list", "--objects", "--quiet",
						   importer->is_partial
							   ? "--exclude-promisor-objects"
							   : "--missing=error",
						   "--stdin")};

	if (tips->count == 0)
		return 0;
	add_all(importer->arena, &talk.input, tips);
	exclude_known(importer, &talk.input);
	return git_talk(&importer->into->repo, talk, NULL, importer->err);
}

/* FROM's word that it has their parents is not enough. */
static int deepen(struct importer *importer, const text_list *shallow, const text_list *deepened)
{
	text_list left = {0};
	text_list parents = {0};

	LIST_EACH(id, *deepened) {
		text_list lines = {0};

		TRY(git_talk(&importer->into->repo,
			     (struct git_talk){.words = GIT_WORDS("cat-file", "commit", *id)},
			     &lines, importer->err));
		for (size_t i = 1; i < lines.count && text_after(lines.items[i], "parent "); i++)
			LIST_ADD(importer->arena, parents, text_after(lines.items[i], "parent "));
	}
	TRY(check_connected(importer, &parents));
	LIST_EACH(id, *shallow)
		if (!text_search(deepened, *id))
			LIST_ADD(importer->arena, left, *id);
	return write_shallow(importer, &left);
}

static bool has_promisor(struct arena *arena, int directory)
{
	const text_list names = beneath_list(arena, directory, "objects/pack");

	LIST_EACH(name, names)
		if (fnmatch("*.promisor", *name, 0) == 0)
			return true;
	return false;
}

static void find_needed(struct importer *importer, const text_list *logged)
{
	const struct merger *merger = importer->merger;

	add_all(importer->arena, &importer->needed, logged);
	LIST_EACH(ref, merger->refs)
		need(importer, ref->new);
	LIST_EACH(stash, merger->new_stashes)
		need(importer, stash->key);
	LIST_EACH(change, merger->checkouts)
		need_checkout(importer, change);
	note_named(importer, "FETCH_HEAD");
}

static void close_importer(struct importer *importer)
{
	fd_close(&importer->source);
	fd_close(&importer->target);
}

static struct importer open_importer(struct merger *merger)
{
	const struct bring_request *request = merger->request;
	const int target = fd_open_exact(request->into->repo.path, O_PATH);

	return (struct importer){.merger = merger,
				 .arena = merger->arena,
				 .from = request->from,
				 .into = request->into,
				 .source = fd_open_exact(request->from->repo.path, O_PATH),
				 .target = target,
				 .is_partial = has_promisor(merger->arena, target),
				 .err = merger->err};
}

int merger_import(struct merger *merger, const text_list *logged)
{
	AUTO_IMPORTER struct importer importer = open_importer(merger);
	const text_list deepened = find_deepened(&importer);
	text_list shallow = {0};
	text_list objects = {0};
	text_list missing = {0};

	find_needed(&importer, logged);
	TRY(list_objects(&importer, &deepened, &objects));
	TRY(find_missing(&importer, &objects, &missing));
	TRY(add_shallow(&importer, &shallow));
	if (missing.count > 0)
		TRY(send_objects(&importer, &missing));
	TRY(check_connected(&importer, &importer.needed));
	return deepened.count ? deepen(&importer, &shallow, &deepened) : 0;
}

int repo_bring_unreferenced(const struct bring_request *request, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	struct merger merger = {.arena = &arena, .request = request, .err = err};
	AUTO_IMPORTER struct importer importer = open_importer(&merger);
	const struct repo own = repo_in_checkout(request->from, COPY_OWN);
	text_list objects = {0};
	text_list missing = {0};

	TRY(git_talk(
		&own,
		(struct git_talk){.words = GIT_WORDS("cat-file", "--buffer", "--batch-all-objects",
						     "--batch-check=%(objectname)")},
		&objects, err));
	TRY(find_missing(&importer, &objects, &missing));
	return missing.count ? send_objects(&importer, &missing) : 0;
}
