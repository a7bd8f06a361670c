#include "store/stage.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/magic.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <time.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/json.h"
#include "base/path.h"
#include "base/text.h"
#include "base/whole_file.h"
#include "store/prune.h"

#define RECORD "stage.json"

enum {
	FORMAT_VERSION = 2,
	LARGEST_FILE = 1 << 30,
	LOCK_PATIENCE_MS = 50, /* `stage list` takes the lock for a moment. */
};

static const text_list only_the_record = {.items = (const char *[]){RECORD}, .count = 1};

static const char *stage_path(struct arena *arena, const char *all, const char *key,
			      const char *name)
{
	return arena_format(arena, "%s/%016" PRIx64 "-%s", all, text_digest(key), name);
}

/*
 * A renamed directory keeps its inode and its time of birth. A snapshot of Btrfs has them too, and
 * an overlay or a FUSE server can change them. Device numbers do not outlast a reboot. For those
 * the IDENTITY is NULL. Returns -1 with errno set if it cannot tell.
 */
static int identify(struct arena *arena, int directory, const char **identity)
{
	struct statx status;
	struct statfs system;
	uint64_t volume = 0;

	*identity = NULL;
	if (directory < 0 ||
	    statx(directory, "", AT_EMPTY_PATH, STATX_INO | STATX_BTIME, &status) < 0 ||
	    fstatfs(directory, &system) < 0)
		return -1;
	if (!(status.stx_mask & STATX_BTIME) || !status.stx_btime.tv_sec ||
	    system.f_type == OVERLAYFS_SUPER_MAGIC || system.f_type == FUSE_SUPER_MAGIC ||
	    system.f_type == V9FS_MAGIC)
		return 0;
	if ((uint32_t)system.f_type == BTRFS_SUPER_MAGIC)
		memcpy(&volume, &system.f_fsid, sizeof(volume));
	*identity = arena_format(arena, "%" PRIx64 "-%llx-%llx.%x", volume, status.stx_ino,
				 status.stx_btime.tv_sec, status.stx_btime.tv_nsec);
	return 0;
}

int stage_for(struct arena *arena, const char *all, const char *directory, const char *name,
	      struct stage *stage, struct error *err)
{
	AUTO_CLOSE int fd = fd_open_exact(directory, O_PATH | O_DIRECTORY);
	const bool is_absent = fd < 0 && (errno == ENOENT || errno == ENOTDIR || errno == ELOOP ||
					  errno == EACCES);
	const char *identity = NULL;
	const int result = is_absent || identify(arena, fd, &identity) == 0
				   ? 0
				   : error_errno(err, "cannot look at %s", directory);

	*stage = (struct stage){
		.path = stage_path(arena, all, identity ? identity : directory, name),
		.directory = directory,
		.name = name,
		.identity = identity};
	return result;
}

const char *stage_name_flag(struct arena *arena, const struct stage *stage)
{
	return text_equal(stage->name, STAGE_DEFAULT_NAME)
		       ? ""
		       : arena_format(arena, " --stage-name %s", stage->name);
}

int stage_open_directory(const struct stage *stage)
{
	AUTO_ARENA struct arena arena = {0};
	AUTO_CLOSE int fd = fd_open_exact(stage->directory, O_RDONLY | O_DIRECTORY);
	const char *identity = NULL;

	if (stage->identity && identify(&arena, fd, &identity) < 0)
		return -1;
	if (stage->identity && !text_equal(stage->identity, identity))
		return errno = ENOENT, -1;
	return fd_take(&fd);
}

int stage_open(const struct stage *stage, const char *part)
{
	AUTO_ARENA struct arena arena = {0};

	return fd_open_exact(path_join(&arena, stage->path, part), O_PATH);
}

/* JSON has no way to hold bytes that are not UTF-8. */
static const char *percent_encode(struct arena *arena, const char *text)
{
	char *encoded = arena_alloc(arena, 3 * strlen(text) + 1);

	for (char *end = encoded; *text; text++)
		end += sprintf(end, *text == '%' || *text & 0x80 ? "%%%02X" : "%c",
			       (unsigned char)*text);
	return encoded;
}

static int read_record(struct arena *arena, const char *file, struct stage *stage,
		       struct error *err)
{
	AUTO_JSON cJSON *object = NULL;

	TRY(json_read(file, &object, err));

	const int64_t version = json_get_number(object, "version");

