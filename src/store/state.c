#include "store/state.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/json.h"
#include "base/path.h"
#include "base/text.h"
#include "base/whole_file.h"
#include "store/prune.h"
#include "store/rescue.h"

#define RECORD "state.json"
#define DRAFT RECORD ".new"

enum {
	FORMAT_VERSION = 1
};

int state_read(struct arena *arena, const char *path, struct state_record *record,
	       struct error *err)
{
	const char *file = path_join(arena, path, RECORD);
	AUTO_JSON cJSON *object = NULL;

	*record = (struct state_record){0};
	if (access(file, F_OK) < 0 && errno == ENOENT)
		return 0;
	if (json_read(file, &object, err) == 0 &&
	    json_get_number(object, "version") > FORMAT_VERSION) {
		error_set(err, EPROTO, "%s is from a newer fortify", file);
		return error_remedy(err, "use that one, or choose another --state");
	}
	if (!object || json_get_texts(arena, object, "kept", &record->kept, err) < 0 ||
	    json_get_bool(object, "lent", &record->is_lent, err) < 0 ||
	    json_get_bool(object, "rescues", &record->rescues, err) < 0 ||
	    json_get_text(arena, object, "profile", &record->profile, err) < 0 ||
	    json_get_text(arena, object, "checkout", &record->checkout, err) < 0) {
		error_context(err, file);
		return error_remedy(err,
				    "delete that file; what the state keeps is not lost by it");
	}
	text_sort(&record->kept);
	return 0;
}

int state_write(const char *path, const struct state_record *record, struct error *err)
{
	AUTO_ARENA struct arena scratch = {0};
	struct arena *arena = &scratch;
	AUTO_JSON cJSON *object = cJSON_CreateObject();

	json_add_amount(object, "version", FORMAT_VERSION);
	cJSON_AddBoolToObject(object, "lent", record->is_lent);
	cJSON_AddBoolToObject(object, "rescues", record->rescues);
	if (record->checkout) {
		json_add_text(object, "profile", record->profile);
		json_add_text(object, "checkout", record->checkout);
	}

	cJSON *kept = cJSON_AddArrayToObject(object, "kept");

	LIST_EACH(name, record->kept)
		if (name == record->kept.items || !text_equal(*name, name[-1]))
			cJSON_AddItemToArray(kept, cJSON_CreateStringReference(*name));

	const char *line = json_line(arena, object);
	const struct whole_file file = {.directory = AT_FDCWD,
					.path = path_join(arena, path, RECORD),
					.draft = path_join(arena, path, DRAFT),
					.mode = 0600,
					.is_synced = true};

	return whole_file_save(&file, line, strlen(line), err);
}

/* A name has only a short digest of its checkout's path, which another path can be made to match.
 */
static int check_checkout(struct arena *arena, const char *path, const struct state_record *record,
			  const char *checkout, struct error *err)
{
	if (!checkout || !record->checkout ||
	    text_equal(record->checkout, text_as_utf8(arena, checkout)))
		return 0;
	error_set(err, EEXIST, "the state %s belongs to another checkout, %s", path_name(path),
		  text_quote(arena, record->checkout));
	return error_remedy(err, "rename this directory, or name a state with --state");
}

