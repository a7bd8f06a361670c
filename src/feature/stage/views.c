#include "feature/stage/views.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"
#include "feature/stage/changes.h"
#include "feature/stage/links.h"
#include "repo/bring.h"
#include "repo/layout.h"

#define VALUES "values" /* Its words are keys and values in turn. */
#define SPARE_INDEX "spare-index"

enum {
	LARGEST_SETTINGS = 16 << 20,
};

/* Whether the overlay would show the file of a lower layer at PATH. */
static bool shows_through(struct arena *arena, int upper, const char *path)
{
	if (beneath_type(upper, path))
		return false;
	for (const char *above = beneath_parent(arena, path);;
	     above = beneath_parent(arena, above)) {
		const unsigned int type = beneath_type(upper, above);

		if (type && (!S_ISDIR(type) || changes_is_opaque(upper, above)))
			return false;
		if (!*above)
			return true;
	}
}

/*
 * Without a baseline during the run, the host may have written a loose ref after the command had
 * packed its own value, which that would hide.
 */
static bool hides_packed_ref(int upper, int lower, const char *path)
{
	struct version packed;
	struct version loose;

	return text_after(path, "refs/") && changes_look(upper, "packed-refs", &packed) == 0 &&
	       S_ISREG(packed.mode) && changes_look(lower, path, &loose) == 0 &&
	       loose.modified >= packed.modified;
}

/* UPPER is -1 for the baseline alone. */
static int copy_layers(const struct stage *stage, const char *root, const struct baseline *baseline,
		       int upper, struct repo_copy *copy, struct error *err)
{
	struct arena *arena = &copy->arena;
	AUTO_CLOSE int host = baseline_open(stage, NULL, root);
	AUTO_CLOSE int lower = baseline_open(stage, baseline ? STAGE_BASELINE : NULL, root);
	const char *objects = beneath_join(arena, root, "objects");
	const char *settings = beneath_read(arena, host, "config", LARGEST_SETTINGS, NULL);
	const bool is_doubtful = !baseline || baseline->is_doubtful;
	struct repo_source source = {
		.objects_from = upper,
		.uses_sha256 = repo_uses_sha256(
			settings ? settings
				 : beneath_read(arena, upper, "config", LARGEST_SETTINGS, NULL)),
		.may_lack_tables = is_doubtful};
	struct repo_walk staged = {.arena = arena};
	struct repo_walk old = {.arena = arena};

	TRY(repo_walk_entries(&staged, upper, err));
	TRY(repo_walk(&staged, upper, "FETCH_HEAD", err));
	TRY(repo_walk_entries(&old, lower, err));
	LIST_EACH(path, old.files)
		if (shows_through(arena, upper, *path) &&
		    !(is_doubtful && hides_packed_ref(upper, lower, *path)))
			LIST_ADD(arena, source.files,
				 (struct repo_file){.from = lower, .path = *path});
	LIST_EACH(path, staged.files)
		LIST_ADD(arena, source.files, (struct repo_file){.from = upper, .path = *path});
	if (repo_is_at(host, ""))
		LIST_ADD(arena, source.lenders, path_join(arena, stage->directory, objects));
	if (baseline)
		LIST_ADD(arena, source.lenders,
			 arena_format(arena, "%s/" STAGE_BASELINE "/%s", stage->path, objects));
	return repo_copy_fill(copy, stage->path, &source, err);
}

int views_copy_base(const struct stage *stage, const char *root, const struct baseline *baseline,
		    struct repo_copy *copy, struct error *err)
{
	return copy_layers(stage, root, baseline, -1, copy, err);
}

static const char *digest_index(struct repo_copy *copy, const char *checkout)
{
	copy->repo.checkout = checkout;
	copy->repo.is_bounded = true;
	return repo_digest_index(&copy->repo);
}

bool views_indexes_agree(const struct stage *stage, const char *root,
			 const struct baseline *baseline, const char *checkout)
{
	AUTO_VIEWS struct views views = {0};
	AUTO_CLOSE int upper = baseline_open(stage, STAGE_UPPER, root);
	struct error ignored;

	if (copy_layers(stage, root, baseline, upper, &views.staged_copy, &ignored) < 0 ||
	    views_copy_base(stage, root, baseline, &views.base_copy, &ignored) < 0)
		return false;

	const char *staged = digest_index(&views.staged_copy, checkout);

	return staged && text_equal(staged, digest_index(&views.base_copy, checkout));
}

static const char *values_of(struct arena *arena, const struct stage *stage,
			     const struct baseline *baseline)
{
	return path_join(arena, path_beneath(baseline->records, stage->path), VALUES);
}

static int read_values(struct arena *arena, const struct stage *stage,
		       const struct baseline *baseline, repo_values *values, struct error *err)
{
	text_list words = {0};

	TRY(stage_read_words(arena, stage, values_of(arena, stage, baseline), &words, err));
	if (words.count > 0)
		*values = (repo_values){0};
	for (size_t i = 0; i + 1 < words.count; i += 2)
		LIST_ADD(arena, *values,
			 (struct repo_value){.key = words.items[i], .value = words.items[i + 1]});
	return 0;
}

int views_record_base(const struct stage *stage, const struct baseline *baseline,
		      const repo_values *values, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	text_list words = {0};

	LIST_EACH(each, *values) {
		LIST_ADD(&arena, words, each->key);
		LIST_ADD(&arena, words, each->value);
	}
	return stage_write_words(stage, values_of(&arena, stage, baseline), &words, err);
}

