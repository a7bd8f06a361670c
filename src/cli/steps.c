#include "cli/steps.h"

#include <inttypes.h>
#include <string.h>

#include "base/path.h"
#include "base/text.h"
#include "feature/list.h"
#include "feature/network/network.h"
#include "feature/state/state.h"

static void add_features(struct explainer *explainer, enum explain_section section)
{
	FEATURES_CALL(explainer->plan->features, explain[section], explainer);
}

static void add_host_ops(struct explainer *explainer)
{
	static const char *const details[] = {
		[HOST_DIRECTORY] = "make this directory",
		[HOST_IDENTITY_HOME] = "make this directory, for the command's UID",
		[HOST_STATE] = "keep the state here",
		[HOST_ACL] = "lease an ACL entry for the command's UID",
		[HOST_X11_USER] = "lease a place in the server's list of hosts",
		[HOST_PORTAL_INSTANCE] = "lease this directory, for portals",
		[HOST_PLACEHOLDER] = "lease a placeholder",
	};

	LIST_EACH(op, explainer->plan->host.ops)
		if (!op->is_there)
			explain_step(explainer, "host", op->path,
				     op->is_ban ? "end the sandbox and remove this, if it appears"
						: details[op->kind],
				     op->origin);
	for (unsigned int role = 0; role < MOST_IMPORTS; role++) {
		const struct plan_sidecar *sidecar = &explainer->plan->sidecars[role];

		if (sidecar->program)
			explain_step(explainer, "sidecar", sidecar->program->path,
				     arena_format(explainer->arena, "the %s, from its own sandbox",
						  sidecar->service),
				     sidecar->origin);
	}
	add_features(explainer, EXPLAIN_SIDECARS);
	add_features(explainer, EXPLAIN_FILTERS);
}

static const char *describe_ids(struct arena *arena, const struct plan_ids *ids)
{
	static const char *const means[] = {[IDS_SUBUID] = "newuidmap",
					    [IDS_FSU] = "fsu",
					    [IDS_SUDO] = "sudo",
					    [IDS_SYSTEMD] = "machinectl",
					    [IDS_SETUID] = "setuid()"};

	if (ids->is_system)
		return "root of the image, with power only over its files, users and processes";
	if (ids->method == IDS_CALLER)
		return "no capabilities";
	if (ids->has_range)
		return "an unprivileged UID on the host; it may change files of any owner in what is writable";
	if (ids->method == IDS_SPARE)
		return "an unprivileged UID on the host; no capabilities";
	return arena_format(arena, "%u:%u on the host, through %s; no capabilities", ids->host_uid,
			    ids->host_gid, means[ids->method]);
}

static void add_namespaces(struct explainer *explainer)
{
	const struct plan *plan = explainer->plan;
	const struct plan_ids *ids = &plan->ids;

	explain_step(explainer, "unshare", "user mount pid ipc uts cgroup", "", ORIGIN_DEFAULT);
	explain_step(explainer, "network",
		     plan->spec.host_network	      ? "the host's"
		     : relay_plan(plan)->is_used      ? "loopback, and a relay"
		     : relay_plan(plan)->takes_grants ? "loopback, until a grant"
						      : "loopback only",
		     "", plan->origins.network);
	explain_step(explainer, "user",
		     arena_format(explainer->arena, "%u:%u", ids->inside_uid, ids->inside_gid),
		     describe_ids(explainer->arena, ids),
		     ids->inside_origin ? ids->inside_origin : ids->origin);
	if (plan->spec.hostname)
		explain_step(explainer, "hostname", plan->spec.hostname, "",
			     plan->origins.hostname);
}

static const char *describe_bind(struct arena *arena, const struct mount_op *op)
{
	bool moved = !text_equal(op->bind.source, op->target);
	const char *access = op->read_only	   ? "read-only"
			     : mount_is_stage(op)  ? "writes are staged"
			     : op->bind.is_scratch ? "writes are thrown away"
						   : "read-write";

	return arena_format(arena, "%s%s%s%s%s", op->bind.devices ? "device" : access,
			    op->bind.has_view && op->read_only ? ", as a view" : "",
			    op->bind.id_mapped ? ", ID-mapped" : "", moved ? ", from " : "",
			    moved ? op->bind.source : "");
}

