/* What bubblewrap's options refer to on the host. */
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <stdlib.h>
#include <sys/capability.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "bwrap/plan.h"

static int probe_operand(struct arena *arena, const struct bwrap_use *use,
			 struct bwrap_operand *operand, struct error *err)
{
	const int fd = (int)use->number;

	for (int i = 0; i < bwrap_count_sources(use->id); i++) {
		const char *typed = use->words[i];

		operand->sources[i] =
			*typed ? resolve_path(arena,
					      *typed == '/'
						      ? typed
						      : path_join(arena, "/proc/self/cwd", typed))
			       : (struct host_path){.path = "", .error = ENOENT};
	}
	if (!bwrap_takes_descriptor(use->id))
		return 0;
	/* Those that were closed are close-on-exec by now. */
	operand->is_open = fcntl(fd, F_GETFD) == 0;
	if (use->id == BWRAP_BIND_FD || use->id == BWRAP_RO_BIND_FD)
		operand->sources[0] = resolve_path(arena, fd_link(fd).path);
	if (!operand->is_open || (use->id != BWRAP_ADD_SECCOMP_FD && use->id != BWRAP_SECCOMP))
		return 0;
	operand->filter.start = fd_read_all(arena, fd, BPF_MAXINSNS * sizeof(struct sock_filter),
					    &operand->filter.size);
	return operand->filter.start ? 0
				     : error_errno(err, "%s: cannot read the filter", use->origin);
}

static uint64_t own_capabilities(void)
{
	struct __user_cap_data_struct sets[2] = {0};

	capget(&(struct __user_cap_header_struct){.version = _LINUX_CAPABILITY_VERSION_3}, sets);
	return (uint64_t)sets[1].effective << 32 | sets[0].effective;
}

int bwrap_probe(struct bwrap_policy *policy, struct bwrap_facts *facts, struct error *err)
{
	struct arena *arena = &policy->arena;
	const char *console = bwrap_get(policy, BWRAP_DEV) ? ttyname(STDOUT_FILENO) : NULL;
	char *directory = get_current_dir_name();

	*facts = (struct bwrap_facts){.uid = geteuid(),
				      .gid = getegid(),
				      .directory = directory ? arena_text(arena, directory) : NULL,
				      .umask = umask(0),
				      .environment = environ};
	umask(facts->umask);
	free(directory);
	if (console)
		facts->console = resolve_path(arena, console);
	facts->capabilities = own_capabilities();
	facts->has_selinux =
		(bwrap_get(policy, BWRAP_EXEC_LABEL) || bwrap_get(policy, BWRAP_FILE_LABEL)) &&
		access("/sys/fs/selinux/enforce", F_OK) == 0;
	facts->operands = arena_alloc(arena, policy->uses.count * sizeof(*facts->operands));
	LIST_EACH(use, policy->uses)
		if (use->id != BWRAP_SECCOMP || use == bwrap_get(policy, BWRAP_SECCOMP))
			TRY(probe_operand(arena, use, &facts->operands[use - policy->uses.items],
					  err));
	return 0;
}
