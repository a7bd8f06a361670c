/* Who the command is, inside and on the host. */
#include "plan/planner.h"

/* These check the UID alone, so a root without capabilities could still write to them. */
static void confine_host_root(struct planner *planner)
{
	static const char *const settings[] = {
		"/proc/acpi", "/proc/bus",	     "/proc/driver",
		"/proc/fs",   "/proc/dynamic_debug", "/proc/irq",
		"/proc/scsi", "/proc/sys",	     "/proc/sysrq-trigger"};

	for (size_t i = 0; i < COUNT_OF(settings); i++)
		planner_mount(planner, (struct mount_op){.kind = MOUNT_READ_ONLY,
							 .target = settings[i],
							 .read_only = true,
							 .cover.is_optional = true});
	planner_warn(
		planner,
		arena_format(
			planner->arena,
			"the command stays the host's root, without capabilities (%s): "
			"it can read root's files in everything shared but /etc, "
			"and its chown changes nothing; run fortify as another user to avoid that",
			planner->facts->root.why_unmapped));
}

static void take_other_uid(struct planner *planner)
{
	const struct identity_facts *other = &planner->facts->identity;
	const struct setting *identity = policy_get(planner->policy, OPTION_IDENTITY);
	struct plan_ids *ids = &planner->plan->ids;

	ids->host_uid = other->uid;
	ids->host_gid = other->gid;
	ids->identity = identity ? (int)identity->number : 0;
	ids->groups = other->groups;
	ids->account = other->account;
	ids->fortify = other->fortify.path;
	ids->origin = planner_origin(planner, identity ? OPTION_IDENTITY : OPTION_USER);
	planner->plan->spec.checks_access = planner->plan->spec.waits = true;
}

/* A client tells the bus its UID, which must be the one that the proxy has. */
static bool uses_a_bus(const struct policy *policy)
{
	OPTION_EACH_WITH(id, is_bus)
		if (policy_service(policy, id))
			return true;
	return false;
}

static void choose_inside_ids(struct planner *planner)
{
	const struct setting *uid = policy_get(planner->policy, OPTION_UID);
	const struct setting *gid = policy_get(planner->policy, OPTION_GID);
	struct plan_ids *ids = &planner->plan->ids;
	/* Root names an account for the programs that refuse to run as root. */
	const bool shows_account = ids->method == IDS_SETUID && !uses_a_bus(planner->policy);

	ids->inside_uid = uid ? (uid_t)uid->number : shows_account ? ids->host_uid : ids->uid;
	ids->inside_gid = gid ? (gid_t)gid->number : shows_account ? ids->host_gid : ids->gid;
	ids->inside_origin = planner_origin(planner, uid ? OPTION_UID : OPTION_GID);
	if (ids->is_system)
		ids->inside_uid = ids->inside_gid = 0;
	ids->has_range = ids->uid_map || (ids->method == IDS_SPARE && ids->inside_uid == 0 &&
					  planner->facts->root.has_range);
}

/* The kernel refuses an ID that is not mapped, and tar and rsync then fail. */
static void ignore_unmapped_owners(struct planner *planner)
{
	struct plan *plan = planner->plan;
	const struct plan_ids *ids = &plan->ids;
	const gid_list *groups =
		ids->method == IDS_CALLER ? &planner->facts->caller.groups : &ids->groups;
	struct filter_chown *chown = &plan->spec.calls.chown;

	*chown = (struct filter_chown){.uid = ids->inside_uid,
				       .gid = ids->inside_gid,
				       .ignores_all = ids->inside_uid == 0};
	if (chown->ignores_all) {
		LIST_ADD(
			planner->arena, plan->notes,
			"the command is root inside, and no other ID is mapped: chown to one succeeds, and changes nothing");
		return;
	}
	/* Without a user namespace, the kernel has them all. */
	if (plan->engine != ENGINE_NAMESPACES)
		return;
	chown->refuses_others = true;
	LIST_EACH(group, *groups)
		if (*group != ids->host_gid)
			LIST_ADD(planner->arena, chown->groups, *group);
	if (chown->groups.count == 0)
		return;
	LIST_ADD(planner->arena, chown->groups, ID_NOBODY);
	LIST_ADD(
		planner->arena, plan->notes,
		"the command's other groups cannot be mapped: chgrp to one succeeds, and changes nothing");
}

int plan_identity(struct planner *planner)
{
	const struct facts *facts = planner->facts;
	const bool maps_root = facts->root.is_privileged && facts->engine.kind == ENGINE_NAMESPACES;
	struct plan_ids *ids = &planner->plan->ids;

	ids->uid = ids->host_uid = facts->caller.uid;
	ids->gid = ids->host_gid = facts->caller.gid;
	ids->method = facts->identity.method;
	ids->origin = ORIGIN_DEFAULT;
	ids->is_system = facts->identity.is_system;
	ids->uid_map = facts->identity.uid_map;
	ids->gid_map = facts->identity.gid_map;
	ids->inside_name = "root";
	if (ids->method != IDS_CALLER) {
		take_other_uid(planner);
	} else if (maps_root && facts->root.why_unmapped) {
		ids->stays_root = true;
		confine_host_root(planner);
	} else if (maps_root) {
		ids->method = IDS_SPARE;
		ids->host_uid = facts->root.spare_uid;
		ids->host_gid = facts->root.spare_gid;
	}
	planner->runtime_directory = arena_format(planner->arena, "/run/user/%u", ids->uid);
	planner->plan->runtime_directory = planner->runtime_directory;
	choose_inside_ids(planner);
	if (!ids->has_range)
		ignore_unmapped_owners(planner);
	if (!ids->is_system)
		planner_add_accounts(planner);
	return 0;
}
