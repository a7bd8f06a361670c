/* Where a sandbox with limits can get a cgroup. */
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <linux/bpf.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/cgroupfs.h"
#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"
#include "probe/probe.h"

enum {
	BPF_TYPE_COUNT = 64 /* Of attachment, with room for those of newer kernels. */
};

struct search {
	struct facts *facts;
	struct arena *arena;
	bool wanted[LIMIT_COUNT];
	int best; /* How many of those the way in the facts offers. */
};

/* SOURCE is the cgroup whose controllers PARENT has, or will have. */
static void consider(struct search *search, enum cgroup_way way, const char *parent,
		     const char *source)
{
	text_list controllers = cgroup_read(search->arena, source, "cgroup.controllers");
	struct cgroup_facts candidate = {
		.way = way, .parent = parent, .source = way == CGROUP_SYSTEMD ? parent : source};
	int score = 0;

	for (enum limit limit = 0; limit < LIMIT_COUNT; limit++) {
		candidate.offers[limit] = text_find(&controllers, cgroup_controllers[limit]);
		score += candidate.offers[limit] && search->wanted[limit];
	}
	if (score <= search->best)
		return;
	search->best = score;
	search->facts->cgroup = candidate;
}

static bool is_delegated(struct arena *arena, const char *path)
{
	return access(path, W_OK) == 0 &&
	       access(path_join(arena, path, "cgroup.procs"), W_OK) == 0 &&
	       access(path_join(arena, path, "cgroup.subtree_control"), W_OK) == 0;
}

static void consider_systemd(struct search *search)
{
	const uid_t uid = search->facts->caller.uid;
	const char *manager = arena_format(
		search->arena, CGROUP_ROOT "/user.slice/user-%u.slice/user@%u.service", uid, uid);

	if (access(arena_format(search->arena, CGROUP_USER_BUS, uid), W_OK) == 0)
		consider(search, CGROUP_SYSTEMD,
			 arena_format(search->arena, "%s/app.slice/fortify-%s.scope", manager,
				      search->facts->sandbox_id),
			 manager);
}

static void note_limits(struct search *search, const char *path, bool is_left)
{
	for (enum limit limit = 0; limit < LIMIT_COUNT; limit++) {
		const char *file = arena_format(search->arena, "%s.max", cgroup_controllers[limit]);
		text_list words = cgroup_read(search->arena, path, file);
		text_list *lost = &search->facts->cgroup.lost;
		int64_t *lowest = &search->facts->cgroup.callers[limit];
		int64_t amount = words.count ? strtoll(words.items[0], NULL, 10) : 0;

		if (amount > 0 && words.count > 1)
			amount = MAX(amount * 1000 / MAX(strtoll(words.items[1], NULL, 10), 1), 10);
		if (amount > 0 && (!*lowest || amount < *lowest))
			*lowest = amount;
		if (amount > 0 && is_left && !search->facts->cgroup.offers[limit] &&
		    !text_find(lost, file))
			LIST_ADD(search->arena, *lost, file);
	}
}

/* Only root may ask. Anyone else goes by where they are usual: on a service of the system's. */
static void note_filters(struct search *search, const char *path)
{
	AUTO_CLOSE int directory = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	text_list *lost = &search->facts->cgroup.lost;
	const char *found = NULL;

	for (uint32_t type = 0; type < BPF_TYPE_COUNT && !found; type++) {
		union bpf_attr request;

		memset(&request, 0, sizeof(request));
		request.query.target_fd = (uint32_t)directory;
		request.query.attach_type = type;
		if (syscall(SYS_bpf, BPF_PROG_QUERY, &request, sizeof(request)) == 0)
			found = request.query.prog_cnt > 0 ? "BPF filters" : NULL;
		else if (errno == EPERM && fnmatch("*.service", path, 0) == 0 &&
			 !is_delegated(search->arena, path))
			found = "any BPF filters";
	}
	if (found && !text_find(lost, found))
		LIST_ADD(search->arena, *lost, found);
}

