/* The launcher's part in setting a sandbox up. */
#include <errno.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fd.h"
#include "base/signals.h"
#include "base/text.h"
#include "run/descriptors.h"
#include "run/engine.h"
#include "run/launcher.h"

static bool command_leads_group(const struct launcher *launcher)
{
	/* Another group takes a process to found it. */
	const struct setting *pids = policy_get(&launcher->grants.policy, OPTION_PIDS);

	return getpgrp() == getpid() || launcher->plan->detaches || (pids && pids->number == 1);
}

static void close_imports(struct mount_imports *imports)
{
	for (size_t i = 0; i < MOST_IMPORTS; i++)
		fd_close_if_set(&imports->fds[i]);
}

static int prepare_host(struct launcher *launcher, struct error *err)
{
	TRY(host_take(&launcher->host, launcher->report->request->policy, launcher->plan, err));
	LIST_EACH(feature, launcher->plan->features) {
		launcher->features.count++;
		if ((*feature)->start)
			TRY((*feature)->start(launcher, err));
	}
	return host_extend(&launcher->host, launcher->plan, 0, err);
}

static int spawn(struct launcher *launcher, struct error *err)
{
	const struct plan *plan = launcher->plan;
	__attribute__((cleanup(close_imports))) struct mount_imports imports = {0};

	/* Should a file system stall, a signal ends us, and the next fortify sweeps up. */
	signals_allow_ending();

	const int result = prepare_host(launcher, err);

	signals_block_all();
	TRY(result);
	TRY(sidecars_start(&launcher->sidecars, &imports, err));
	if (plan->detaches) {
		launcher->log = (struct output_log){.entry = &launcher->host.entry,
						    .size = plan->log_size,
						    .helpers = &launcher->helpers};
		TRY(output_log_open(&launcher->log, err));
	}
	TRY(job_restrict(&launcher->job, launcher->report->request->policy,
			 plan->detaches ? launcher->log.writing : -1,
			 &launcher->launch->outcome->reason, err));
	if (plan->ids.method != IDS_CALLER)
		descriptors_open_to_other_uids(&plan->spec.command);

	const struct spawn_request request = {
		.plan = plan,
		.init = {.flags = launcher->job.terminal.fds |
				  (command_leads_group(launcher) ? COMMAND_LEADS_GROUP : 0),
			 .imports = imports,
			 .pipes = launcher->job.copier.pipes,
			 .output = plan->detaches ? launcher->log.writing : -1},
		.cgroup = launcher->host.cgroup.leaf,
		.early = &launcher->launch->early};

	return engine_spawn(&request, &launcher->sandbox, err);
}

/* In a directory, default entries let each of the two UIDs use what the other makes later. */
static const char *acl_for(struct arena *arena, const struct plan_ids *ids,
			   const struct mount_op *op)
{
	if (op->read_only && !op->bind.devices)
		return arena_format(arena, "u:%u:rX", ids->host_uid);
	if (!op->is_directory || op->bind.devices)
		return arena_format(arena, "u:%u:rwX", ids->host_uid);
	return arena_format(arena, "u:%u:rwX,d:u:%u:rwX,d:u:%u:rwX", ids->host_uid, ids->host_uid,
			    ids->uid);
}

static void warn_unusable(const struct launcher *launcher, size_t index)
{
	const struct plan *plan = launcher->plan;
	AUTO_ARENA struct arena arena = {0};

	if (index >= plan->spec.mounts.count || plan->spec.mounts.items[index].kind != MOUNT_BIND)
		return;

	const struct mount_op *op = &plan->spec.mounts.items[index];
	bool writes = op->bind.devices || !op->read_only;

	report_say(&launcher->launch->report, RUN_WARNING,
		   arena_format(
			   &arena,
			   "%s: the command's UID may not %s %s; to let it: %ssetfacl -R -m %s %s",
			   op->origin,
			   op->bind.devices ? "use"
			   : writes	    ? "write to"
					    : "read",
			   op->bind.source, op->bind.owner == plan->ids.uid ? "" : "sudo ",
			   acl_for(&arena, &plan->ids, op), text_quote(&arena, op->bind.source)));
}

