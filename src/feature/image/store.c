/* The images that are kept. README.md describes the files. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/sort.h"
#include "base/whole_file.h"
#include "feature/image/parts.h"
#include "ops/directory.h"
#include "probe/probe.h"
#include "probe/resolve.h"
#include "store/prune.h"

#define WORKPLACES "unfinished"

enum {
	RECORD_VERSION = 1
};

struct host_path images_directory(struct facts *facts)
{
	const char *cache = facts_variable(facts, "XDG_CACHE_HOME");

	return resolve_typed(facts,
			     path_join(&facts->arena, cache && *cache == '/' ? cache : "~/.cache",
				       "fortify/images"));
}

/* Layers have the IDs with which they were unpacked, so other IDs need other layers. */
struct image_store image_store_locate(struct facts *facts)
{
	struct arena *arena = &facts->arena;
	struct image_store store = {.arena = arena, .why_no_range = owners_probe(facts)};
	const struct identity_facts *identity = &facts->identity;
	const char *owners = arena_format(arena, "%u %s %s", facts->caller.uid,
					  identity->uid_map ? identity->uid_map : "",
					  identity->uid_map ? identity->gid_map : "");

	store.ids = (struct plan_ids){.uid_map = identity->uid_map, .gid_map = identity->gid_map};
	store.path = arena_format(arena, "%s/%016" PRIx64, images_directory(facts).path,
				  text_digest(owners));
	store.first_uid =
		identity->uid_map
			? (id_t)strtoul(text_split(arena, identity->uid_map, " ").items[4], NULL,
					10)
			: ID_RANGE_BASE;
	store.records = path_join(arena, store.path, "records");
	store.layers = path_join(arena, store.path, "layers");
	store.runs = path_join(arena, store.path, RUNS);
	return store;
}

static const char *record_path(const struct image_store *store, const char *name)
{
	return arena_format(store->arena, "%s/%016" PRIx64 ".json", store->records,
			    text_digest(name));
}

static int parse_record(struct arena *arena, const char *path, struct image *image,
			struct error *err)
{
	AUTO_JSON cJSON *record = NULL;

	TRY(json_read(path, &record, err));
	if (json_get_number(record, "version") != RECORD_VERSION) {
		error_set(err, ENOTSUP, "this fortify cannot read that version");
		return error_remedy(err, "use the fortify that has pulled it, or remove that file");
	}
	image->pulled_at = json_get_number(record, "pulled");
	TRY(json_get_text(arena, record, "source", &image->stamp, err));
	TRY(json_get_texts(arena, record, "layers", &image->layers, err));
	TRY(json_get_texts(arena, record, "variables", &image->variables, err));
	TRY(json_get_texts(arena, record, "command", &image->command, err));
	TRY(json_get_text(arena, record, "directory", &image->directory, err));
	return json_get_text(arena, record, "reference", &image->name, err);
}

/* One that a crash has cut short counts as none. */
static int read_record(struct arena *arena, const char *path, struct image *image,
		       struct error *err)
{
	*image = (struct image){0};
	return parse_record(arena, path, image, err) == 0 || err->code == ENOENT ||
			       err->code == EINVAL
		       ? 0
		       : error_context(err, path);
}

int image_store_find(const struct image_store *store, const struct reference *reference,
		     struct image *image, struct error *err)
{
	TRY(read_record(store->arena, record_path(store, reference->name), image, err));

	bool is_whole = text_equal(image->name, reference->name) &&
			(!reference->stamp || text_equal(image->stamp, reference->stamp));

	LIST_EACH(layer, image->layers)
		is_whole &= access(path_join(store->arena, store->layers, *layer), F_OK) == 0;
	if (!is_whole)
		*image = (struct image){0};
	return 0;
}

int image_store_lock(const struct image_store *store, struct image_progress progress,
		     struct error *err)
{
	TRY(directory_make(store->records, err));
	TRY(directory_make(store->layers, err));

	AUTO_CLOSE int lock = fd_open_exact(store->records, O_RDONLY | O_DIRECTORY);

	if (lock >= 0 && flock(lock, LOCK_EX | LOCK_NB) == 0)
		return fd_take(&lock);
	if (errno == EWOULDBLOCK && progress.say)
		progress.say(progress.listener, "waiting for another pull");
	if (lock < 0 || TEMP_FAILURE_RETRY(flock(lock, LOCK_EX)) < 0)
		return error_errno(err, "cannot lock %s", store->records);
	return fd_take(&lock);
}

/* The programs of a pull that was killed may not have gone yet, so each has its own. */
int image_store_make_workplace(const struct image_store *store, const char **path,
			       struct error *err)
{
	const char *all = path_join(store->arena, store->path, WORKPLACES);

	TRY(directory_make(all, err));
	*path = mkdtemp(arena_format(store->arena, "%s/XXXXXX", all));
	return *path ? 0 : error_errno(err, "cannot write to %s", all);
}

