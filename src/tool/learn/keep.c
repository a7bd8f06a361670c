/* The trial's writes go to overlays in memory. What it saved among the user's files is rescued. */
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/kernel.h"
#include "base/message.h"
#include "base/path.h"
#include "base/program.h"
#include "base/socket.h"
#include "base/sparse.h"
#include "base/state_names.h"
#include "base/text.h"
#include "feature/state/use.h"
#include "ops/directory.h"
#include "probe/resolve.h"
#include "proxy/confine.h"
#include "store/rescue.h"
#include "tool/learn/needs.h"

#define INSIDE (RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS)

enum {
	ROOT_OPENED = 1, /* A message, whose descriptor is the sandbox's root. */
};

struct saver {
	struct lesson *lesson;
	int namespace;
	int root, lock; /* Each is -1 until it is needed. */
	struct rescued rescued;
	const char *first; /* Its path in the sandbox. */
};

struct crossing {
	int namespace, socket;
};

static int send_root(const void *argument, struct error *err)
{
	const struct crossing *crossing = argument;

	TRY(confine_join_owner(crossing->namespace, err));
	if (setns(crossing->namespace, CLONE_NEWNS) < 0 ||
	    message_give_fd(crossing->socket, ROOT_OPENED, 0, open("/", O_PATH | O_CLOEXEC)) < 0)
		return error_errno(err, "cannot open the sandbox's files");
	return 0;
}

static int open_root(struct saver *saver, struct error *err)
{
	AUTO_CLOSE int ours = -1;
	AUTO_CLOSE int theirs = -1;

	if (socket_pair(&ours, &theirs) < 0)
		return error_errno(err, "cannot open the sandbox's files");
	TRY(program_call(send_root,
			 &(struct crossing){.namespace = saver->namespace, .socket = theirs}, err));
	return message_expect(ours, ROOT_OPENED, &saver->root, err);
}

static bool host_has_the_same(const char *path, int file, off_t size)
{
	struct stat status;
	char ours[16384];
	char theirs[sizeof(ours)];

	if (stat(path, &status) < 0 || !S_ISREG(status.st_mode) || status.st_size != size)
		return false;

	AUTO_CLOSE int host = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);

	for (ssize_t count = 0; size > 0; size -= count) {
		count = read(file, ours, sizeof(ours));
		if (count <= 0 || read(host, theirs, (size_t)count) != count ||
		    memcmp(ours, theirs, (size_t)count) != 0)
			return false;
	}
	return true;
}

static int begin_rescue(struct saver *saver, struct error *err)
{
	struct arena *arena = &saver->lesson->arena;
	const char *states = states_directory(arena);

	TRY(directory_make(states, err));
	return rescue_begin(arena, states, &saver->rescued.path, &saver->lock, err);
}

static int keep_file(struct saver *saver, const char *path, int found, const struct stat *status,
		     struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	AUTO_CLOSE int file = open(fd_link(found).path, O_RDONLY | O_CLOEXEC);
	const char *in_home = path_beneath(path, saver->lesson->places.home);
	const char *rest = path_join(&arena, in_home ? STATE_OWN_TREE : STATE_ROOT_TREE,
				     in_home ? in_home : path + 1);

	if (file < 0)
		return error_errno(err, "cannot read %s", path);
	if (host_has_the_same(path, file, status->st_size))
		return 0;
	if (saver->lock < 0)
		TRY(begin_rescue(saver, err));

	const char *place = path_join(&arena, saver->rescued.path, rest);

	TRY(directory_make(path_parent(&arena, place), err));

	AUTO_CLOSE int copy =
		fd_create_exact(place, O_WRONLY | O_EXCL, status->st_mode & ACCESSPERMS);

	/* The command has named it in two ways. */
	if (copy < 0 && errno == EEXIST)
		return 0;
	if (copy < 0 || sparse_copy(file, copy, status->st_size) < 0) {
		error_errno(err, "cannot write %s", place);
		unlink(place);
		return -err->code;
	}
	if (saver->rescued.count++ == 0) {
		saver->first = arena_text(&saver->lesson->arena, path);
		saver->rescued.first = arena_text(&saver->lesson->arena, rest);
	}
	return 0;
}

