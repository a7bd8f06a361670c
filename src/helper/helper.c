#include "helper/helper.h"

#include <signal.h>
#include <string.h>
#include <sys/capability.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/message.h"
#include "base/signals.h"
#include "base/socket.h"
#include "base/status.h"
#include "base/text.h"
#include "seccomp/filter.h"

static int close_descriptors(struct arena *arena, const struct helper_job *job, int socket)
{
	int *kept = arena_alloc(arena, (job->kept_count + 1) * sizeof(int));

	for (size_t i = 0; i < job->kept_count; i++)
		kept[i] = job->kept[i];
	kept[job->kept_count] = socket;
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
		bool is_kept = false;

		for (size_t i = 0; i <= job->kept_count; i++)
			is_kept |= kept[i] == fd;
		if (!is_kept)
			close(fd);
	}
	return fd_close_others(kept, job->kept_count + 1);
}

static bool is_among(const text_list *names, const char *entry)
{
	LIST_EACH(name, *names) {
		const char *rest = text_after(entry, *name);

		if (rest && *rest == '=')
			return true;
	}
	return false;
}

/* clearenv() would leave the text in memory, where /proc/PID/environ reads it too. */
static void wipe_variables(struct arena *arena, const struct role *role)
{
	const text_list names = text_split(arena, role->variables ? role->variables : "", " ");
	char **kept = environ;

	if (text_equal(role->variables, "*"))
		return;
	for (char **entry = environ; *entry; entry++)
		if (is_among(&names, *entry))
			*kept++ = *entry;
		else
			explicit_bzero(*entry, strlen(*entry));
	*kept = NULL;
}

static int leave_parent(const struct helper_job *job, pid_t parent, int socket, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};

	signals_block_all();
	if (prctl(PR_SET_PDEATHSIG, SIGKILL) < 0 || getppid() != parent || setsid() < 0 ||
	    prctl(PR_SET_DUMPABLE, 0) < 0 || close_descriptors(&arena, job, socket) < 0 ||
	    chdir("/") < 0)
		return error_errno(err, "cannot set a helper process apart");
	wipe_variables(&arena, &roles[job->role]);
	prctl(PR_SET_NAME, roles[job->role].name);
	return 0;
}

int helper_keep_capabilities(uint64_t capabilities, struct error *err)
{
	struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
	struct __user_cap_data_struct halves[_LINUX_CAPABILITY_U32S_3] = {0};
	const int result = capget(&header, halves);

	for (size_t i = 0; i < COUNT_OF(halves); i++) {
		const uint32_t kept = halves[i].permitted & (uint32_t)(capabilities >> 32 * i);

		halves[i] = (struct __user_cap_data_struct){.effective = kept, .permitted = kept};
	}
	if (result < 0 || capset(&header, halves) < 0)
		return error_errno(err, "cannot drop capabilities");
	return 0;
}

static int confine(enum role_id role, struct error *err)
{
	if (roles[role].keeps_rights)
		return 0;
	TRY(helper_keep_capabilities(roles[role].capabilities, err));
	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0)
		return error_errno(err, "cannot give up gaining privileges");
	return filter_load(FILTER_ROLES + role, NULL, err);
}

static int live(const struct helper_job *job, pid_t parent, int socket, struct error *err)
{
	TRY(leave_parent(job, parent, socket, err));
	if (job->enter)
		TRY(job->enter(job->argument, socket, err));
	TRY(confine(job->role, err));
	return job->serve(job->argument, socket, err);
}

pid_t helper_start_on(const struct helper_job *job, int socket, struct error *err)
{
	const pid_t parent = getpid();
	const pid_t child = fork();

	if (child < 0)
		return error_errno(err, "cannot start %s", roles[job->role].name);
	if (child > 0 && job->group)
		LIST_ADD(&job->group->arena, job->group->pids, child);
	if (child > 0)
		return child;

	const int status = live(job, parent, socket, err);

	if (status >= 0)
		_exit(status);
	message_send_failure(socket, err);
	if (job->also_told)
		message_send_failure(*job->also_told, err);
	_exit(STATUS_SETUP);
}

pid_t helper_start(const struct helper_job *job, int *socket, struct error *err)
{
	AUTO_CLOSE int ours = -1;
	AUTO_CLOSE int theirs = -1;

	if (socket && socket_pair(&ours, &theirs) < 0)
		return error_errno(err, "cannot start %s", roles[job->role].name);

	const pid_t child = helper_start_on(job, theirs, err);

	if (socket && child > 0)
		*socket = fd_take(&ours);
	return child;
}