static struct step describe_mount(struct arena *arena, const struct mount_op *op)
{
	static const char *const servers[] = {
		[LISTENER_COMPOSITOR] = "served through a security context",
		[LISTENER_WAYLAND_FILTER] = "served through the Wayland filter",
		[LISTENER_SOUND_FILTER] = "served through the sound filter",
		[LISTENER_X11] = "served by a private X server",
		[LISTENER_OUTSIDE] = "for calls to the host",
	};

	switch (op->kind) {
	case MOUNT_BIND:
		if (op->bind.is_private)
			return (struct step){.action = "directory",
					     .detail = "empty; the files left in it are rescued"};
		if (op->bind.is_guard)
			return (struct step){
				.action = "guard",
				.detail =
					op->bind.served_as
						? "each write is judged"
						: "a private copy; what passes is brought in at exit"};
		return (struct step){.action = "share", .detail = describe_bind(arena, op)};
	case MOUNT_IMAGE:
		return (struct step){.action = "image",
				     .detail = "writable; the changes are thrown away"};
	case MOUNT_SYMLINK:
		return (struct step){.action = "symlink",
				     .detail = arena_format(arena, "to %s", op->link.text)};
	case MOUNT_TMPFS:
		return (struct step){.action = "tmpfs", .detail = "empty, in memory"};
	case MOUNT_EXPORT:
		return (struct step){.action = "tmpfs", .detail = "shown to another sandbox"};
	case MOUNT_IMPORT:
		return (struct step){.action = "share",
				     .detail = op->import.number == SIDECAR_BUS_PROXY
						       ? "the proxy's sockets"
						       : "a private server's socket"};
	case MOUNT_DIRECTORY:
		return (struct step){.action = "directory",
				     .detail =
					     op->read_only ? "read-only" : "made if it is missing"};
	case MOUNT_FILE:
		return (struct step){.action = "file", .detail = "generated"};
	case MOUNT_PROC:
		return (struct step){.action = "proc", .detail = "the sandbox's own processes"};
	case MOUNT_DEVPTS:
		return (struct step){.action = "devpts", .detail = "the sandbox's own terminals"};
	case MOUNT_MQUEUE:
		return (struct step){.action = "mqueue", .detail = "the sandbox's own queues"};
	case MOUNT_LISTENER:
		return (struct step){.action = "socket", .detail = servers[op->listener.server]};
	case MOUNT_READ_ONLY:
		return (struct step){.action = "cover", .detail = "read-only"};
	case MOUNT_PIN:
		return (struct step){.action = "pin", .detail = "cannot be moved"};
	case MOUNT_BAN:
		return (struct step){.action = "cover", .detail = "must not appear"};
	case MOUNT_HIDDEN:
	case MOUNT_BLOCKED_PROGRAM:
	case MOUNT_PASSAGE:
		break;
	}
	return (struct step){.action = "cover",
			     .detail = op->cover.is_absent ? "hidden, if it appears" : "hidden"};
}

static void add_mount(struct explainer *explainer, const struct mount_op *op)
{
	const struct step step = describe_mount(explainer->arena, op);

	explain_step(explainer, step.action, op->target, step.detail,
		     mount_is_rescued(op) ? rescue_plan(explainer->plan)->origin : op->origin);
}

