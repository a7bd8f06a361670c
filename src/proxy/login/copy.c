/*
 * A checkout's state has a record of what each part of the login was when both sides last agreed.
 * That tells which side has changed, even after a kill. If both have, the shared one wins.
 */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/beneath.h"
#include "base/fd.h"
#include "base/json.h"
#include "base/state_names.h"
#include "base/text.h"
#include "base/whole_file.h"
#include "proxy/login/login.h"

#define RECORD "login.json"
#define LOCK "login.lock"
#define DRAFT ".fortify-login.new"

enum {
	RECORD_VERSION = 1
};

/* One side's copy of a file. */
struct copy {
	int directory;
	const char *name;
	const char *text; /* NULL if there is no such file. */
	cJSON *object;	  /* What TEXT means, if only some of its keys are shared. */
	bool has_changed;
};

struct round {
	struct arena *arena;
	cJSON *record; /* Beside the version, a digest for each part that exists. */
	bool has_changed;
	struct error *err;
};

static int replace(int directory, const char *name, const char *text)
{
	const struct whole_file file = {.directory = directory,
					.path = name,
					.draft = DRAFT,
					.mode = 0600,
					.is_synced = true};

	if (text)
		return whole_file_write(&file, text, strlen(text));
	return unlinkat(directory, name, 0) < 0 && errno != ENOENT ? -1 : 0;
}

/* With dnotify, since it takes milliseconds to close an inotify descriptor. */
static int watch_parent(struct arena *arena, int state, const char *rest)
{
	const text_list names = text_split(
		arena, beneath_parent(arena, beneath_join(arena, STATE_OWN_TREE, rest)), "/");
	AUTO_CLOSE int reached = beneath_open(state, "", O_PATH);

	LIST_EACH(name, names) {
		if (reached < 0 || (mkdirat(reached, *name, 0700) < 0 && errno != EEXIST))
			return -1;
		fd_replace(&reached, beneath_open(reached, *name, O_RDONLY | O_DIRECTORY));
	}
	if (reached < 0 ||
	    fcntl(reached, F_NOTIFY, DN_CREATE | DN_MODIFY | DN_DELETE | DN_RENAME) < 0)
		return -1;
	return fd_take(&reached);
}

static int read_copy(struct round *round, const struct login_file *file, struct copy *copy)
{
	size_t size = 0;

	copy->text = beneath_read(round->arena, copy->directory, copy->name, JSON_MAX_SIZE, &size);
	if (!copy->text && errno != ENOENT)
		return error_errno(round->err, "cannot read it");
	if (copy->text && strlen(copy->text) != size)
		return error_set(round->err, EILSEQ, "it is not text");
	if (file->keys.count == 0)
		return 0;
	if (size > 0)
		return json_parse(copy->text, size, &copy->object, round->err);
	copy->object = cJSON_CreateObject();
	return 0;
}

static cJSON *find_key(cJSON *value, const text_list *levels)
{
	LIST_EACH(level, *levels)
		value = cJSON_GetObjectItemCaseSensitive(value, *level);
	return value;
}

/* A NULL VALUE removes the key. */
static void set_key(cJSON *object, const text_list *levels, const cJSON *value)
{
	const char *last = levels->items[levels->count - 1];

	for (size_t i = 0; i + 1 < levels->count; i++) {
		cJSON *inner = cJSON_GetObjectItemCaseSensitive(object, levels->items[i]);

		if (!cJSON_IsObject(inner)) {
			cJSON_DeleteItemFromObjectCaseSensitive(object, levels->items[i]);
			inner = cJSON_AddObjectToObject(object, levels->items[i]);
		}
		object = inner;
	}
	cJSON_DeleteItemFromObjectCaseSensitive(object, last);
	if (value)
		cJSON_AddItemToObject(object, last, cJSON_Duplicate(value, true));
}

/* "" for a part that does not exist. */
static const char *digest_of(struct arena *arena, const struct copy *copy, const text_list *levels)
{
	const cJSON *value = find_key(copy->object, levels);
	const char *text = !copy->object ? copy->text : value ? json_line(arena, value) : NULL;

	return text ? arena_format(arena, "%016" PRIx64, text_digest(text)) : "";
}

