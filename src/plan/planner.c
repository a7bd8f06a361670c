#include "plan/planner.h"
#include "plan/tree.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

const char *planner_origin(struct planner *planner, enum option_id id)
{
	const struct setting *setting = policy_get(planner->policy, id);

	return setting ? policy_describe(planner->arena, setting) : NULL;
}

int planner_inside_path(struct planner *planner, const char *typed, const char *origin,
			const char **path)
{
	const struct caller_facts *caller = &planner->facts->caller;
	const char *absolute =
		path_absolute(planner->arena, typed, caller->directory, caller->home);

	if (!absolute) {
		error_set(planner->err, ENOENT, "%s: the working directory no longer exists",
			  origin);
		return error_remedy(planner->err, "use an absolute path");
	}
	*path = path_clean(planner->arena, absolute);
	return 0;
}

mount_list planner_sorted_mounts(struct planner *planner)
{
	mount_list sorted = planner->plan->spec.mounts;

	LIST_DUPLICATE(planner->arena, sorted);
	tree_sort(&sorted);
	return sorted;
}

void planner_mount(struct planner *planner, struct mount_op op)
{
	if (!op.origin) {
		op.origin = ORIGIN_DEFAULT;
		op.cause = CAUSE_DEFAULT;
		op.rank = RANK_DEFAULT;
	}
	if (op.kind != MOUNT_BIND)
		op.is_directory = op.kind != MOUNT_FILE && op.kind != MOUNT_SYMLINK &&
				  op.kind != MOUNT_LISTENER;
	LIST_ADD(planner->arena, planner->plan->spec.mounts, op);
}

void planner_set_cause(struct planner *planner, size_t first, enum mount_cause cause,
		       size_t argument)
{
	const mount_list *ops = &planner->plan->spec.mounts;

	for (size_t i = first; i < ops->count; i++) {
		ops->items[i].cause = cause;
		ops->items[i].argument = argument;
	}
}

void planner_place(struct planner *planner, const struct host_path *host)
{
	if (host)
		LIST_ADD(planner->arena, planner->places,
			 (struct typed_place){.op = planner->plan->spec.mounts.count - 1,
					      .host = host});
}

static void add_file(struct planner *planner, const char *target, const char *bytes, size_t size,
		     mode_t mode, const char *origin)
{
	planner_mount(planner,
		      (struct mount_op){.kind = MOUNT_FILE,
					.rank = RANK_DEFAULT,
					.target = target,
					.file = {.bytes = bytes, .size = size, .mode = mode},
					.read_only = mode != 0600,
					.origin = origin});
}

struct mount_op *planner_file(struct planner *planner, const char *target, const char *text,
			      const char *origin)
{
	add_file(planner, target, text, strlen(text), 0644, origin);
	return &planner->plan->spec.mounts.items[planner->plan->spec.mounts.count - 1];
}

void planner_secret(struct planner *planner, const char *target, const char *bytes, size_t size,
		    const char *origin)
{
	add_file(planner, target, bytes, size, 0600, origin);
}

void planner_link(struct planner *planner, const char *link, const char *leads_to,
		  const char *origin)
{
	planner_mount(planner, (struct mount_op){.kind = MOUNT_SYMLINK,
						 .rank = RANK_DEFAULT,
						 .target = link,
						 .origin = origin,
						 .link.text = leads_to});
}

void planner_rely_on(struct planner *planner, const struct host_path *host, const char *origin)
{
	LIST_ADD(planner->arena, planner->uses,
		 (struct relied_path){.host = host, .origin = origin});
}

/* In the sandbox's user namespace, root has no power over the host's other users. */
static bool is_behind_gate(const struct planner *planner, const struct host_path *host)
{
	LIST_EACH(gate, host->gates)
		if (path_beneath(host->path, gate->path) &&
		    (gate->owner != 0 || planner->plan->ids.method == IDS_SPARE))
			return true;
	return false;
}

void planner_map_ids(struct planner *planner, const struct host_path *host, struct mount_op *op)
{
	const mode_t everyone = S_IROTH | S_IWOTH;
	const bool is_special = !S_ISDIR(host->mode) && !S_ISREG(host->mode);
	/* Device file systems cannot be ID-mapped, so do not ask that of what everyone may use. */
	bool open_to_all = is_special && (host->mode & everyone) == everyone;
	/* Asking to see /etc is not asking for /etc/shadow. */
	bool shows_system = op->read_only && path_beneath("/etc", host->path);

	op->bind.id_mapped =
		planner->plan->ids.method == IDS_SPARE && !open_to_all && !shows_system;
	op->bind.is_opened_by_root =
		op->bind.id_mapped ||
		(is_special && planner->facts->root.is_privileged &&
		 !plan_uses_shim(planner->plan) && is_behind_gate(planner, host));
	op->bind.owner = host->owner;
	op->bind.group = host->group;
}