/* "" if it has none. Git notes in the index trees that only the COPY has, so that is put back. */
static const char *tree_of_index(struct repo_copy *copy, const struct repo *checkout)
{
	const char *index = beneath_join(&copy->arena, checkout->checkout, "index");
	text_list tree = {0};
	struct error ignored;

	unlinkat(copy->directory, SPARE_INDEX, 0);
	if (linkat(copy->directory, index, copy->directory, SPARE_INDEX, 0) < 0)
		return "";
	git_talk(checkout, (struct git_talk){.words = GIT_WORDS("write-tree")}, &tree, &ignored);
	renameat(copy->directory, SPARE_INDEX, copy->directory, index);
	return tree.count ? tree.items[0] : "";
}

static text_list list_recent_trees(const struct repo *repo)
{
	const struct git_talk talk = {
		.words = GIT_WORDS("log", "--all", "--reflog", "--max-count=1000", "--format=%T")};
	text_list trees = {0};
	struct error ignored;

	git_talk(repo, talk, &trees, &ignored);
	return trees;
}

/*
 * Without a baseline during the run, the host may have moved HEAD away from the command's index. An
 * index that is just a commit of either side holds no work, and becomes HEAD's.
 */
static int rejoin_indexes(struct views *views, struct error *err)
{
	const struct repo staged = views->staged.repo;
	const text_list hosts = list_recent_trees(&views->base.repo);
	const text_list own = list_recent_trees(&staged);

	LIST_EACH(checkout, views->staged.checkouts) {
		const struct repo repo = repo_in_checkout(&views->staged, checkout->name);
		const char *key = repo_checkout_key(staged.arena, checkout->name);

		if (!checkout->has_index || !repo_value_is_id(checkout->value.commit) ||
		    !text_equal(checkout->value.operation, "-") ||
		    text_equal(repo_value_of(&views->staged.values, key),
			       repo_value_of(&views->base.values, key)))
			continue;

		const char *tree = tree_of_index(&views->staged_copy, &repo);

		if (text_find(&hosts, tree) || text_find(&own, tree))
			TRY(git_run(&repo,
				    GIT_WORDS("read-tree", "-i", "-m", checkout->value.commit), -1,
				    -1, err));
	}
	return repo_state_read(&staged, &views->staged, err);
}

/* Recorded values show that the stamp is later than the baseline's files. */
static bool host_is_at_baseline(const struct stage *stage, const struct baseline *baseline)
{
	AUTO_ARENA struct arena arena = {0};

	return baseline && !baseline->is_doubtful &&
	       access(path_join(&arena, baseline->records, VALUES), F_OK) < 0 &&
	       baseline->stamp == baseline_stamp(stage, baseline->root);
}

static int read_base(const struct stage *stage, const struct baseline *baseline,
		     const struct repo_state *host, struct views *views, struct error *err)
{
	struct repo_copy *copy = &views->base_copy;

	if (!beneath_type(copy->directory, "HEAD"))
		return 0;
	/* The settings that say which it is would be applied, and the refs would not follow. */
	if (beneath_type(copy->directory, "reftable/tables.list") !=
	    beneath_type(views->staged_copy.directory, "reftable/tables.list"))
		return error_set(err, ENOTSUP, "the stage stores its refs in another format");
	if (host && host_is_at_baseline(stage, baseline))
		views->base = *host;
	else
		TRY(repo_state_read(&copy->repo, &views->base, err));
	if (!baseline)
		return 0;
	TRY(read_values(&copy->arena, stage, baseline, &views->base.values, err));
	if (!baseline->is_doubtful)
		return repo_checkout_of(&views->staged, "")
			       ? 0
			       : error_set(err, EINVAL, "its HEAD in the stage is broken");
	TRY(rejoin_indexes(views, err));
	views->base.values =
		repo_doubt_base(&copy->arena, &views->base.values, &views->staged.values);
	return 0;
}

int views_open(const struct stage *stage, const char *root, const struct baseline *baseline,
	       const struct repo_state *host, struct views *views, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	AUTO_CLOSE int upper = baseline_open(stage, STAGE_UPPER, root);
	const link_list links = links_find(&arena, stage, root);

	if (links.count > 0)
		return error_set(err, ENOTSUP, "its %s is a symbolic link", links.items[0].path);
	TRY(copy_layers(stage, root, baseline, upper, &views->staged_copy, err));
	TRY(views_copy_base(stage, root, baseline, &views->base_copy, err));
	views->staged_copy.repo.is_bounded = !host;
	TRY(repo_state_read(&views->staged_copy.repo, &views->staged, err));
	return read_base(stage, baseline, host, views, err);
}

int views_read_host(struct arena *arena, const struct stage *stage, const char *root,
		    struct repo_state *state, struct error *err)
{
	AUTO_CLOSE int host = baseline_open(stage, NULL, root);
	const struct repo repo = repo_at(arena, path_join(arena, stage->directory, root));

	if (repo_is_at(host, ""))
		return repo_state_read(&repo, state, err);
	error_set(err, ENOENT, "you have removed this repository");
	return error_remedy(err, "to get the stage's commits, run git init there and apply again");
}

void views_close(struct views *views)
{
	repo_copy_remove(&views->staged_copy);
	repo_copy_remove(&views->base_copy);
}
