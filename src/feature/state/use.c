#include "feature/state/use.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/acl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/process.h"
#include "base/program.h"
#include "base/text.h"
#include "ops/directory.h"
#include "run/ids/subuid.h"

enum {
	MOST_ATTEMPTS = 5,
	TIDY_PATIENCE_MS = 2000,
};

int state_open_to_uid(int file, uid_t uid, const char *rights)
{
	AUTO_ARENA struct arena arena = {0};
	acl_t acl = acl_from_text(
		arena_format(&arena, "u::%s,g::-,o::-,m::%s,u:%u:%s", rights, rights, uid, rights));
	const int result = acl ? acl_set_file(fd_link(file).path, ACL_TYPE_ACCESS, acl) : -1;

	acl_free(acl);
	return result;
}

/* The caller opens a subordinate UID's mounts, and so must be able to cross its directories. */
static int hand_over(const struct plan *plan, int file, bool is_crossed)
{
	const struct plan_ids *ids = &plan->ids;
	struct stat status;

	if (fstat(file, &status) < 0)
		return -1;
	if (S_ISLNK(status.st_mode))
		return errno = ELOOP, -1;
	/* From a setgid home. Tools would pass the bit on, which the filter refuses. */
	if (S_ISDIR(status.st_mode) && status.st_mode & S_ISGID) {
		status.st_mode &= ~(mode_t)S_ISGID;
		chmod(fd_link(file).path, status.st_mode);
	}
	if (plan_uses_shim(plan) && status.st_uid == ids->uid)
		return state_open_to_uid(file, ids->host_uid,
					 S_ISDIR(status.st_mode) ? "rwx" : "rw");
	if (ids->method != IDS_SUBUID)
		return 0;
	if (status.st_uid == ids->uid &&
	    fchownat(file, "", ids->host_uid, ids->host_gid, AT_EMPTY_PATH) < 0)
		return -1;
	return is_crossed ? chmod(fd_link(file).path, status.st_mode | S_IXOTH) : 0;
}

static int make_path(const struct plan *plan, const char *rest, bool is_directory,
		     struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	const char *tree = state_plan(plan)->tree;
	const text_list names = text_split(&arena, path_join(&arena, path_name(tree), rest), "/");
	AUTO_CLOSE int reached = fd_open_exact(path_parent(&arena, tree), O_PATH);

	LIST_EACH(name, names) {
		const bool is_last = name == names.items + names.count - 1;

		if ((is_last && !is_directory ? mknodat(reached, *name, S_IFREG | 0600, 0)
					      : mkdirat(reached, *name, 0700)) == 0 ||
		    errno == EEXIST)
			fd_replace(&reached,
				   openat(reached, *name, O_PATH | O_NOFOLLOW | O_CLOEXEC));
		else
			fd_close(&reached);
		/* Only the other UID can see into what it has made. */
		if (reached < 0 && errno == EACCES && plan_uses_shim(plan))
			return 0;
		if (reached < 0 || hand_over(plan, reached, !is_last) < 0) {
			error_errno(err, "cannot make %s", path_join(&arena, tree, rest));
			return err->code == ELOOP || err->code == ENOTDIR
				       ? error_remedy(
						 err,
						 "an earlier run has put something else at %s there; remove that",
						 *name)
				       : -err->code;
		}
	}
	return 0;
}

static int make_paths(const void *argument, struct error *err)
{
	const struct plan *plan = argument;

	if (plan->ids.method == IDS_SUBUID)
		TRY(subuid_join(&plan->ids, err));
	LIST_EACH(rest, state_plan(plan)->directories)
		TRY(make_path(plan, *rest, true, err));
	LIST_EACH(rest, state_plan(plan)->files)
		TRY(make_path(plan, *rest, false, err));
	return 0;
}

int state_make_and_hold(const char *path, const struct state_record *addition, int *lock,
			struct error *err)
{
	int result = -ESTALE;

	for (int attempt = 0; result == -ESTALE && attempt < MOST_ATTEMPTS; attempt++) {
		TRY(directory_make(path, err));
		result = state_hold(path, addition, lock, err);
	}
	return result;
}

int state_enter(struct state_use *use, const struct plan *plan, const char *path, struct error *err)
{
	const struct state_plan *state = state_plan(plan);
	const bool is_own = text_equal(path_name(state->tree), STATE_OWN_TREE);
	const bool is_lent = state->lends && is_own;
	const struct state_record addition = {.kept = state->kept,
					      .is_lent = is_lent,
					      .rescues = is_lent && rescue_plan(plan)->origin,
					      .profile = state->profile,
					      .checkout = state->checkout};

	*use = (struct state_use){.path = path, .lock = -1, .is_own = is_own};
	TRY(state_make_and_hold(path, &addition, &use->lock, err));
	return plan->ids.method == IDS_SUBUID ? program_call(make_paths, plan, err)
					      : make_paths(plan, err);
}

/* It may take long, or stall. If this is cut short, the next launch finishes it. */
static void tidy_aside(const struct state_use *use)
{
	const pid_t child = fork();
	struct error ignored;

	if (child != 0) {
		if (child > 0)
			process_await(child, TIDY_PATIENCE_MS);
		return;
	}
	fd_close_others(&use->lock, 1);
	close_range(STDIN_FILENO, STDERR_FILENO, 0);
	state_tidy(use->path, &ignored);
	_exit(0);
}

void state_leave(struct state_use *use)
{
	if (!use->path)
		return;
	if (use->is_own && state_is_alone(use->lock))
		tidy_aside(use);
	fd_close(&use->lock);
	use->path = NULL;
}
