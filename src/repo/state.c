#include "repo/state.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/beneath.h"
#include "base/fd.h"
#include "base/text.h"
#include "repo/layout.h"

enum {
	LARGEST_FILE = 256 << 20,
	/* The flags of an index's entry, from git's read-cache.h. */
	FLAG_ASSUMED_UNCHANGED = 0x8000,
	FLAG_INTENDED = 1 << 29,
	FLAG_SKIPPED = 1 << 30,
};

static int compare_keys(const void *left, const void *right)
{
	return strcmp(((const struct repo_value *)left)->key,
		      ((const struct repo_value *)right)->key);
}

const char *repo_value_of(const repo_values *values, const char *key)
{
	const struct repo_value *found =
		values->count ? bsearch(&(struct repo_value){.key = key}, values->items,
					values->count, sizeof(*found), compare_keys)
			      : NULL;

	return found ? found->value : NULL;
}

const struct checkout *repo_checkout_of(const struct repo_state *state, const char *name)
{
	LIST_EACH(checkout, state->checkouts)
		if (text_equal(checkout->name, name))
			return checkout;
	return NULL;
}

struct repo repo_in_checkout(const struct repo_state *state, const char *name)
{
	struct repo repo = state->repo;

	repo.checkout = name;
	return repo;
}

bool repo_value_is_id(const char *value)
{
	return value && *value && !value[strspn(value, "0123456789abcdef")];
}

bool repo_values_agree(const char *left, const char *right)
{
	return left == right || text_equal(left, right);
}

text_list repo_keys_of(struct arena *arena, const repo_values *left, const repo_values *right)
{
	text_list keys = {0};

	LIST_EACH(each, *left)
		LIST_ADD(arena, keys, each->key);
	LIST_EACH(each, *right)
		if (!repo_value_of(left, each->key))
			LIST_ADD(arena, keys, each->key);
	text_sort(&keys);
	return keys;
}

const char *repo_stash_key(struct arena *arena, const char *id)
{
	return arena_format(arena, "stash %s", id);
}

const char *repo_checkout_key(struct arena *arena, const char *name)
{
	return arena_format(arena, "checkout %s", name);
}

struct checkout_value repo_checkout_parse(struct arena *arena, const char *value)
{
	const text_list words = text_split(arena, value ? value : "- - - -", " ");
	const char *const unknown[] = {VALUE_UNKNOWN, VALUE_UNKNOWN, VALUE_UNKNOWN, VALUE_UNKNOWN};
	const char *const *word = words.count == COUNT_OF(unknown) ? words.items : unknown;

	return (struct checkout_value){
		.branch = word[0], .commit = word[1], .index = word[2], .operation = word[3]};
}

static void add_value(struct repo_state *state, const char *key, const char *value)
{
	LIST_ADD(state->repo.arena, state->values, (struct repo_value){.key = key, .value = value});
}

/* Splits LINE at its first space. */
static struct repo_value split_line(struct arena *arena, const char *line)
{
	const size_t length = strcspn(line, " ");

	return (struct repo_value){.key = arena_copy(arena, line, length),
				   .value = line + length + (line[length] != 0)};
}

/* The stash is a list in a reflog. */
static int read_stashes(struct repo_state *state, const char *newest, struct error *err)
{
	struct arena *arena = state->repo.arena;
	text_list lines = {0};

	TRY(git_talk(&state->repo,
		     (struct git_talk){.words = GIT_WORDS("log", "--walk-reflogs",
							  "--format=%H %gs", "refs/stash", "--")},
		     &lines, err));
	if (lines.count == 0 || !text_after(lines.items[0], newest))
		LIST_ADD(arena, state->stashes, (struct repo_value){.key = newest, .value = ""});
	LIST_EACH(line, lines)
		LIST_ADD(arena, state->stashes, split_line(arena, *line));
	LIST_EACH(stash, state->stashes)
		add_value(state, repo_stash_key(arena, stash->key), "kept");
	return 0;
}

static int read_refs(struct repo_state *state, struct error *err)
{
	struct arena *arena = state->repo.arena;
	text_list lines = {0};

	TRY(git_talk(
		&state->repo,
		(struct git_talk){.words = GIT_WORDS("for-each-ref",
						     "--format=%(refname) %(objectname) %(symref)"),
				  .warnings = &state->warnings},
		&lines, err));
	LIST_EACH(line, lines) {
		const struct repo_value ref = split_line(arena, *line);
		const struct repo_value rest = split_line(arena, ref.value);

		if (!text_after(ref.key, "refs/") || !repo_value_is_id(rest.key))
			return error_set(err, EINVAL, "git lists a strange ref: %s", *line);
		if (text_equal(ref.key, "refs/stash"))
			TRY(read_stashes(state, rest.key, err));
		else
			add_value(state, ref.key,
				  *rest.value ? arena_format(arena, VALUE_SYMBOLIC "%s", rest.value)
					      : rest.key);
	}
	return 0;
}