/* What is in the tree before it is lent was put there by the user, and so is kept too. */
static int extend_record(const char *path, const struct state_record *addition, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	AUTO_CLOSE int all = open(path_parent(&arena, path), O_RDONLY | O_CLOEXEC);
	struct state_record record;
	text_list news = {0};

	if (flock(all, LOCK_EX) < 0)
		return error_errno(err, "cannot lock %s", path_parent(&arena, path));
	TRY(state_read(&arena, path, &record, err));
	TRY(check_checkout(&arena, path, &record, addition->checkout, err));
	LIST_EACH(name, addition->kept)
		if (!text_search(&record.kept, *name))
			LIST_ADD(&arena, news, *name);
	if (news.count == 0 && record.is_lent >= addition->is_lent &&
	    record.rescues >= addition->rescues && (record.checkout || !addition->checkout))
		return 0;
	if (addition->checkout) {
		record.profile = addition->profile;
		record.checkout = addition->checkout;
	}
	LIST_EACH(name, news)
		LIST_ADD(&arena, record.kept, *name);
	text_sort(&record.kept);
	if (addition->is_lent && !record.is_lent)
		TRY(prune_adopt(&arena, path_join(&arena, path, STATE_OWN_TREE), &record.kept,
				err));

	const bool was_lent = record.is_lent;

	record.is_lent |= addition->is_lent;
	record.rescues |= addition->rescues;
	if (state_write(path, &record, err) == 0)
		return 0;
	/* This may be the launch that frees the disk. Only a record that says "lent" removes files.
	 */
	if (error_is_full_disk(err->code) &&
	    (!was_lent || unlink(path_join(&arena, path, RECORD)) == 0))
		return 0;
	return -err->code;
}

bool state_is_alone(int lock)
{
	return flock(lock, LOCK_EX | LOCK_NB) == 0;
}

/* A database keeps its latest writes in such a file: app.db-wal, app.db-journal, app.db.wal. */
static bool is_companion(struct arena *arena, const char *tree, const text_list *kept,
			 const char *rest)
{
	const char *name = strrchr(rest, '/') ? strrchr(rest, '/') + 1 : rest;
	struct stat status;

	if (lstat(path_join(arena, tree, rest), &status) < 0 || !S_ISREG(status.st_mode))
		return false;
	for (const char *end = name + 1; (end = strpbrk(end, "-.")); end++) {
		const char *stem = arena_copy(arena, rest, (size_t)(end - rest));

		if (text_search(kept, stem) && lstat(path_join(arena, tree, stem), &status) == 0 &&
		    S_ISREG(status.st_mode))
			return true;
	}
	return false;
}

/* Of what lies beside the kept paths, companions stay, and what a person saved may be rescued. */
static int prune_leftovers(const char *tree, const struct state_record *record, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	text_list all = {0};
	text_list staying = {0};
	text_list saved = {0};

	LIST_EACH(rest, record->kept)
		LIST_ADD(&arena, all, *rest);
	TRY(prune_adopt(&arena, tree, &all, err));
	LIST_EACH(rest, all)
		if (text_search(&record->kept, *rest) ||
		    is_companion(&arena, tree, &record->kept, *rest))
			LIST_ADD(&arena, staying, *rest);
		else if (record->rescues && **rest != '.' && !strstr(*rest, "/."))
			LIST_ADD(&arena, saved, *rest);
	if (saved.count > 0)
		TRY(rescue_take(tree, &saved, err));
	return prune_tree(tree, &staying, err);
}

int state_tidy(const char *path, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	const char *tree = path_join(&arena, path, STATE_OWN_TREE);
	struct state_record record;

	TRY(state_read(&arena, path, &record, err));
	if (!record.is_lent)
		return 0;
	TRY(prune_leftovers(tree, &record, err));
	record.is_lent = record.rescues = false;
	return state_write(path, &record, err);
}

int state_hold(const char *path, const struct state_record *addition, int *lock, struct error *err)
{
	struct stat status;

	fd_replace(lock, fd_open_exact(path, O_RDONLY | O_DIRECTORY));
	if (*lock < 0 && errno == ENOENT)
		return error_set(err, ESTALE, "%s was removed", path);
	if (*lock >= 0 && state_is_alone(*lock) && state_tidy(path, err) < 0 &&
	    !error_is_full_disk(err->code))
		return -err->code;
	if (*lock < 0 || flock(*lock, LOCK_SH) < 0 || fstat(*lock, &status) < 0)
		return error_errno(err, "cannot lock %s", path);
	if (status.st_nlink == 0)
		return error_set(err, ESTALE, "%s was removed", path);
	return extend_record(path, addition, err);
}
