#include "cli/steps.h"

#include <inttypes.h>
#include <string.h>

#include "base/path.h"
#include "base/text.h"

struct writer {
	struct arena *arena;
	const struct plan *plan;
	step_list steps;
};

static void add(struct writer *writer, const char *action, const char *subject, const char *detail,
		const char *origin)
{
	LIST_ADD(writer->arena, writer->steps, (struct step){action, subject, detail, origin});
}

static void add_host_ops(struct writer *writer)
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

	LIST_EACH(op, writer->plan->host.ops)
		if (!op->is_there)
			add(writer, "host", op->path,
			    op->is_ban ? "end the sandbox and remove this, if it appears"
				       : details[op->kind],
			    op->origin);
	for (enum sidecar_role role = 0; role < SIDECAR_COUNT; role++) {
		const struct plan_sidecar *sidecar = &writer->plan->sidecars[role];

		if (sidecar->program)
			add(writer, "sidecar", sidecar->program->path,
			    arena_format(writer->arena, "the %s, from its own sandbox",
					 sidecar->service),
			    sidecar->origin);
	}
	LIST_EACH(bus, writer->plan->proxy.buses)
		add(writer, "proxy", arena_format(writer->arena, "%s bus", bus->name),
		    text_join(writer->arena, &bus->flags, " "), bus->origin);
	if (writer->plan->sound.server)
		add(writer, "proxy", "sound",
		    writer->plan->sound.records ? "playing and the microphone" : "playing only",
		    writer->plan->sound.origin);
}

static const char *describe_ids(struct arena *arena, const struct plan_ids *ids)
{
	static const char *const means[] = {[IDS_SUBUID] = "newuidmap",
					    [IDS_FSU] = "fsu",
					    [IDS_SUDO] = "sudo",
					    [IDS_SYSTEMD] = "machinectl",
					    [IDS_SETUID] = "setuid()"};

	if (ids->method == IDS_CALLER)
		return "no capabilities";
	if (ids->has_range)
		return "an unprivileged UID on the host; it may change files of any owner in what is writable";
	if (ids->method == IDS_SPARE)
		return "an unprivileged UID on the host; no capabilities";
	return arena_format(arena, "%u:%u on the host, through %s; no capabilities", ids->host_uid,
			    ids->host_gid, means[ids->method]);
}

static void add_namespaces(struct writer *writer)
{
	const struct plan *plan = writer->plan;
	const struct plan_ids *ids = &plan->ids;

	add(writer, "unshare", "user mount pid ipc uts cgroup", "", ORIGIN_DEFAULT);
	add(writer, "network",
	    plan->spec.host_network    ? "the host's"
	    : plan->relay.is_used      ? "loopback, and a relay"
	    : plan->relay.takes_grants ? "loopback, until a grant"
				       : "loopback only",
	    "", plan->origins.network);
	add(writer, "user", arena_format(writer->arena, "%u:%u", ids->inside_uid, ids->inside_gid),
	    describe_ids(writer->arena, ids),
	    ids->inside_origin ? ids->inside_origin : ids->origin);
	if (plan->spec.hostname)
		add(writer, "hostname", plan->spec.hostname, "", plan->origins.hostname);
}

static void add_proxy(struct writer *writer, const struct plan_tunnel *tunnel, const char *detail)
{
	if (tunnel->host)
		add(writer, "proxy",
		    arena_format(writer->arena, "%s:%d", tunnel->host, tunnel->port), detail,
		    arena_format(writer->arena, "$%s", tunnel->variable));
}

static void add_relay(struct writer *writer)
{
	const struct plan_relay *relay = &writer->plan->relay;
	struct arena *arena = writer->arena;

	LIST_EACH(rule, relay->rules)
		add(writer, rule->denies ? "refuse" : "reach", hosts_describe_rule(arena, rule),
		    rule->port	   ? ""
		    : rule->denies ? "every port"
				   : "ports 80 and 443",
		    rule->origin);
	if (relay->ask_ms)
		add(writer, "ask", "other hosts",
		    arena_format(arena, "a connection waits %g s for a grant",
				 (double)relay->ask_ms / 1000),
		    relay->ask_origin);
	if (relay->log)
		add(writer, "log", relay->log, "connections and inspected requests",
		    relay->log_origin);
	LIST_EACH(port, relay->host_ports)
		add(writer, "reach", arena_format(arena, "127.0.0.1:%d", *port), "the host's",
		    arena_format(arena, "--host-port %d", *port));
	LIST_EACH(port, relay->published)
		add(writer, "publish", arena_format(arena, "127.0.0.1:%d", port->outside),
		    arena_format(arena, "leads to port %d inside", port->inside), port->origin);
	if (relay->range_origin && relay->takes_grants)
		add(writer, "names", strrchr(relay->range_origin, ' ') + 1,
		    "allowed names get addresses here", relay->range_origin);
	if (relay->only_observes)
		return;
	add_proxy(writer, &relay->tunnel, "it resolves names itself");
	add_proxy(writer, &relay->plain_tunnel, "for port 80; it resolves names itself");
}