int image_store_add(const struct image_store *store, const struct image *image, struct error *err)
{
	AUTO_JSON cJSON *record = cJSON_CreateObject();
	const struct whole_file file = {.directory = AT_FDCWD,
					.path = record_path(store, image->name),
					.draft = path_join(store->arena, store->path, "draft"),
					.mode = 0600,
					.is_synced = true};

	json_add_amount(record, "version", RECORD_VERSION);
	json_add_text(record, "reference", image->name);
	json_add_text(record, "source", image->stamp);
	json_add_amount(record, "pulled", image->pulled_at);
	json_add_texts(record, "layers", &image->layers);
	json_add_texts(record, "variables", &image->variables);
	json_add_texts(record, "command", &image->command);
	json_add_text(record, "directory", image->directory);

	const char *text = json_line(store->arena, record);

	return whole_file_save(&file, text, strlen(text), err);
}

typedef LIST(struct image) record_list;

static int read_all(const struct image_store *store, record_list *images, struct error *err)
{
	const text_list names = fd_list_directory(store->arena, AT_FDCWD, store->records, "");

	if (errno && errno != ENOENT)
		return error_errno(err, "cannot read %s", store->records);
	LIST_EACH(name, names) {
		struct image image;

		TRY(read_record(store->arena, path_join(store->arena, store->records, *name),
				&image, err));
		if (image.name)
			LIST_ADD(store->arena, *images, image);
	}
	return 0;
}

/* It fails if the layer has lost its name meanwhile. */
static int lock_layer(const char *path, int operation)
{
	AUTO_CLOSE int layer = fd_open_exact(path, O_RDONLY | O_DIRECTORY);

	return layer < 0 || flock(layer, operation | LOCK_NB) < 0 || access(path, F_OK) < 0
		       ? -1
		       : fd_take(&layer);
}

int image_store_hold(const struct image_store *store, const char *layer)
{
	return lock_layer(path_join(store->arena, store->layers, layer), LOCK_SH);
}

static bool is_needed(const record_list *images, const char *layer)
{
	LIST_EACH(image, *images)
		if (text_find(&image->layers, layer))
			return true;
	return false;
}

/* A layer is moved first, so that none is ever found in part. */
int image_store_tidy(const void *self, struct error *err)
{
	const struct image_store *store = self;
	struct arena *arena = store->arena;
	const text_list layers = fd_list_directory(arena, AT_FDCWD, store->layers, "");
	record_list images = {0};
	const char *trash = NULL;

	TRY(read_all(store, &images, err));
	TRY(image_store_make_workplace(store, &trash, err));
	LIST_EACH(layer, layers) {
		const char *path = path_join(arena, store->layers, *layer);
		AUTO_CLOSE int unused = is_needed(&images, *layer) ? -1 : lock_layer(path, LOCK_EX);

		if (unused >= 0 && rename(path, path_join(arena, trash, *layer)) < 0)
			return error_errno(err, "cannot remove %s", path);
	}
	return prune_empty(path_parent(arena, trash), err);
}

static int compare_listings(const void *left, const void *right)
{
	return strcmp(((const struct image_listing *)left)->reference,
		      ((const struct image_listing *)right)->reference);
}

int images_list(struct arena *arena, image_list *listings, struct error *err)
{
	AUTO_FACTS struct facts facts = {0};
	record_list images = {0};

	probe_caller(&(struct policy){0}, &facts);

	struct image_store store = image_store_locate(&facts);

	store.arena = arena;
	TRY(read_all(&store, &images, err));
	TRY(owners_join(&store, err));
	LIST_EACH(image, images) {
		struct image_listing listing = {.reference = image->name,
						.pulled_at = image->pulled_at};

		LIST_EACH(layer, image->layers) {
			listing.bytes +=
				MAX(prune_measure(path_join(arena, store.layers, *layer)), 0);
			LIST_ADD(arena, listing.layers, arena_format(arena, "sha256:%s", *layer));
		}
		LIST_ADD(arena, *listings, listing);
	}
	LIST_SORT(*listings, compare_listings);
	return 0;
}

int images_remove(const char *typed, struct error *err)
{
	AUTO_FACTS struct facts facts = {0};
	struct reference reference;

	probe_caller(&(struct policy){0}, &facts);
	TRY(reference_parse(&facts, typed, &reference, err));

	const struct image_store store = image_store_locate(&facts);
	AUTO_CLOSE int lock = image_store_lock(&store, (struct image_progress){0}, err);

	TRY(lock);

	const int cause = unlink(record_path(&store, reference.name)) < 0 ? errno : 0;

	TRY(owners_join(&store, err));
	TRY(image_store_tidy(&store, err));
	if (cause != ENOENT)
		return cause ? error_set(err, cause, "cannot remove %s: %s", reference.name,
					 strerror(cause))
			     : 0;
	error_set(err, ENOENT, "no image %s is kept", reference.name);
	return error_remedy(err, "fortify image list shows those that are");
}
