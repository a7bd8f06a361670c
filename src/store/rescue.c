#include "store/rescue.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"
#include "store/prune.h"
#include "store/state.h"

enum {
	MOST_ATTEMPTS = 20
};

/*
 * Until it is locked, another fortify may take it for one that was left empty, and remove it.
 * Another UID may have to cross it.
 */
int rescue_hold(const char *path, int *lock, struct error *err)
{
	struct stat status;

	for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
		if (mkdir(path, 0700) < 0 && errno != EEXIST)
			break;
		fd_replace(lock, fd_open_exact(path, O_RDONLY | O_DIRECTORY));
		if (*lock < 0 && errno == ENOENT)
			continue;
		if (*lock < 0 || flock(*lock, LOCK_EX) < 0 || fchmod(*lock, 0711) < 0 ||
		    fstat(*lock, &status) < 0)
			break;
		if (status.st_nlink > 0)
			return 0;
	}
	return error_errno(err, "cannot make %s", path);
}

int rescue_begin(struct arena *arena, const char *states, const char **path, int *lock,
		 struct error *err)
{
	const char *id = NULL;

	TRY(text_draw_id(arena, &id, err));
	*path = arena_format(arena, "%s/" STATE_RESCUING "%s", states, id);
	return rescue_hold(*path, lock, err);
}

static int move_into(struct arena *arena, const char *from, int to, const char *rest)
{
	for (const char *slash = rest; (slash = strchr(slash, '/')); slash++)
		if (mkdirat(to, arena_copy(arena, rest, (size_t)(slash - rest)), 0700) < 0 &&
		    errno != EEXIST)
			return -1;
	return renameat(AT_FDCWD, from, to, rest);
}

int rescue_take(const char *tree, const text_list *paths, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	AUTO_CLOSE int lock = -1;
	const char *path = NULL;

	TRY(rescue_begin(&arena, path_parent(&arena, path_parent(&arena, tree)), &path, &lock,
			 err));
	LIST_EACH(rest, *paths)
		if (move_into(&arena, path_join(&arena, tree, *rest), lock,
			      path_join(&arena, STATE_OWN_TREE, *rest)) < 0)
			return error_errno(err, "cannot rescue %s", path_join(&arena, tree, *rest));
	return 0;
}

/* Directories and links alone are not worth a state: fortify makes those itself. */
static int sift_tree(struct arena *arena, const char *name, struct rescued *rescued,
		     struct error *err)
{
	const char *tree = path_join(arena, rescued->path, name);
	text_list kept = {0};

	if (rmdir(tree) == 0 || errno == ENOENT)
		return 0;
	/* The command may have closed its home. The other's mode shows the way to the places. */
	if (text_equal(name, STATE_OWN_TREE))
		chmod(tree, S_IRWXU);

	text_list entries = fd_list_directory(arena, AT_FDCWD, tree, "");

	if (errno)
		return error_errno(err, "cannot read %s", tree);
	text_sort(&entries);
	LIST_EACH(entry, entries) {
		const char *path = path_join(arena, tree, *entry);
		struct sifted sifted = {0};

		if (rmdir(path) < 0)
			TRY(prune_sift(arena, path, &sifted, err));
		if (sifted.count == 0)
			continue;

		const char *first = path_beneath(sifted.first, rescued->path);

		LIST_ADD(arena, kept, *entry);
		rescued->tree = rescued->count == 0 || rescued->tree == name ? name : NULL;
		if (!rescued->first || strlen(first) < strlen(rescued->first))
			rescued->first = first;
		rescued->count += sifted.count;
	}
	TRY(prune_tree(tree, &kept, err));
	rmdir(tree);
	return 0;
}

int rescue_sift(struct arena *arena, const char *path, struct rescued *rescued, struct error *err)
{
	*rescued = (struct rescued){.path = path};
	TRY(sift_tree(arena, STATE_OWN_TREE, rescued, err));
	TRY(sift_tree(arena, STATE_ROOT_TREE, rescued, err));
	if (rescued->count == 0 && rmdir(path) < 0)
		return error_errno(err, "cannot remove %s", path);
	return 0;
}

void rescue_make_state(struct arena *arena, struct rescued *rescued)
{
	const time_t now = time(NULL);
	char day[16] = "";
	struct error ignored;

	strftime(day, sizeof(day), "%Y%m%d", localtime(&now));

	const char *state =
		arena_format(arena, "%s/rescued-%s-%s", path_parent(arena, rescued->path), day,
			     text_after(path_name(rescued->path), STATE_RESCUING));

	if (rename(rescued->path, state) < 0)
		return;
	chmod(state, S_IRWXU);
	rescued->path = state;

	struct state_record record = {
		.kept = fd_list_directory(arena, AT_FDCWD, path_join(arena, state, STATE_OWN_TREE),
					  "")};

	/* A state without a record opens too. */
	text_sort(&record.kept);
	state_write(state, &record, &ignored);
}