static const char *digest_all(struct arena *arena, const text_list *texts)
{
	uint64_t digest = 0;

	LIST_EACH(text, *texts)
		digest = digest * 31 + text_digest(*text);
	return texts->count ? arena_format(arena, "%" PRIx64, digest) : "-";
}

const char *repo_entry_path(const char *entry)
{
	return strchr(entry, '\t') + 1;
}

/* By path, and then by the number of the stage, which comes before the tab. */
static int compare_entries(const char *left, const char *right)
{
	const char *first = repo_entry_path(left);
	const char *second = repo_entry_path(right);
	const int order = strcmp(first, second);

	return order ? order : first[-2] - second[-2];
}

text_list repo_entries_only_in(struct arena *arena, const text_list *entries,
			       const text_list *others)
{
	text_list found = {0};
	size_t next = 0;

	LIST_EACH(entry, *entries) {
		while (next < others->count && compare_entries(others->items[next], *entry) < 0)
			next++;
		if (next == others->count || !text_equal(others->items[next], *entry))
			LIST_ADD(arena, found, *entry);
	}
	return found;
}

static char letter_of(unsigned long flags)
{
	return (flags & FLAG_SKIPPED ? "Ss" : "Hh")[(flags & FLAG_ASSUMED_UNCHANGED) != 0];
}

/* After each entry's NUL come lines about it, of which the last has its flags. */
static int read_index(const struct repo *repo, struct checkout *checkout, struct error *err)
{
	AUTO_ARENA struct arena listing = {0};
	struct repo lister = *repo;
	text_list items = {0};

	lister.arena = &listing;
	TRY(git_talk(&lister,
		     (struct git_talk){.words = GIT_WORDS("ls-files", "--stage", "--debug", "-z"),
				       .has_nuls = true},
		     &items, err));

	const char *entry = items.count ? items.items[0] : NULL;

	for (size_t i = 1; i < items.count; i++) {
		const char *number = strstr(items.items[i], "\tflags: ");
		char *end = NULL;
		const unsigned long flags =
			number ? strtoul(number + strlen("\tflags: "), &end, 16) : 0;

		if (!end || *end != '\n' || !strchr(strchrnul(entry, ' '), '\t'))
			return error_set(err, EINVAL, "cannot understand git's list of the index");
		if (flags & FLAG_INTENDED)
			LIST_ADD(repo->arena, checkout->intended,
				 arena_format(repo->arena, "N100644%s", strchrnul(entry, ' ')));
		else
			LIST_ADD(repo->arena, checkout->entries,
				 arena_format(repo->arena, "%c%s", letter_of(flags), entry));
		entry = end + 1;
	}
	checkout->value.index = digest_all(repo->arena, &checkout->entries);
	return 0;
}

const char *repo_digest_index(const struct repo *repo)
{
	struct checkout checkout = {0};
	struct error ignored;

	if (read_index(repo, &checkout, &ignored) < 0)
		return NULL;
	return arena_format(repo->arena, "%s %s", checkout.value.index,
			    digest_all(repo->arena, &checkout.intended));
}

static int read_operation(const struct repo *repo, int directory, struct checkout *checkout,
			  struct error *err)
{
	struct arena *arena = repo->arena;
	text_list names = beneath_list(arena, directory, checkout->name);
	struct repo_walk walk = {.arena = arena};
	text_list contents = {0};

	text_sort(&names);
	LIST_EACH(name, names)
		if (repo_part_of(*name) == PART_OPERATION)
			TRY(repo_walk(&walk, directory, beneath_join(arena, checkout->name, *name),
				      err));
	LIST_EACH(path, walk.files) {
		const char *text = beneath_read(arena, directory, *path, LARGEST_FILE, NULL);

		if (!text)
			return error_errno(err, "cannot read %s", *path);
		LIST_ADD(arena, contents, *path);
		LIST_ADD(arena, contents, text);
		if (text_equal(beneath_name(*path), "head-name"))
			checkout->rebased = arena_copy(arena, text, strcspn(text, "\n"));
	}
	LIST_EACH(ref, checkout->operation_refs)
		LIST_ADD(arena, contents, arena_format(arena, "%s %s", ref->key, ref->value));
	checkout->operation_files = walk.files;
	checkout->value.operation = digest_all(arena, &contents);
	return 0;
}