/* No call has named the files in a directory that was renamed. */
/* NOLINTNEXTLINE(misc-no-recursion): a path has at most PATH_MAX bytes. */
static int keep(struct saver *saver, const char *path, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	AUTO_CLOSE int found = kernel_openat2(saver->root, path, O_PATH | O_CLOEXEC, INSIDE);
	struct stat status;

	if (found < 0 && (errno == ENOENT || errno == ENOTDIR || errno == ELOOP))
		return 0;
	if (found < 0 || fstat(found, &status) < 0)
		return error_errno(err, "cannot read %s", path);

	/* This is where it lies in the sandbox, whatever links led there. */
	const char *real = resolve_read_link(&arena, fd_link(found).path);

	if (S_ISREG(status.st_mode))
		return keep_file(saver, real ? real : path, found, &status, err);
	if (!S_ISDIR(status.st_mode) || !text_equal(real, path))
		return 0;

	const text_list names = fd_list_directory(&arena, found, ".", "");
	int result = errno ? error_errno(err, "cannot read %s", path) : 0;

	fd_close(&found);
	LIST_EACH(name, names)
		if (keep(saver, path_join(&arena, path, *name), err) < 0)
			result = -err->code;
	return result;
}

/* As for --rescue, what a program makes for itself under a hidden name is no one's work. */
static bool is_work(struct arena *arena, const struct lesson *lesson, const char *path)
{
	const struct places *places = &lesson->places;
	const char *unit = places_unit(arena, places, path);

	if (!unit || path_is_under_any(&lesson->settled, path, "/") ||
	    places_is_noise(places, path) || path_beneath(path, "/dev"))
		return false;
	if (changes_is_users(arena, lesson, path) || changes_is_an_argument(arena, lesson, path))
		return true;
	return !places_is_programs(places, path) && !changes_is_cache(lesson, path) &&
	       !places_is_credential(places, path) && !path_beneath(unit, "/run") &&
	       !text_equal(path_parent(arena, unit), "/tmp") &&
	       !text_equal(path_parent(arena, unit), "/var/tmp");
}

static int consider(struct saver *saver, const struct path_use *use, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	const struct host_path found = resolve_path(&arena, use->path);
	const bool was_only_touched =
		!found.error && S_ISDIR(found.mode) && !(use->done & 1U << INTENT_REMOVE);

	if (was_only_touched || !is_work(&arena, saver->lesson, path_clean(&arena, found.path)))
		return 0;
	if (saver->root < 0)
		TRY(open_root(saver, err));
	return keep(saver, needs_written_path(&arena, use), err);
}

static const char *describe(struct saver *saver)
{
	struct arena *arena = &saver->lesson->arena;
	const struct rescued *rescued = &saver->rescued;
	const char *name = text_quote(arena, saver->first);

	if (rescued->count == 1)
		return arena_format(
			arena, "this was only a trial, so what the command saved as %s is now %s",
			name, text_quote(arena, path_join(arena, rescued->path, rescued->first)));
	return arena_format(
		arena,
		"this was only a trial, so the %zu files that the command saved, such as %s, are in %s",
		rescued->count, name, text_quote(arena, rescued->path));
}

void keep_work(struct lesson *lesson, int namespace, const struct run_request *request)
{
	struct saver saver = {.lesson = lesson, .namespace = namespace, .root = -1, .lock = -1};
	bool has_failed = false;
	struct error err;

	LIST_EACH(use, lesson->usage.paths)
		has_failed |= (*use)->done & USAGE_WRITING && consider(&saver, *use, &err) < 0;
	if (saver.rescued.count > 0) {
		rescue_make_state(&lesson->arena, &saver.rescued);
		request->notify(request->listener, RUN_ASKED, describe(&saver));
	}
	if (has_failed)
		request->notify(request->listener, RUN_WARNING,
				arena_format(&lesson->arena,
					     "%s; so some of what the command saved is lost",
					     err.text));
	fd_close(&saver.root);
	fd_close(&saver.lock);
}