/* An empty KEY is the whole file. */
static void merge_part(struct round *round, const char *rest, const char *key, struct copy *copies)
{
	struct arena *arena = round->arena;
	const text_list levels = text_split(arena, key, ".");
	const char *part = arena_format(arena, "%s#%s", rest, key);
	const char *recorded = json_peek_text(round->record, part);
	const char *agreed = recorded ? arena_text(arena, recorded) : "";
	const char *own = digest_of(arena, &copies[LOGIN_OWN], &levels);
	const char *shared = digest_of(arena, &copies[LOGIN_SHARED], &levels);
	const bool own_wins = text_equal(shared, agreed);
	const struct copy *from = &copies[own_wins ? LOGIN_OWN : LOGIN_SHARED];
	struct copy *to = &copies[own_wins ? LOGIN_SHARED : LOGIN_OWN];

	if (!text_equal(own, shared)) {
		to->has_changed = true;
		if (to->object)
			set_key(to->object, &levels, find_key(from->object, &levels));
		else
			to->text = from->text;
	}
	if (text_equal(own_wins ? own : shared, agreed))
		return;
	cJSON_DeleteItemFromObjectCaseSensitive(round->record, part);
	cJSON_AddStringToObject(round->record, part, own_wins ? own : shared);
	round->has_changed = true;
}

static int write_record(struct round *round, int state)
{
	if (round->has_changed &&
	    replace(state, RECORD, json_line(round->arena, round->record)) < 0)
		return error_errno(round->err, "cannot write " RECORD);
	return 0;
}

static int merge_file(struct round *round, const struct login_file *file, struct copy *copies)
{
	for (struct copy *copy = copies; copy < copies + LOGIN_SIDES; copy++) {
		TRY(read_copy(round, file, copy));
		/* Its program has truncated it, and is about to write it. */
		if (text_equal(copy->text, ""))
			return 0;
	}
	if (file->keys.count == 0)
		merge_part(round, file->rest, "", copies);
	LIST_EACH(key, file->keys)
		merge_part(round, file->rest, *key, copies);
	for (struct copy *copy = copies; copy < copies + LOGIN_SIDES; copy++)
		if (copy->has_changed &&
		    replace(copy->directory, copy->name,
			    copy->object ? json_line(round->arena, copy->object) : copy->text) < 0)
			return error_errno(round->err, "cannot write it");
	return 0;
}

/* A record that is lost or damaged only lets the shared side win once. */
static int read_record(struct arena *arena, int state, cJSON **record, struct error *err)
{
	size_t size = 0;
	const char *text = beneath_read(arena, state, RECORD, JSON_MAX_SIZE, &size);

	if (!text || json_parse(text, size, record, err) < 0) {
		json_free(record);
		*record = cJSON_CreateObject();
		json_add_amount(*record, "version", RECORD_VERSION);
	}
	if (json_get_number(*record, "version") > RECORD_VERSION)
		return error_set(err, EPROTO, RECORD " is from a newer fortify");
	return 0;
}

static int copy_file(const struct login_order *order, const struct login_file *file, int *watches,
		     struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	AUTO_JSON cJSON *record = NULL;
	struct copy copies[LOGIN_SIDES];

	for (size_t side = 0; side < LOGIN_SIDES; side++) {
		fd_replace(&watches[side], watch_parent(&arena, order->states[side], file->rest));
		if (watches[side] < 0)
			return error_errno(err, "cannot watch its directory");
		copies[side] =
			(struct copy){.directory = watches[side], .name = beneath_name(file->rest)};
	}
	TRY(read_record(&arena, order->states[LOGIN_OWN], &record, err));

	struct round round = {.arena = &arena, .record = record, .err = err};
	const int result = merge_file(&round, file, copies);

	for (size_t side = 0; side < LOGIN_SIDES; side++)
		json_free(&copies[side].object);
	return result < 0 ? result : write_record(&round, order->states[LOGIN_OWN]);
}

int login_copy(const struct login_order *order, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	AUTO_CLOSE int lock = openat(order->states[LOGIN_SHARED], LOCK,
				     O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
	int result = 0;

	if (lock < 0 || flock(lock, LOCK_EX) < 0)
		return error_errno(err, "cannot lock " LOCK);
	for (size_t i = 0; i < order->files.count; i++) {
		const struct login_file *file = &order->files.items[i];
		struct error failure;

		if (copy_file(order, file, &order->watches[i * LOGIN_SIDES], &failure) == 0)
			continue;
		*err = failure;
		result = error_context(err, arena_format(&arena, "~/%s", file->rest));
	}
	return result;
}
