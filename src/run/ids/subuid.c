#include "run/ids/subuid.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <sys/capability.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/message.h"
#include "base/path.h"
#include "base/process.h"
#include "base/program.h"
#include "base/socket.h"
#include "base/text.h"

/* Between a process that makes a user namespace and the child that maps it. */
enum {
	NAMESPACE_MADE = 1,
	NAMESPACE_MAPPED,
};

static int start_mapper(struct arena *arena, const char *name, pid_t process, const char *map,
			struct program *mapper, struct error *err)
{
	return program_open(
		text_split(arena, arena_format(arena, "%s %d %s", name, process, map), " ").items,
		mapper, err);
}

static const char *spell_map(struct arena *arena, id_t own, id_t inside, id_t other, bool both)
{
	return both ? arena_format(arena, "%u %u 1 %u %u 1", own, own, other, other)
		    : arena_format(arena, "%u %u 1", inside, other);
}

static int run_mappers(pid_t process, const struct plan_ids *ids, bool both, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	const char *uid_map =
		ids->uid_map ? ids->uid_map
			     : spell_map(&arena, ids->uid, ids->inside_uid, ids->host_uid, both);
	const char *gid_map =
		ids->uid_map ? ids->gid_map
			     : spell_map(&arena, ids->gid, ids->inside_gid, ids->host_gid, both);
	struct program users = {0};
	struct program groups = {0};

	TRY(start_mapper(&arena, "newuidmap", process, uid_map, &users, err));

	int result = start_mapper(&arena, "newgidmap", process, gid_map, &groups, err);

	if (result == 0)
		result = program_finish(&arena, &groups, NULL, err);
	return program_finish(&arena, &users, NULL, err) < 0 ? -err->code : result;
}

int subuid_map(pid_t process, const struct plan_ids *ids, struct error *err)
{
	return run_mappers(process, ids, false, err);
}

/* The mappers are setuid, so they must be started from outside the namespace. */
static _Noreturn void map_parent(const struct plan_ids *ids, int socket)
{
	struct error err;

	if (message_expect(socket, NAMESPACE_MADE, NULL, &err) < 0 ||
	    run_mappers(getppid(), ids, true, &err) < 0)
		message_send_failure(socket, &err);
	else
		message_send(socket, NAMESPACE_MAPPED, 0);
	_exit(0);
}

static int keep_file_capabilities(struct error *err)
{
	cap_iab_t kept =
		cap_iab_from_text("^cap_chown,^cap_dac_override,^cap_dac_read_search,^cap_fowner");
	int result = kept && cap_iab_set_proc(kept) == 0
			     ? 0
			     : error_errno(err, "cannot keep capabilities");

	cap_free(kept);
	return result;
}

int subuid_join(const struct plan_ids *ids, struct error *err)
{
	AUTO_CLOSE int ours = -1;
	AUTO_CLOSE int theirs = -1;
	pid_t helper = socket_pair(&ours, &theirs) < 0 ? -1 : fork();
	int result = 0;

	if (helper < 0)
		return error_errno(err, "cannot start a helper process");
	fd_close(helper == 0 ? &ours : &theirs);
	if (helper == 0)
		map_parent(ids, theirs);
	if (unshare(CLONE_NEWUSER) < 0 || message_send(ours, NAMESPACE_MADE, 0) < 0) {
		result = process_refuse_namespaces(err);
	} else {
		result = message_expect(ours, NAMESPACE_MAPPED, NULL, err);
	}
	fd_close(&ours);
	waitpid(helper, NULL, 0);
	return result < 0 ? result : keep_file_capabilities(err);
}

struct home {
	const struct plan_ids *ids;
	const char *path;
};

/* It gets its name last, so that no launch ever finds a home that is still the caller's. */
static int make_home(const void *argument, struct error *err)
{
	const struct home *home = argument;
	AUTO_ARENA struct arena arena = {0};
	const char *draft = arena_format(&arena, ".new-%d", getpid());

	TRY(subuid_join(home->ids, err));

	AUTO_CLOSE int parent = fd_open_exact(path_parent(&arena, home->path), O_PATH);

	if (parent >= 0 && mkdirat(parent, draft, 0700) == 0 &&
	    fchownat(parent, draft, home->ids->host_uid, home->ids->host_gid,
		     AT_SYMLINK_NOFOLLOW) == 0 &&
	    (renameat2(parent, draft, parent, path_name(home->path), RENAME_NOREPLACE) == 0 ||
	     errno == EEXIST))
		err->code = 0;
	else
		error_errno(err, "cannot make %s", home->path);
	unlinkat(parent, draft, AT_REMOVEDIR);
	return -err->code;
}

int subuid_make_home(const struct plan_ids *ids, const char *path, struct error *err)
{
	return program_call(make_home, &(struct home){.ids = ids, .path = path}, err);
}