static int enforce_cgroup(struct launcher *launcher, struct error *err)
{
	const struct cgroup *cgroup = &launcher->host.cgroup;
	const int socket = launcher->sandbox.socket;

	TRY(cgroup_enforce(cgroup, &launcher->plan->host.cgroup, launcher->sandbox.init, err));
	if (message_give_fd(socket, INIT_CGROUP_FILE, CGROUP_FILE_CPU,
			    cgroup_open_file(cgroup, "cpu.stat")) < 0 ||
	    (launcher->plan->spec.limits.has_memory_cgroup &&
	     message_give_fd(socket, INIT_CGROUP_FILE, CGROUP_FILE_MEMORY,
			     cgroup_open_file(cgroup, "memory.events")) < 0))
		return error_errno(err, "cannot let the sandbox read its cgroup");
	return 0;
}

static int let_proceed(struct launcher *launcher, struct error *err)
{
	struct sandbox *sandbox = &launcher->sandbox;

	if (launcher->host.cgroup.path)
		TRY(enforce_cgroup(launcher, err));

	TRY(sidecars_await_ready(&launcher->sidecars, err));

	/* Warnings come before the command's output, and a detached launcher's go to its caller. */
	report_drain(&launcher->launch->report, false);
	message_send(sandbox->socket, INIT_PROCEED, 0);
	return 0;
}

static int answer(struct launcher *launcher, struct message *message, struct error *err)
{
	struct sandbox *sandbox = &launcher->sandbox;

	if (message->type == INIT_BUILT && launcher->launch->owes_announcement)
		launcher_announce(launcher->launch, launcher->plan);
	if (message->type == INIT_BUILT && sandbox->init < 0)
		TRY(message_expect_value(sandbox->socket, INIT_PID, &sandbox->init, err));
	FEATURES_TRY(launcher->features, hear, launcher, message, err);
	switch (message->type) {
	case INIT_NETWORK_AGENT:
	case INIT_GUARD:
	case INIT_BROKER:
	case INIT_FILE_SERVER:
	case INIT_LISTENER:
	case INIT_NETWORK:
	case INIT_LIVE_FILE:
	case INIT_LOOPBACK:
		return 0;
	case INIT_PID:
		launcher->sandbox.init = message->value;
		return 0;
	case INIT_NAMESPACE:
		fd_replace(&launcher->sandbox.mount_namespace, fd_take(&message->fd));
		return 0;
	case INIT_TMPFS:
		fd_replace(&sandbox->tmpfs, fd_take(&message->fd));
		return 0;
	case INIT_UNUSABLE:
		warn_unusable(launcher, (size_t)message->value);
		return 0;
	case INIT_BUILT:
		return let_proceed(launcher, err);
	case INIT_PROCESS:
		message_send(launcher->sandbox.socket, INIT_PROCEED, 0);
		return 0;
	case INIT_TERMINAL:
		job_take_terminal(&launcher->job, fd_take(&message->fd));
		return 0;
	case INIT_STARTED:
		launcher->started_at = clock_milliseconds();
		return 0;
	default:
		return error_set(err, EPROTO, "the sandbox ended before its command started");
	}
}

int launcher_start(struct launcher *launcher, struct error *err)
{
	TRY(spawn(launcher, err));
	copier_let_go(&launcher->job.copier);
	launcher->job.socket = launcher->sandbox.socket;
	while (!launcher->started_at) {
		AUTO_MESSAGE struct message message;

		TRY(job_await_message(&launcher->job, PHASE_BUILDING, &message, err));
		TRY(answer(launcher, &message, err));
	}
	job_begin(&launcher->job);
	if (!launcher->launch->report.request->set_up_only)
		descriptors_let_go(&launcher->plan->spec.command);
	return 0;
}