static void add_outside(struct writer *writer)
{
	const struct plan_outside *outside = &writer->plan->outside;
	const char *browser = outside->browser ? outside->browser : "no browser is found";

	LIST_EACH(command, outside->commands)
		add(writer, "outside", command->path, "runs on the host, with your rights",
		    command->rule.origin);
	LIST_EACH(rule, outside->hosts)
		if (!rule->denies)
			add(writer, "open",
			    arena_format(writer->arena, "https://%s",
					 strrchr(rule->origin, ' ') + 1),
			    browser, rule->origin);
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
		[LISTENER_OUTSIDE] = "for calls to the host",
	};

	switch (op->kind) {
	case MOUNT_BIND:
		if (op->bind.is_private)
			return (struct step){.action = "directory",
					     .detail = "empty; the files left in it are rescued"};
		return (struct step){"share", .detail = describe_bind(arena, op)};
	case MOUNT_SYMLINK:
		return (struct step){"symlink",
				     .detail = arena_format(arena, "to %s", op->link.text)};
	case MOUNT_TMPFS:
		return (struct step){"tmpfs", .detail = "empty, in memory"};
	case MOUNT_EXPORT:
		return (struct step){"tmpfs", .detail = "shown to another sandbox"};
	case MOUNT_IMPORT:
		return (struct step){"share", .detail = op->import.number == SIDECAR_BUS_PROXY
								? "the proxy's sockets"
								: "a private server's socket"};
	case MOUNT_DIRECTORY:
		return (struct step){"directory", .detail = "read-only"};
	case MOUNT_FILE:
		return (struct step){"file", .detail = "generated"};
	case MOUNT_PROC:
		return (struct step){"proc", .detail = "the sandbox's own processes"};
	case MOUNT_DEVPTS:
		return (struct step){"devpts", .detail = "the sandbox's own terminals"};
	case MOUNT_MQUEUE:
		return (struct step){"mqueue", .detail = "the sandbox's own queues"};
	case MOUNT_LISTENER:
		return (struct step){"socket", .detail = servers[op->listener.server]};
	case MOUNT_READ_ONLY:
		return (struct step){"cover", .detail = "read-only"};
	case MOUNT_PIN:
		return (struct step){"pin", .detail = "cannot be moved"};
	case MOUNT_BAN:
		return (struct step){"cover", .detail = "must not appear"};
	case MOUNT_HIDDEN:
	case MOUNT_BLOCKED_PROGRAM:
	case MOUNT_PASSAGE:
		break;
	}
	return (struct step){"cover",
			     .detail = op->cover.is_absent ? "hidden, if it appears" : "hidden"};
}

static void add_mount(struct writer *writer, const struct mount_op *op)
{
	const struct step step = describe_mount(writer->arena, op);

	add(writer, step.action, op->target, step.detail,
	    mount_is_rescued(op) ? writer->plan->host.rescue.origin : op->origin);
}

/* What stands in for the namespaces and the tree. The host has the other links already. */
static void add_landlock_engine(struct writer *writer)
{
	const struct plan *plan = writer->plan;
	const char *own = NULL;

	add(writer, "engine", "landlock", "no namespaces", plan->origins.engine);
	add(writer, "network", plan->spec.host_network ? "the host's" : "no IP sockets", "",
	    plan->origins.network);
	add(writer, "user", arena_format(writer->arena, "%u:%u", plan->ids.uid, plan->ids.gid),
	    plan->spec.landlock.overrides_modes ? "CAP_DAC_OVERRIDE, for shares of other owners"
						: "no capabilities",
	    plan->ids.origin);
	LIST_EACH(op, plan->spec.mounts) {
		own = op->kind == MOUNT_TMPFS ? op->target : own;
		if (op->kind == MOUNT_TMPFS || op->kind == MOUNT_DIRECTORY)
			add(writer, "directory", op->target, "removed afterwards", op->origin);
		else if (op->kind != MOUNT_SYMLINK || (own && path_beneath(op->target, own)))
			add_mount(writer, op);
	}
}

static void add_confinement(struct writer *writer)
{
	static const char *const outcomes[] = {[COMMAND_ALLOW] = "excepted",
					       [COMMAND_DENY] = "refused",
					       [COMMAND_KILL] = "kills the sandbox"};
	const struct plan *plan = writer->plan;

	if (plan->spec.landlock.scopes)
		add(writer, "landlock", "signals, abstract sockets", "none to the outside",
		    ORIGIN_DEFAULT);
	if (plan->spec.landlock.files)
		add(writer, "landlock", "files outside the tree", "opened only as passed",
		    ORIGIN_DEFAULT);
	if (plan->spec.landlock.sockets)
		add(writer, "landlock", "the host's sockets", "by name, or in writable shares",
		    ORIGIN_DEFAULT);
	add(writer, "seccomp", "allow-list", "", ORIGIN_DEFAULT);
	LIST_EACH(origin, plan->origins.widenings)
		add(writer, "seccomp", "allow-list", "widened", *origin);
	LIST_EACH(origin, plan->origins.denials)
		add(writer, "seccomp", "allow-list", "narrowed", *origin);
	LIST_EACH(rule, plan->guard.rules)
		add(writer, "guard", rule->program, outcomes[rule->action], rule->origin);
}

