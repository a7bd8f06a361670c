/* What undo and rescue read: the trees that a command leaves, and their records on the disk. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/beneath.h"
#include "base/fd.h"
#include "base/path.h"
#include "base/state_names.h"
#include "feature/checkout/run.h"
#include "feature/checkout/snapshot.h"
#include "fuzz/tree.h"
#include "store/rescue.h"

#define CHECKOUT TREES "/checkout"
#define RESCUE TREES "/rescue"

static bool enters_all(const void *context, const struct inventory_directory *parent,
		       const char *path)
{
	return true;
}

static struct inventory take(struct arena *arena, int top, const struct inventory *known)
{
	return inventory_take(arena, &(struct inventory_request){.top = top,
								 .scope = "",
								 .known = known,
								 .is_after_run = true,
								 .may_enter = enters_all});
}

/* The words before an empty pair are the tree before a run, and the rest is what the run adds. */
void fuzz_inventory(const struct input *input)
{
	struct arena *arena = input->arena;
	const char *middle = memmem(input->bytes, input->size, "\0\0\0\0", 4);
	const struct input start = {.arena = arena,
				    .bytes = input->bytes,
				    .size = middle ? (size_t)(middle - input->bytes) : 0};
	AUTO_CLOSE int top = tree_make(&start, CHECKOUT);
	const struct inventory before = take(arena, top, &(struct inventory){0});

	close(tree_make(input, CHECKOUT));

	const struct inventory after = take(arena, top, &before);
	const struct inventory fresh = take(arena, top, &(struct inventory){0});
	const inventory_changes changes = inventory_compare(arena, &before, &after);

	/* An earlier inventory saves time, and hides nothing. */
	if (inventory_compare(arena, &after, &fresh).count > 0)
		abort();
	LIST_EACH(change, changes)
		if (change->after &&
		    beneath_type(top, change->path) != (change->after->mode & S_IFMT))
			abort();
	checkout_list_repositories(&(struct checkout){.arena = arena, .run.top = CHECKOUT}, &after);
	trees_remove();
}

/* As a snapshot, and as the list of git's files in one. */
void fuzz_snapshot(const struct input *input)
{
	const struct checkout checkout = {.arena = input->arena, .store = "/tmp"};
	snapshot_list snapshots = {0};
	git_files files = {0};
	struct error err;

	input_store(input, checkout.store, "snapshot-1");
	if (snapshots_read(&checkout, &snapshots, &err) == 0) {
		LIST_EACH(snapshot, snapshots) {
			if (!snapshot->id || !snapshot->top || !snapshot->scope ||
			    !snapshot->command)
				abort();
			LIST_EACH(change, snapshot->changes)
				beneath_name(change->path);
		}
	}
	if (codec_decode(input->arena, snapshot_code_git_files,
			 (struct bytes){.start = input->bytes, .size = input->size}, &files,
			 &err) == 0)
		LIST_EACH(file, files)
			beneath_name(file->path);
}

/* No file is lost that has contents and no dot at the start of any of its names. */
void fuzz_rescue(const struct input *input)
{
	AUTO_CLOSE int home = tree_make(input, RESCUE "/" STATE_OWN_TREE);
	text_list saved = {0};
	struct rescued rescued;
	struct error err;

	for (char *const *word = input_words(input); word[0] && word[1]; word += 2) {
		const char *path = *word + (**word != '\0');
		AUTO_CLOSE int file = beneath_open(home, path, O_PATH);
		struct stat status;

		if (*path != '.' && !strstr(path, "/.") && fstat(file, &status) == 0 &&
		    S_ISREG(status.st_mode) && status.st_size > 0)
			LIST_ADD(input->arena, saved, path);
	}
	if (rescue_sift(input->arena, RESCUE, &rescued, &err) < 0 ||
	    (saved.count > 0 && rescued.count == 0))
		abort();
	LIST_EACH(path, saved)
		if (!S_ISREG(beneath_type(home, *path)))
			abort();
	trees_remove();
}