void planner_repeat_links(struct planner *planner, const struct host_path *host, const char *origin)
{
	LIST_EACH(link, host->links)
		planner_mount(planner, (struct mount_op){.kind = MOUNT_SYMLINK,
							 .rank = RANK_CROSSED,
							 .target = link->path,
							 .link.text = link->target,
							 .origin = origin});
}

/* Without ID maps, root's command has only those rights to another's files that everyone has. */
static void warn_if_closed(struct planner *planner, const struct host_path *host,
			   const struct mount_op *op)
{
	struct plan *plan = planner->plan;

	if (!plan->ids.stays_root || host->owner == 0 ||
	    (host->mode & (op->read_only ? S_IROTH : S_IWOTH) && !is_behind_gate(planner, host)))
		return;
	plan->why_closed = arena_format(planner->arena,
					"%s belongs to UID %u, which no namespace can map here",
					op->origin, host->owner);
	planner_warn(planner, arena_format(planner->arena,
					   "%s; run fortify as that user, or add --engine auto",
					   plan->why_closed));
}

void planner_share(struct planner *planner, const struct host_path *host, struct mount_op op)
{
	const char *group = planner->facts->group_directory;

	op.kind = MOUNT_BIND;
	op.rank = RANK_ASKED;
	op.bind.source = host->path;
	op.is_directory = S_ISDIR(host->mode) || host->error;
	op.allows_sockets = op.is_directory ? !op.read_only : S_ISSOCK(host->mode);
	if (S_ISDIR(host->mode) && !op.read_only &&
	    (host->mode & S_ISGID || (group && path_beneath(group, host->path))))
		planner->setgid_share = op.origin;
	planner_map_ids(planner, host, &op);
	warn_if_closed(planner, host, &op);
	planner_mount(planner, op);
	planner_rely_on(planner, host, op.origin);
}

int planner_need_server(struct planner *planner, const struct host_path *socket, const char *origin,
			const char *remedy)
{
	if (!socket->error)
		return 0;
	if (socket->error == ENOTSOCK)
		error_set(planner->err, ENOTSOCK, "%s: %s is not a socket", origin, socket->path);
	else
		error_set(planner->err, socket->error, "%s: no server at %s: %s", origin,
			  socket->path, strerror(socket->error));
	error_remedy(planner->err, "%s", remedy);
	return error_classify(planner->err, ERROR_ABSENT);
}

void planner_share_socket(struct planner *planner, const struct host_path *socket,
			  const char *inside, const char *origin)
{
	/* Read-only stops chmod, and does not stop connect. */
	planner_share(planner, socket,
		      (struct mount_op){.target = inside, .read_only = true, .origin = origin});
	if (planner->plan->spec.checks_access && !(socket->mode & S_IWOTH) &&
	    socket->owner == planner->facts->caller.uid)
		LIST_ADD(
			planner->arena, planner->plan->host.ops,
			(struct host_op){.kind = HOST_ACL, .path = socket->path, .origin = origin});
}

const char *planner_runtime_path(struct planner *planner, const char *name)
{
	return path_join(planner->arena, planner->runtime_directory, name);
}

bool planner_has_other_uid(const struct planner *planner)
{
	return planner->plan->ids.host_uid != planner->facts->caller.uid;
}

bool planner_leaves_to_shim(const struct planner *planner, const struct host_path *host)
{
	return host->error == EACCES && plan_uses_shim(planner->plan);
}

void planner_variable(struct planner *planner, const char *name, const char *value,
		      const char *origin)
{
	if (value)
		LIST_ADD(planner->arena, planner->plan->variables,
			 (struct variable){.name = name, .value = value, .origin = origin});
}

struct variable *plan_find_variable(struct plan *plan, const char *name)
{
	LIST_EACH(variable, plan->variables)
		if (text_equal(variable->name, name))
			return variable;
	return NULL;
}

void planner_replace_variable(struct planner *planner, const char *name, const char *value,
			      const char *origin)
{
	struct variable *variable = plan_find_variable(planner->plan, name);

	if (variable)
		*variable = (struct variable){.name = name, .value = value, .origin = origin};
	else
		planner_variable(planner, name, value, origin);
}

void planner_java_options(struct planner *planner, const char *options, const char *origin)
{
	struct variable *variable = plan_find_variable(planner->plan, "JAVA_TOOL_OPTIONS");

	if (variable)
		variable->value = arena_format(planner->arena, "%s %s", options, variable->value);
	else
		planner_variable(planner, "JAVA_TOOL_OPTIONS", options, origin);
}

void planner_pass_variable(struct planner *planner, const char *name, const char *origin)
{
	const char *value = facts_variable(planner->facts, name);

	if (value)
		LIST_ADD(
			planner->arena, planner->plan->variables,
			(struct variable){
				.name = name, .value = value, .origin = origin, .is_passed = true});
}

void planner_warn(struct planner *planner, const char *warning)
{
	LIST_ADD(planner->arena, planner->plan->warnings, warning);
}