static void add_limits(struct writer *writer)
{
	static const char *const names[] = {[LIMIT_PIDS] = "processes",
					    [LIMIT_MEMORY] = "memory",
					    [LIMIT_CPU] = "processor time"};
	static const char *const ways[] = {
		[CGROUP_BENEATH] = "lease a cgroup in this one",
		[CGROUP_MOVE_CALLERS] =
			"lease a cgroup in this one, whose processes move to another",
		[CGROUP_SYSTEMD] = "have your systemd make this cgroup"};
	const struct plan *plan = writer->plan;
	const struct plan_cgroup *cgroup = &plan->host.cgroup;
	const char *first = NULL;

	if (plan->spec.limits.timeout_ms)
		add(writer, "limit", "time",
		    arena_format(writer->arena, "%" PRId64 " ms", plan->spec.limits.timeout_ms),
		    plan->origins.timeout);
	for (enum limit limit = 0; limit < LIMIT_COUNT; limit++) {
		first = first ? first : plan->origins.limits[limit];
		if (plan->origins.limits[limit] || cgroup->amounts[limit])
			add(writer, "limit", names[limit],
			    cgroup->amounts[limit] ? "by the cgroup"
			    : limit == LIMIT_PIDS  ? "by RLIMIT_NPROC"
						   : "for each process",
			    plan->origins.limits[limit] ? plan->origins.limits[limit]
							: "your own cgroup");
	}
	if (cgroup->facts.way)
		add(writer, "host", cgroup->facts.parent, ways[cgroup->facts.way], first);
}

static void add_reporting(struct writer *writer)
{
	const struct plan *plan = writer->plan;
	text_list kinds = text_split(writer->arena, REFUSAL_KINDS, ",");

	if (plan->name)
		add(writer, "name", plan->name, plan->joins ? "if it is running, join it" : "",
		    plan->joins ? "--join" : "--name");
	if (plan->detaches)
		add(writer, "detach", "output goes to a log",
		    arena_format(writer->arena, "of up to %" PRId64 " bytes", plan->log_size),
		    "--detach");
	for (enum refusal_kind kind = 0; kind < kinds.count; kind++)
		if (guard_monitors(&plan->guard, kind))
			add(writer, "monitor", kinds.items[kind], "report refusals", "--monitor");
}

static void add_process(struct writer *writer)
{
	const struct plan *plan = writer->plan;
	struct arena *arena = writer->arena;

	LIST_EACH(variable, plan->variables)
		add(writer, "env", variable->name,
		    variable->is_passed ? "(yours)" : variable->value, variable->origin);
	LIST_EACH(fd, plan->spec.command.kept_fds) {
		const char *number = arena_format(arena, "%d", *fd);

		add(writer, "descriptor", number, "passed on",
		    text_equal(number, plan_variable(plan, "WAYLAND_SOCKET"))
			    ? "--wayland-mode fd"
			    : arena_format(arena, "--keep-fd %d", *fd));
	}
	if (plan->spec.command.new_session)
		add(writer, "session", "no controlling terminal", "", "--new-session");
	if (plan->spec.limits.linger_ms)
		add(writer, "linger",
		    arena_format(arena, "%" PRId64 " ms", plan->spec.limits.linger_ms),
		    "for leftover processes", plan->origins.linger);
	add(writer, "chdir", plan->spec.command.directory, "", plan->spec.command.directory_origin);
	add(writer, "run", text_quote_all(arena, &plan->spec.command.words), "", "command");
}

step_list steps_of(struct arena *arena, const struct plan *plan)
{
	struct writer writer = {.arena = arena, .plan = plan};

	add_host_ops(&writer);
	if (plan->engine == ENGINE_LANDLOCK) {
		add_landlock_engine(&writer);
	} else {
		add_namespaces(&writer);
		add_relay(&writer);
		add_outside(&writer);
		LIST_EACH(op, plan->spec.mounts)
			add_mount(&writer, op);
	}
	add_confinement(&writer);
	add_limits(&writer);
	add_reporting(&writer);
	add_process(&writer);
	return writer.steps;
}

const char *steps_format(struct arena *arena, const struct step *step)
{
	return arena_format(
		arena, "%-10s %-29s %-28s [%s]", step->action, text_printable(arena, step->subject),
		text_printable(arena, step->detail), text_printable(arena, step->origin));
}
