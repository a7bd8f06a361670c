/* The system call filter and Landlock. */
#include <sys/stat.h>

#include "base/kernel.h"
#include "base/text.h"
#include "plan/planner.h"

static void choose_filter(struct planner *planner)
{
	OPTION_EACH_WITH(id, filter_features) {
		const char *origin = planner_origin(planner, id);

		if (!origin)
			continue;
		planner->plan->spec.filter |= option_table[id].filter_features;
		LIST_ADD(planner->arena, planner->plan->origins.widenings, origin);
	}
}

static bool is_one_of(struct planner *planner, const char *name, const char *names)
{
	text_list list = text_split(planner->arena, names, " ");

	return text_find(&list, name);
}

static void allow_call(struct planner *planner, const struct setting *setting)
{
	const char *origin = policy_describe(planner->arena, setting);
	struct plan *plan = planner->plan;
	const char *warning = NULL;

	LIST_ADD(planner->arena, plan->spec.calls.allowed, (int)setting->number);
	LIST_ADD(planner->arena, plan->origins.widenings, origin);
	plan->may_mount |=
		is_one_of(planner, setting->text, "mount move_mount pivot_root umount umount2");
	if (text_equal(setting->text, "clone3") && !(plan->spec.filter & FILTER_USERNS))
		warning = "no filter can see its flags, so this also allows nested namespaces";
	if (text_equal(setting->text, "io_uring_setup"))
		warning = "what is done through a ring, such as opening sockets, passes no filter";
	plan->spec.calls.modes.keeps_openat2 |= text_equal(setting->text, "openat2");
	if (is_one_of(planner, setting->text, "clone unshare") &&
	    !(plan->spec.filter & FILTER_USERNS))
		warning = "nested namespaces stay refused; --userns allows them";
	if (warning)
		planner_warn(planner, arena_format(planner->arena, "%s: %s", origin, warning));
}

static void adjust_filter(struct planner *planner)
{
	struct plan *plan = planner->plan;
	struct arena *arena = planner->arena;

	plan->may_mount = plan->spec.filter & FILTER_MOUNT;
	POLICY_EACH(setting, planner->policy, OPTION_ALLOW_SYSCALL)
		allow_call(planner, setting);
	POLICY_EACH(setting, planner->policy, OPTION_ALLOW_SOCKET) {
		plan->spec.calls.allowed_families |= UINT64_C(1) << setting->number;
		LIST_ADD(arena, plan->origins.widenings, policy_describe(arena, setting));
	}
	POLICY_EACH(setting, planner->policy, OPTION_DENY_SYSCALL) {
		LIST_ADD(arena, plan->spec.calls.denied, (int)setting->number);
		LIST_ADD(arena, plan->origins.denials, policy_describe(arena, setting));
	}
	POLICY_EACH(setting, planner->policy, OPTION_DENY_SOCKET) {
		plan->spec.calls.denied_families |= UINT64_C(1) << setting->number;
		LIST_ADD(arena, plan->origins.denials, policy_describe(arena, setting));
	}
}

/*
 * A filter cannot tell a file from a directory. Beneath a setgid directory, git, cp and chmod pass
 * that bit on in every mode that they give a directory.
 */
static void refuse_setuid(struct planner *planner)
{
	struct plan *plan = planner->plan;
	struct filter_modes *modes = &plan->spec.calls.modes;
	const struct setting *allowance = policy_service(planner->policy, OPTION_ALLOW_SETUID);

	if (allowance) {
		LIST_ADD(planner->arena, plan->origins.widenings,
			 policy_describe(planner->arena, allowance));
		return;
	}
	modes->refused = planner->setgid_share ? S_ISUID : S_ISUID | S_ISGID;
	if (planner->setgid_share)
		LIST_ADD(
			planner->arena, plan->notes,
			arena_format(
				planner->arena,
				"%s: that directory or its .git is setgid, so the command may give files that bit too",
				planner->setgid_share));
	/* Sandboxes cannot do without it. The kernel takes the bits off at the first write. */
	modes->keeps_openat2 |= plan->may_mount;
	if (modes->keeps_openat2)
		LIST_ADD(planner->arena, plan->notes,
			 "with openat2, the command can make an empty file that is setuid");
}

/* The filter does not know a nested namespace's IDs, and fakeroot forgives only EPERM. */
static void leave_chown_to_kernel(struct planner *planner)
{
	struct spec *spec = &planner->plan->spec;

	if (!(spec->filter & FILTER_USERNS) || !spec->calls.chown.refuses_others)
		return;
	spec->calls.chown.refuses_others = false;
	planner_variable(planner, "FAKEROOTDONTTRYCHOWN", "1", ORIGIN_DEFAULT);
}

int plan_confinement(struct planner *planner)
{
	struct plan *plan = planner->plan;
	int abi = planner->facts->landlock_abi;

	choose_filter(planner);
	adjust_filter(planner);
	refuse_setuid(planner);
	leave_chown_to_kernel(planner);
	plan->spec.landlock.abi = abi;
	plan->spec.landlock.scopes = abi >= LANDLOCK_ABI_SCOPES;
	/* Rules on files forbid all mounting; before REFER, also all moves between directories. */
	plan->spec.landlock.files = abi >= LANDLOCK_ABI_REFER && !plan->may_mount;

	if (plan->spec.filter & FILTER_MULTIARCH && !plan->spec.calls.denied_families)
		LIST_ADD(planner->arena, plan->notes,
			 "with --multiarch, 32-bit calls can open sockets of any family");
	if (!plan->spec.landlock.scopes)
		LIST_ADD(
			planner->arena, plan->notes,
			plan->spec.host_network
				? "this kernel lacks Landlock's scopes (Linux 6.12): with --net, the host's abstract sockets, X11's among them, can be reached"
				: "this kernel lacks Landlock's scopes (Linux 6.12): namespaces alone keep signals and abstract sockets in");
	if (!plan->spec.landlock.files || abi < LANDLOCK_ABI_TRUNCATE)
		LIST_ADD(
			planner->arena, plan->notes,
			arena_format(
				planner->arena,
				"%s, a file passed as a descriptor for reading can be changed through /proc/self/fd, and so can the mode of a fortify binary that is yours",
				plan->may_mount ? "with --nest"
						: "without Landlock 3 (Linux 6.2)"));
	if (planner->facts->kernel.lacks_peer_pidfd)
		LIST_ADD(
			planner->arena, plan->notes,
			"before Linux 6.5, enter and grant know the other end of the control socket only by its PID, which can be reused");
	return 0;
}
