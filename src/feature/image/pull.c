/* From a reference to layers that overlayfs can use. skopeo checks each against its digest. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <time.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/tree_walk.h"
#include "feature/image/parts.h"
#include "ops/directory.h"
#include "probe/probe.h"

/* In a layer's directory. overlayfs heeds no mark on a layer's top. */
#define HIDES_LOWER "opaque"

enum {
	MOST_LAYERS = 499 /* With ours, all that overlayfs takes. */
};

struct pull {
	struct arena *arena;
	const struct image_store *store;
	struct image_progress progress;
	const char *workplace; /* No sandbox can write to that itself. */
	const char *fetched, *blobs;
};

/* skopeo fetches no blob for which it finds a file. */
static int mark_kept_layers(const struct pull *pull, struct error *err)
{
	const text_list kept = fd_list_directory(pull->arena, AT_FDCWD, pull->store->layers, "");

	TRY(directory_make(pull->blobs, err));
	LIST_EACH(layer, kept)
		if (mknod(path_join(pull->arena, pull->blobs, *layer), S_IFREG | 0600, 0) < 0)
			return error_errno(err, "cannot write to %s", pull->blobs);
	return 0;
}

static int follow(const struct pull *pull, const text_list *digests,
		  struct description *description, struct error *err)
{
	if (digests->count != 1)
		return error_set(err, EINVAL, "it is no image of a system");
	return description_read(pull->arena, path_join(pull->arena, pull->blobs, digests->items[0]),
				description, err);
}

static int describe(const struct pull *pull, struct image *image, struct error *err)
{
	struct description index;
	struct description manifest = {0};
	struct description configuration = {0};

	TRY(description_read(pull->arena,
			     path_join(pull->arena, pull->fetched, "layout/index.json"), &index,
			     err));
	TRY(follow(pull, &index.manifests, &manifest, err));
	TRY(follow(pull, &manifest.configurations, &configuration, err));
	if (manifest.layers.count > MOST_LAYERS)
		return error_set(err, E2BIG, "it has more than %d layers", MOST_LAYERS);
	/* overlayfs takes each only once, and the upper one hides the lower anyway. */
	for (text_list rest = manifest.layers; rest.count > 0;) {
		const char *layer = *rest.items++;

		rest.count--;
		if (!text_find(&rest, layer))
			LIST_ADD(pull->arena, image->layers, layer);
	}
	image->variables = configuration.variables;
	image->command = configuration.command;
	image->directory = configuration.directory;
	return 0;
}

/* The working directory is the one that holds NAME. A layer's own file wins over its whiteout. */
static int convert_whiteout(const char *name, bool is_at_top)
{
	const char *hidden = text_after(name, ".wh.");
	struct stat status;

	if (unlink(name) < 0)
		return -1;
	if (text_equal(hidden, ".wh..opq"))
		return is_at_top ? mknod("../" HIDES_LOWER, S_IFREG | 0600, 0)
				 : setxattr(".", "user.overlay.opaque", "y", 1, 0);
	if (mknod(hidden, S_IFCHR, 0) == 0)
		return 0;
	if (errno != EEXIST || lstat(hidden, &status) < 0)
		return -1;
	return S_ISDIR(status.st_mode) && strspn(hidden, ".") < strlen(hidden)
		       ? lsetxattr(hidden, "user.overlay.opaque", "y", 1, 0)
		       : 0;
}

/* An archive and overlayfs have different marks for what a layer removes. */
static int convert_whiteouts(const void *top, struct error *err)
{
	AUTO_FTS FTS *walk = tree_walk_open(top, 0);

	for (FTSENT *entry; walk && (entry = fts_read(walk));) {
		const bool is_whiteout = text_after(entry->fts_name, ".wh.") &&
					 entry->fts_info != FTS_D && entry->fts_info != FTS_DP;

		if (tree_walk_has_failed(entry) ||
		    (is_whiteout &&
		     convert_whiteout(entry->fts_accpath, entry->fts_level == 1) < 0))
			return error_errno(err, "cannot read %s", entry->fts_path);
	}
	return errno ? error_errno(err, "cannot read the layer") : 0;
}