	if (version > FORMAT_VERSION)
		return error_set(err, EPROTO, "it is from a newer fortify");
	TRY(json_get_text(arena, object, "directory", &stage->directory, err));
	TRY(json_get_text(arena, object, "name", &stage->name, err));
	if (version < 1 || !stage->directory || !stage->name)
		return error_set(err, EINVAL, "it lacks its version, its directory or its name");
	stage->directory = text_percent_decode(arena, stage->directory);
	stage->created = json_get_number(object, "created");
	stage->former = version < FORMAT_VERSION ? stage->directory : NULL;
	TRY(json_get_text(arena, object, "identity", &stage->identity, err));

	const char *all = path_parent(arena, stage->path);

	/* The changes would be applied to another directory. */
	if (!text_equal(stage->path, stage_path(arena, all, stage->directory, stage->name)) &&
	    (!stage->identity ||
	     !text_equal(stage->path, stage_path(arena, all, stage->identity, stage->name))))
		return error_set(err, EINVAL,
				 "it names the directory or the name of another stage");
	return 0;
}

int stage_read(struct arena *arena, const char *path, struct stage *stage, struct error *err)
{
	const char *file = path_join(arena, path, RECORD);

	*stage = (struct stage){.path = path};
	if (read_record(arena, file, stage, err) == 0)
		return 0;
	error_context(err, file);
	if (err->code == EPROTO)
		return error_remedy(err, "use that one, or choose another --stage-name");
	return error_remedy(err,
			    "mend it, or delete its directory; the staged files are in " STAGE_UPPER
			    " there");
}

/* Version 1 knows its directory only by its path. One that is younger than the record is another.
 */
static bool is_about(struct arena *arena, const struct stage *found, const struct stage *wanted)
{
	struct statx directory;
	struct stat record;

	if (found->identity)
		return text_equal(found->identity, wanted->identity);
	return statx(AT_FDCWD, wanted->directory, 0, STATX_BTIME, &directory) < 0 ||
	       stat(path_join(arena, found->path, RECORD), &record) < 0 ||
	       directory.stx_btime.tv_sec < record.st_ctim.tv_sec ||
	       (directory.stx_btime.tv_sec == record.st_ctim.tv_sec &&
		directory.stx_btime.tv_nsec <= record.st_ctim.tv_nsec);
}

int stage_find(struct arena *arena, const char *all, const char *directory, const char *name,
	       struct stage *stage, struct error *err)
{
	struct stage wanted;

	TRY(stage_for(arena, all, directory, name, &wanted, err));
	if (stage_read(arena, wanted.path, stage, err) < 0) {
		if (err->code != ENOENT || !wanted.identity)
			return -err->code;
		TRY(stage_read(arena, stage_path(arena, all, directory, name), stage, err));
		if (!is_about(arena, stage, &wanted))
			return error_set(err, ENOENT, "%s has no stage", directory);
		stage->former = directory;
	}
	if (!text_equal(stage->directory, directory))
		stage->former = stage->directory;
	stage->directory = directory;
	stage->identity = wanted.identity;
	return 0;
}

int stage_read_all(struct arena *arena, const char *all, stage_list *stages, struct error *err)
{
	text_list names = fd_list_directory(arena, AT_FDCWD, all, "");

	if (errno && errno != ENOENT)
		return error_errno(err, "cannot list %s", all);
	text_sort(&names);
	LIST_EACH(name, names) {
		struct stage stage;

		if (stage_read(arena, path_join(arena, all, *name), &stage, err) == 0)
			LIST_ADD(arena, *stages, stage);
		else if (err->code != ENOENT && err->code != ENOTDIR)
			return -err->code;
	}
	return 0;
}

int stage_hold(const struct stage *stage, int *lock, struct error *err)
{
	struct stat status;

	fd_replace(lock, fd_open_exact(stage->path, O_RDONLY | O_DIRECTORY));
	if (*lock >= 0 && fd_lock(*lock, LOCK_EX, LOCK_PATIENCE_MS) == 0 &&
	    fstat(*lock, &status) == 0)
		return status.st_nlink ? 0 : error_set(err, ESTALE, "%s was removed", stage->path);
	fd_close(lock);
	if (errno == EWOULDBLOCK)
		return error_set(err, EBUSY, "the stage of %s is in use", stage->directory);
	if (errno == ENOENT)
		errno = ESTALE;
	return error_errno(err, "cannot lock %s", stage->path);
}

bool stage_is_held(const struct stage *stage)
{
	AUTO_CLOSE int fd = open(stage->path, O_RDONLY | O_CLOEXEC);

	return fd >= 0 && flock(fd, LOCK_SH | LOCK_NB) < 0;
}