/* What stands in for the namespaces and the tree. The host has the other links already. */
static void add_landlock_engine(struct explainer *explainer)
{
	const struct plan *plan = explainer->plan;
	const char *own = NULL;

	explain_step(explainer, "engine", "landlock", "no namespaces", plan->origins.engine);
	explain_step(explainer, "network",
		     plan->spec.host_network		? "the host's"
		     : plan->spec.landlock.has_loopback ? "its own TCP on loopback"
							: "no IP sockets",
		     "", plan->origins.network);
	add_features(explainer, EXPLAIN_NETWORK);
	explain_step(explainer, "user",
		     arena_format(explainer->arena, "%u:%u", plan->ids.uid, plan->ids.gid),
		     plan->spec.landlock.overrides_modes
			     ? "CAP_DAC_OVERRIDE, for shares of other owners"
			     : "no capabilities",
		     plan->ids.origin);
	LIST_EACH(op, plan->spec.mounts) {
		own = op->kind == MOUNT_TMPFS ? op->target : own;
		if (op->kind == MOUNT_TMPFS || op->kind == MOUNT_DIRECTORY)
			explain_step(explainer, "directory", op->target, "removed afterwards",
				     op->origin);
		else if (op->kind != MOUNT_SYMLINK || (own && path_beneath(op->target, own)))
			add_mount(explainer, op);
	}
}

static void add_confinement(struct explainer *explainer)
{
	const struct plan *plan = explainer->plan;

	if (plan->spec.landlock.scopes)
		explain_step(explainer, "landlock", "signals, abstract sockets",
			     "none to the outside", ORIGIN_DEFAULT);
	if (plan->spec.landlock.files)
		explain_step(explainer, "landlock", "files outside the tree",
			     "opened only as passed", ORIGIN_DEFAULT);
	if (plan->spec.landlock.sockets)
		explain_step(explainer, "landlock", "the host's sockets",
			     "by name, or in writable shares", ORIGIN_DEFAULT);
	explain_step(explainer, "seccomp", "allow-list", "", ORIGIN_DEFAULT);
	LIST_EACH(origin, plan->origins.widenings)
		explain_step(explainer, "seccomp", "allow-list", "widened", *origin);
	LIST_EACH(origin, plan->origins.denials)
		explain_step(explainer, "seccomp", "allow-list", "narrowed", *origin);
	add_features(explainer, EXPLAIN_RULES);
}

/* Those that need no cgroup. */
static void add_own_limits(struct explainer *explainer)
{
	const struct plan *plan = explainer->plan;
	const struct spec_limits *limits = &plan->spec.limits;
	const int64_t disk = limits->tmpfs_size + limits->measured_disk_bytes;
	struct arena *arena = explainer->arena;

	if (limits->whole.grace_ms != DEFAULT_GRACE_MS)
		explain_step(explainer, "limit", "time after SIGTERM",
			     arena_format(arena, "%" PRId64 " ms", limits->whole.grace_ms),
			     plan->origins.grace);
	if (limits->whole.cpu_ms)
		explain_step(explainer, "limit", "processor time in all",
			     arena_format(arena, "%" PRId64 " ms", limits->whole.cpu_ms),
			     plan->origins.cpu_time);
	if (disk)
		explain_step(explainer, "limit", "private directories",
			     arena_format(arena, "%" PRId64 " bytes", disk), plan->origins.disk);
	LIST_EACH(origin, plan->origins.rlimits)
		explain_step(explainer, "limit", "each process", "by setrlimit", *origin);
}