static int read_head(const struct repo *repo, struct checkout *checkout, struct error *err)
{
	struct git_talk talk = {.words = GIT_WORDS("cat-file", "--batch-check=%(objectname)")};
	text_list said = {0};

	TRY(git_talk(repo,
		     (struct git_talk){.words = GIT_WORDS("symbolic-ref", "--quiet", "HEAD"),
				       .may_say_no = true},
		     &said, err));
	checkout->value.branch = said.count ? said.items[0] : "-";
	LIST_ADD(repo->arena, talk.input, "HEAD");
	for (const char *const *ref = repo_operation_refs; *ref; ref++)
		LIST_ADD(repo->arena, talk.input, *ref);
	TRY(git_talk(repo, talk, &said, err));
	if (said.count != talk.input.count)
		return error_set(err, EINVAL, "cannot understand what git says of HEAD");
	checkout->value.commit = repo_value_is_id(said.items[0]) ? said.items[0] : "-";
	for (size_t i = 1; i < said.count; i++)
		if (repo_value_is_id(said.items[i]))
			LIST_ADD(repo->arena, checkout->operation_refs,
				 (struct repo_value){.key = talk.input.items[i],
						     .value = said.items[i]});
	return 0;
}

/* A checkout without a HEAD is none. */
static int read_checkout(struct repo_state *state, int directory, const char *name,
			 struct error *err)
{
	struct arena *arena = state->repo.arena;
	const struct repo repo = repo_in_checkout(state, name);
	struct checkout checkout = {.name = name};
	const struct checkout_value *value = &checkout.value;

	if (read_head(&repo, &checkout, err) < 0)
		return *name && err->code == EIO ? 0 : -err->code;
	if (text_equal(value->branch, "-") && text_equal(value->commit, "-"))
		return 0;
	checkout.has_index = beneath_type(directory, beneath_join(arena, name, "index"));
	TRY(read_index(&repo, &checkout, err));
	TRY(read_operation(&repo, directory, &checkout, err));
	LIST_ADD(arena, state->checkouts, checkout);
	add_value(state, repo_checkout_key(arena, name),
		  arena_format(arena, "%s %s %s %s", value->branch, value->commit, value->index,
			       value->operation));
	return 0;
}

/* Older gits do not look into the reflogs of linked worktrees by themselves. */
static int read_reflogs(struct repo_state *state, struct error *err)
{
	LIST_EACH(checkout, state->checkouts) {
		const struct repo repo = repo_in_checkout(state, checkout->name);
		text_list commits = {0};

		TRY(git_talk(&repo,
			     (struct git_talk){.words = GIT_WORDS("rev-list", "--no-walk",
								  "--single-worktree", "--reflog",
								  "--stdin")},
			     &commits, err));
		LIST_EACH(commit, commits)
			LIST_ADD(repo.arena, state->logged, *commit);
	}
	text_sort(&state->logged);
	return 0;
}

int repo_state_read(const struct repo *repo, struct repo_state *state, struct error *err)
{
	AUTO_CLOSE int directory = fd_open_exact(repo->path, O_PATH | O_DIRECTORY);

	*state = (struct repo_state){.repo = *repo};
	if (directory < 0)
		return error_errno(err, "cannot open %s", repo->path);

	const text_list names = repo_list_checkouts(repo->arena, directory);
	const char *shallow = beneath_read(repo->arena, directory, "shallow", LARGEST_FILE, NULL);

	TRY(read_refs(state, err));
	LIST_EACH(name, names)
		TRY(read_checkout(state, directory, *name, err));
	if (state->values.count > 0)
		qsort(state->values.items, state->values.count, sizeof(struct repo_value),
		      compare_keys);
	state->shallow = text_split(repo->arena, shallow ? shallow : "", "\n");
	text_sort(&state->shallow);
	return read_reflogs(state, err);
}

int repo_checkout_is_clean(const struct repo_state *state, const struct checkout *checkout,
			   struct error *err)
{
	const struct repo repo = repo_in_checkout(state, checkout->name);

	if (!text_equal(checkout->value.operation, "-"))
		return false;
	if (!checkout->has_index || !repo_value_is_id(checkout->value.commit))
		return checkout->entries.count == 0;
	return git_test(&repo,
			GIT_WORDS("diff-index", "--cached", "--quiet", "--ita-invisible-in-index",
				  "--ignore-submodules=none", checkout->value.commit, "--"),
			err);
}