bool stage_is_empty(const struct stage *stage)
{
	AUTO_ARENA struct arena arena = {0};
	const char *upper = path_join(&arena, stage->path, STAGE_UPPER);

	return fd_list_directory(&arena, AT_FDCWD, upper, "").count == 0 &&
	       (errno == 0 || errno == ENOENT);
}

int stage_write_file(const struct stage *stage, const char *name, const char *bytes, size_t size,
		     struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	const struct whole_file file = {.directory = AT_FDCWD,
					.path = path_join(&arena, stage->path, name),
					.draft = path_join(&arena, stage->path, "draft"),
					.mode = 0600,
					.is_synced = true};

	return whole_file_save(&file, bytes, size, err);
}

int stage_write_words(const struct stage *stage, const char *name, const text_list *words,
		      struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	char *bytes = arena_text(&arena, text_join(&arena, words, "\n"));
	size_t size = 0;

	LIST_EACH(word, *words) {
		size += strlen(*word);
		bytes[size++] = '\0';
	}
	return stage_write_file(stage, name, bytes, size, err);
}

int stage_read_words(struct arena *arena, const struct stage *stage, const char *name,
		     text_list *words, struct error *err)
{
	const char *file = path_join(arena, stage->path, name);
	size_t size = 0;
	const char *bytes = fd_read_file(arena, file, LARGEST_FILE, &size);

	if (!bytes && errno != ENOENT)
		return error_errno(err, "cannot read %s", file);
	*words = bytes ? text_split_nuls(arena, bytes, size) : (text_list){0};
	return 0;
}

/* Root's layers belong to the directory's owner, who is mapped to the command. */
static int make_layers(struct arena *arena, const struct stage *stage, struct error *err)
{
	static const char *const names[] = {STAGE_LAYERS, STAGE_UPPER, STAGE_BASELINE, STAGE_WORK};
	struct stat status;

	if (stat(stage->directory, &status) < 0)
		return error_errno(err, "cannot stage %s", stage->directory);
	for (size_t i = 0; i < COUNT_OF(names); i++) {
		const char *path = path_join(arena, stage->path, names[i]);

		if ((mkdir(path, 0700) < 0 && errno != EEXIST) ||
		    chmod(path, (status.st_mode & ACCESSPERMS) | S_IRWXU) < 0 ||
		    (geteuid() == 0 && chown(path, status.st_uid, status.st_gid) < 0))
			return error_errno(err, "cannot make %s", path);
	}
	return 0;
}

static int write_record(struct arena *arena, const struct stage *stage, struct error *err)
{
	AUTO_JSON cJSON *object = cJSON_CreateObject();

	json_add_amount(object, "version", FORMAT_VERSION);
	json_add_text(object, "directory", percent_encode(arena, stage->directory));
	json_add_text(object, "identity", stage->identity);
	json_add_text(object, "name", stage->name);
	json_add_amount(object, "created", stage->created ? stage->created : time(NULL));

	const char *line = json_line(arena, object);

	return stage_write_file(stage, RECORD, line, strlen(line), err);
}

int stage_renew(struct arena *arena, struct stage *stage, struct error *err)
{
	const char *path =
		stage_path(arena, path_parent(arena, stage->path),
			   stage->identity ? stage->identity : stage->directory, stage->name);

	TRY(write_record(arena, stage, err));
	if (rename(stage->path, path) < 0)
		return error_errno(err, "cannot move %s to %s", stage->path, path);
	stage->path = path;
	stage->former = NULL;
	return 0;
}

int stage_make(const struct stage *stage, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	struct stage found;

	if (stage_read(&arena, stage->path, &found, err) == 0) {
		if (!text_equal(found.directory, stage->directory))
			return error_set(err, EEXIST, "%s is the stage of %s", stage->path,
					 found.directory);
		/* Its removal was cut short. */
		if (access(path_join(&arena, stage->path, STAGE_UPPER), F_OK) < 0 &&
		    errno == ENOENT)
			TRY(prune_tree(stage->path, &only_the_record, err));
		return make_layers(&arena, stage, err);
	}
	if (err->code != ENOENT)
		return -err->code;
	TRY(make_layers(&arena, stage, err));
	return write_record(&arena, stage, err);
}

/* A kill must not leave half the changes, nor changes without their rules. The record goes last, so
 * that the rest can be found. */
int stage_remove(const struct stage *stage, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	const char *upper = path_join(&arena, stage->path, STAGE_UPPER);

	if (rename(upper, path_join(&arena, stage->path, STAGE_WORK "/upper")) < 0 &&
	    access(upper, F_OK) == 0)
		TRY(prune_empty(upper, err));
	TRY(prune_tree(stage->path, &only_the_record, err));
	return prune_remove(stage->path, err);
}