static void add_limits(struct explainer *explainer)
{
	static const char *const names[] = {[LIMIT_PIDS] = "processes",
					    [LIMIT_MEMORY] = "memory",
					    [LIMIT_CPU] = "processor time"};
	static const char *const ways[] = {
		[CGROUP_BENEATH] = "lease a cgroup in this one",
		[CGROUP_MOVE_CALLERS] =
			"lease a cgroup in this one, whose processes move to another",
		[CGROUP_SYSTEMD] = "have your systemd make this cgroup"};
	const struct plan *plan = explainer->plan;
	const struct plan_cgroup *cgroup = &plan->host.cgroup;
	const char *first = NULL;

	if (plan->spec.limits.whole.timeout_ms)
		explain_step(explainer, "limit", "time",
			     arena_format(explainer->arena, "%" PRId64 " ms",
					  plan->spec.limits.whole.timeout_ms),
			     plan->origins.timeout);
	add_own_limits(explainer);
	if (plan->origins.output_size)
		explain_step(explainer, "limit", "output", "by counting",
			     plan->origins.output_size);
	for (enum limit limit = 0; limit < LIMIT_COUNT; limit++) {
		first = first ? first : plan->origins.limits[limit];
		if (plan->origins.limits[limit] || cgroup->amounts[limit])
			explain_step(explainer, "limit", names[limit],
				     cgroup->amounts[limit]  ? "by the cgroup"
				     : limit == LIMIT_PIDS   ? "by RLIMIT_NPROC"
				     : limit == LIMIT_MEMORY ? "by measuring"
							     : "for each process",
				     plan->origins.limits[limit] ? plan->origins.limits[limit]
								 : "your own cgroup");
	}
	if (cgroup->facts.way)
		explain_step(explainer, "host", cgroup->facts.parent, ways[cgroup->facts.way],
			     first);
}

static void add_reporting(struct explainer *explainer)
{
	const struct plan *plan = explainer->plan;
	text_list kinds = text_split(explainer->arena, REFUSAL_KINDS, ",");

	if (plan->name)
		explain_step(explainer, "name", plan->name,
			     plan->joins ? "if it is running, join it" : "",
			     plan->joins ? "--join" : "--name");
	if (plan->detaches)
		explain_step(explainer, "detach", "output goes to a log",
			     arena_format(explainer->arena, "of up to %" PRId64 " bytes",
					  plan->log_size),
			     "--detach");
	for (enum refusal_kind kind = 0; kind < kinds.count; kind++)
		if (plan_monitors(plan, kind))
			explain_step(explainer, "monitor", kinds.items[kind], "report refusals",
				     "--monitor");
}

static void add_process(struct explainer *explainer)
{
	const struct plan *plan = explainer->plan;
	struct arena *arena = explainer->arena;

	LIST_EACH(variable, plan->variables)
		explain_step(explainer, "env", variable->name,
			     variable->is_passed ? "(yours)" : variable->value, variable->origin);
	LIST_EACH(fd, plan->spec.command.kept_fds) {
		const char *number = arena_format(arena, "%d", *fd);

		explain_step(explainer, "descriptor", number, "passed on",
			     text_equal(number, plan_variable(plan, "WAYLAND_SOCKET"))
				     ? "--wayland-mode fd"
				     : arena_format(arena, "--keep-fd %d", *fd));
	}
	if (plan->spec.command.new_session)
		explain_step(explainer, "session", "no controlling terminal", "", "--new-session");
	if (plan->spec.limits.linger_ms)
		explain_step(explainer, "linger",
			     arena_format(arena, "%" PRId64 " ms", plan->spec.limits.linger_ms),
			     "for leftover processes", plan->origins.linger);
	explain_step(explainer, "chdir", plan->spec.command.directory, "",
		     plan->spec.command.directory_origin ? plan->spec.command.directory_origin
							 : ORIGIN_DEFAULT);
	explain_step(explainer, "run", text_quote_all(arena, &plan->spec.command.words), "",
		     "command");
}

step_list steps_of(struct arena *arena, const struct plan *plan)
{
	struct explainer explainer = {.arena = arena, .plan = plan};

	add_host_ops(&explainer);
	if (plan->engine == ENGINE_LANDLOCK) {
		add_landlock_engine(&explainer);
	} else {
		add_namespaces(&explainer);
		add_features(&explainer, EXPLAIN_NETWORK);
		LIST_EACH(op, plan->spec.mounts)
			add_mount(&explainer, op);
	}
	add_confinement(&explainer);
	add_limits(&explainer);
	add_reporting(&explainer);
	add_process(&explainer);
	return explainer.steps;
}

const char *steps_format(struct arena *arena, const struct step *step)
{
	return arena_format(
		arena, "%-10s %-29s %-28s [%s]", step->action, text_printable(arena, step->subject),
		text_printable(arena, step->detail), text_printable(arena, step->origin));
}
