#include "bwrap/launcher.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/process.h"
#include "base/status.h"
#include "base/text.h"
#include "bwrap/init.h"
#include "bwrap/spawn.h"
#include "probe/probe.h"

static int die_with_parent(const struct bwrap_plan *plan, pid_t parent, struct error *err)
{
	if (plan->dies_with_parent && prctl(PR_SET_PDEATHSIG, SIGKILL) < 0)
		return error_errno(err, "--die-with-parent");
	if (plan->dies_with_parent && getppid() != parent)
		raise(SIGKILL);
	return 0;
}

/* In bubblewrap's own layout, since some callers read it by lines. */
static int describe(const struct bwrap_plan *plan, pid_t init, struct error *err)
{
	static const struct {
		const char *name;
		unsigned long flag;
	} kinds[] = {
		{.name = "cgroup", .flag = CLONE_NEWCGROUP}, {.name = "ipc", .flag = CLONE_NEWIPC},
		{.name = "mnt", .flag = CLONE_NEWNS},	     {.name = "net", .flag = CLONE_NEWNET},
		{.name = "pid", .flag = CLONE_NEWPID},	     {.name = "uts", .flag = CLONE_NEWUTS}};
	AUTO_ARENA struct arena arena = {0};
	text_list members = {0};
	struct stat status;

	LIST_ADD(&arena, members, arena_format(&arena, "\"child-pid\": %d", init));
	for (size_t i = 0; i < COUNT_OF(kinds); i++)
		if (plan->namespaces & kinds[i].flag &&
		    stat(arena_format(&arena, "/proc/%d/ns/%s", init, kinds[i].name), &status) == 0)
			LIST_ADD(&arena, members,
				 arena_format(&arena, "\"%s-namespace\": %ju", kinds[i].name,
					      (uintmax_t)status.st_ino));
	if (plan->info >= 0 &&
	    dprintf(plan->info, "{\n    %s\n}\n", text_join(&arena, &members, ",\n    ")) < 0)
		return error_errno(err, "--info-fd: cannot write");
	if (plan->status >= 0 &&
	    dprintf(plan->status, "{ %s }\n", text_join(&arena, &members, ", ")) < 0)
		return error_errno(err, "--json-status-fd: cannot write");
	return 0;
}

static int start(struct bwrap_plan *plan, struct bwrap_sandbox *sandbox, struct error *err)
{
	int result = bwrap_spawn(plan, sandbox, err);

	if (result < 0 && err->kind == ERROR_NAMESPACES && plan->may_keep_user_namespace) {
		bwrap_destroy(sandbox);
		plan->namespaces &= ~(unsigned long)CLONE_NEWUSER;
		plan->nests = false;
		result = bwrap_spawn(plan, sandbox, err);
	}
	TRY(result);
	if (bwrap_describes_itself(plan))
		TRY(describe(plan, sandbox->init, err));
	/* Pipes must end when the sandbox closes them. */
	if (fd_close_others((int[]){sandbox->socket, plan->status, plan->map_block}, 3) < 0)
		return error_errno(err, "cannot close the caller's descriptors");
	if (plan->info >= 0 && plan->info <= STDERR_FILENO && plan->info != plan->status)
		close(plan->info);
	if (plan->map_block >= 0 && TEMP_FAILURE_RETRY(read(plan->map_block, (char[1]){0}, 1)) < 0)
		return error_errno(err, "--userns-block-fd: cannot read");
	if (bwrap_describes_itself(plan))
		message_send(sandbox->socket, BWRAP_TO_PROCEED, 0);
	return 0;
}

/* Returns the command's exit status. What the command has left running goes on, with its reaper. */
static int await_command(const struct bwrap_plan *plan, struct bwrap_sandbox *sandbox,
			 struct error *err)
{
	struct message message = {0};
	bool has_started = false;
	int status = 0;
	int result;

	while ((result = message_receive(sandbox->socket, bwrap_from_init, PHASE_ONLY, &message,
					 err)) == 0 &&
	       message.type != BWRAP_FROM_EXITED) {
		has_started |= message.type == BWRAP_FROM_STARTED;

		if (has_started) {
			process_kill(sandbox->network_maker, -1);
			sandbox->network_maker = -1;
		}
	}
	if (result < 0 && result != -EPIPE)
		return result;
	if (result == 0)
		status = message.value;
	else
		TEMP_FAILURE_RETRY(waitpid(sandbox->init, &status, 0));
	if (result < 0 || !plan->dies_with_parent)
		sandbox->init = -1;
	if (has_started && plan->status >= 0)
		dprintf(plan->status, "{ \"exit-code\": %d }\n", status_of_wait(status));
	return status_of_wait(status);
}

int bwrap_run(struct bwrap_policy *policy, pid_t parent, struct error *err)
{
	struct bwrap_facts facts = {0};
	struct bwrap_plan plan = {0};
	struct bwrap_sandbox sandbox;

	signal(SIGCHLD, SIG_DFL);
	TRY(fd_fill_standard(O_CLOEXEC, err));
	TRY(bwrap_probe(policy, &facts, err));
	TRY(bwrap_plan(policy, &facts, &plan, err));
	if (plan.user_namespace >= 0 && setns(plan.user_namespace, CLONE_NEWUSER) < 0)
		return error_errno(err, "--userns: cannot join that namespace");
	TRY(die_with_parent(&plan, parent, err));

	int result = start(&plan, &sandbox, err);

	if (result == 0)
		result = await_command(&plan, &sandbox, err);
	bwrap_destroy(&sandbox);
	if (result < 0 && err->kind == ERROR_NAMESPACES) {
		struct namespace_facts namespaces = probe_namespaces(&policy->arena);

		namespace_error_explain(&namespaces, NULL, err);
	}
	return result;
}