/* Those that no option stands for. A limit that is not set is empty, or "max" throughout. */
static void note_lost_limits(struct search *search, const char *path)
{
	static const char *const files[] = {"memory.high", "memory.swap.max", "io.max",
					    "cpuset.cpus", "cpuset.mems",     "rdma.max",
					    "misc.max"};
	text_list *lost = &search->facts->cgroup.lost;

	for (size_t i = 0; i < COUNT_OF(files); i++) {
		const text_list words = cgroup_read(search->arena, path, files[i]);

		LIST_EACH(word, words) {
			const char *value = strchr(*word, '=') ? strchr(*word, '=') + 1 : *word;

			if (*value && strchr(TEXT_DIGITS, *value) && !text_find(lost, files[i]))
				LIST_ADD(search->arena, *lost, files[i]);
		}
	}
}

/* systemd stops a whole unit when memory runs out beneath it, unless it has delegated that. */
static bool is_stopped_with_sandbox(const struct search *search, const char *own)
{
	return search->wanted[LIMIT_MEMORY] &&
	       fnmatch("*.@(service|scope)", own, FNM_EXTMATCH) == 0 &&
	       getxattr(own, "user.delegate", NULL, 0) < 0 &&
	       getxattr(own, "trusted.delegate", NULL, 0) < 0 &&
	       is_delegated(search->arena, path_parent(search->arena, own));
}

/* Beneath the caller's cgroup, all that holds for the caller holds for the sandbox. */
static void consider_own(struct search *search, const char *own, bool is_needed)
{
	struct arena *arena = search->arena;
	const enum cgroup_way way =
		cgroup_is_occupied(arena, own) ? CGROUP_MOVE_CALLERS : CGROUP_BENEATH;

	if ((way == CGROUP_MOVE_CALLERS && !is_needed) || is_stopped_with_sandbox(search, own))
		return;
	for (const char *path = own; path_beneath(path, CGROUP_ROOT) && is_delegated(arena, path) &&
				     (path == own || !cgroup_is_occupied(arena, path));
	     path = path_parent(arena, path))
		consider(search, way, own, path);
}

/* IS_NEEDED: it is worth more than a directory's making. The first of equally good ways is taken.
 */
static void find_cgroup(struct search *search, bool is_needed)
{
	struct arena *arena = search->arena;
	struct cgroup_facts *found = &search->facts->cgroup;
	const char *own = cgroup_own(arena);

	if (!own)
		return;
	if (text_equal(path_name(own), CGROUP_CALLERS))
		own = path_parent(arena, own);
	consider_own(search, own, is_needed);
	for (const char *path = path_parent(arena, own);
	     is_needed && path_beneath(path, CGROUP_ROOT) && is_delegated(arena, path);
	     path = path_parent(arena, path))
		if (!cgroup_is_occupied(arena, path))
			consider(search, CGROUP_BENEATH, path, path);
	if (is_needed)
		consider_systemd(search);
	for (const char *path = own; found->way && path_beneath(path, CGROUP_ROOT);
	     path = path_parent(arena, path)) {
		const bool is_left = !path_beneath(found->parent, path);

		note_limits(search, path, is_left);
		if (!is_left)
			continue;
		found->left = own;
		note_lost_limits(search, path);
		note_filters(search, path);
	}
}

void probe_limits(const struct policy *policy, struct facts *facts)
{
	struct search search = {.facts = facts, .arena = &facts->arena};
	struct statfs mounted;

	for (enum limit limit = 0; limit < LIMIT_COUNT; limit++)
		search.wanted[limit] = policy_get(policy, limit_option(limit));
	bool is_needed = search.wanted[LIMIT_MEMORY] || search.wanted[LIMIT_CPU] ||
			 (search.wanted[LIMIT_PIDS] &&
			  (!facts->kernel.counts_processes || facts->root.is_privileged));

	if ((is_needed || (search.wanted[LIMIT_PIDS] &&
			   access(path_parent(search.arena, facts->store), W_OK) == 0)) &&
	    statfs(CGROUP_ROOT, &mounted) == 0 && mounted.f_type == CGROUP2_SUPER_MAGIC)
		find_cgroup(&search, is_needed);
}