static int unpack(const struct pull *pull, const char *layer, struct error *err)
{
	struct arena *arena = pull->arena;
	const char *archive = path_join(arena, pull->blobs, layer);
	const char *draft = path_join(arena, pull->workplace, layer);
	const char *files = path_join(arena, draft, LAYER_FILES);
	AUTO_CLOSE int exact = fd_open_exact(archive, O_PATH);
	struct stat status;

	/* A link of skopeo's would share any file of the user's. */
	if (exact < 0 || fstat(exact, &status) < 0 || !S_ISREG(status.st_mode))
		return error_set(err, ENOENT, "it was not fetched");
	TRY(directory_make(files, err));
	TRY(tools_unpack(archive, files, err));
	unlink(archive);
	TRY(owners_call(pull->store, convert_whiteouts, files, err));

	AUTO_CLOSE int disk = fd_open_exact(draft, O_RDONLY | O_DIRECTORY);

	/* A layer that has its name is never checked again, so a power cut must find it whole. */
	return disk < 0 || syncfs(disk) < 0 ||
			       rename(draft, path_join(arena, pull->store->layers, layer)) < 0
		       ? error_errno(err, "cannot keep it")
		       : 0;
}

static int fetch_and_unpack(struct facts *facts, struct pull *pull,
			    const struct reference *reference, struct error *err)
{
	struct arena *arena = pull->arena;
	struct image image = {
		.name = reference->name, .stamp = reference->stamp, .pulled_at = time(NULL)};

	TRY(image_store_make_workplace(pull->store, &pull->workplace, err));
	pull->fetched = path_join(arena, pull->workplace, "fetched");
	pull->blobs = path_join(arena, pull->fetched, "layout/blobs/sha256");
	TRY(mark_kept_layers(pull, err));
	pull->progress.say(pull->progress.listener, arena_format(arena, "pulling %s", image.name));
	TRY(tools_fetch(facts, reference, pull->fetched, pull->progress, err));
	TRY(describe(pull, &image, err));
	LIST_EACH(layer, image.layers) {
		const char *which =
			arena_format(arena, "layer %td of %zu", layer - image.layers.items + 1,
				     image.layers.count);

		if (access(path_join(arena, pull->store->layers, *layer), F_OK) == 0)
			continue;
		pull->progress.say(pull->progress.listener,
				   arena_format(arena, "unpacking %s", which));
		if (unpack(pull, *layer, err) < 0)
			return error_context(err, which);
	}
	for (size_t i = image.layers.count; i-- > 0;) {
		if (access(arena_format(arena, "%s/%s/" HIDES_LOWER, pull->store->layers,
					image.layers.items[i]),
			   F_OK) == 0) {
			image.layers = (text_list){.items = image.layers.items + i,
						   .count = image.layers.count - i};
			break;
		}
	}
	return image_store_add(pull->store, &image, err);
}

int image_pull(struct facts *facts, const struct image_store *store,
	       const struct reference *reference, bool anew, struct image_progress progress,
	       struct error *err)
{
	AUTO_CLOSE int lock = image_store_lock(store, progress, err);
	struct pull pull = {.arena = store->arena, .store = store, .progress = progress};
	struct image kept;
	struct error untidy;

	TRY(lock);
	TRY(image_store_find(store, reference, &kept, err));
	if (kept.name && !anew)
		return 0;

	const int result = fetch_and_unpack(facts, &pull, reference, err);

	if (owners_call(store, image_store_tidy, store, &untidy) < 0)
		progress.say(progress.listener, untidy.text);
	return result;
}

int images_pull(const char *typed, struct image_progress progress, struct error *err)
{
	AUTO_FACTS struct facts facts = {0};
	struct reference reference;

	probe_caller(&(struct policy){0}, &facts);
	TRY(reference_parse(&facts, typed, &reference, err));
	TRY(reference_check_file(&reference, err));
	if (reference_is_unpacked(&reference))
		return error_set(err, EINVAL,
				 "an unpacked root is used where it is, and needs no pull");

	const struct image_store store = image_store_locate(&facts);

	return image_pull(&facts, &store, &reference, true, progress, err);
}
