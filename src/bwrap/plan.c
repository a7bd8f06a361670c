/* bubblewrap's options for descriptors, namespaces and the command. */
#include <errno.h>
#include <linux/filter.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "base/sort.h"
#include "base/text.h"
#include "bwrap/plan.h"

struct planner {
	const struct bwrap_policy *policy;
	const struct bwrap_facts *facts;
	struct bwrap_plan *plan;
	struct arena *arena;
	struct error *err;
};

static const struct bwrap_use *given(const struct planner *planner, enum bwrap_id id)
{
	return bwrap_get(planner->policy, id);
}

static const struct bwrap_operand *operand_of(const struct planner *planner,
					      const struct bwrap_use *use)
{
	return &planner->facts->operands[use - planner->policy->uses.items];
}

static int descriptor(const struct planner *planner, enum bwrap_id id)
{
	const struct bwrap_use *use = given(planner, id);

	return use && operand_of(planner, use)->is_open ? (int)use->number : -1;
}

static const char *word(const struct planner *planner, enum bwrap_id id)
{
	return given(planner, id) ? given(planner, id)->words[0] : NULL;
}

static int plan_descriptors(struct planner *planner)
{
	struct bwrap_plan *plan = planner->plan;

	*plan = (struct bwrap_plan){.user_namespace = descriptor(planner, BWRAP_USERNS),
				    .later_user_namespace = descriptor(planner, BWRAP_USERNS2),
				    .pid_namespace = descriptor(planner, BWRAP_PIDNS),
				    .sync = descriptor(planner, BWRAP_SYNC_FD),
				    .block = descriptor(planner, BWRAP_BLOCK_FD),
				    .map_block = descriptor(planner, BWRAP_USERNS_BLOCK_FD),
				    .info = descriptor(planner, BWRAP_INFO_FD),
				    .status = descriptor(planner, BWRAP_JSON_STATUS_FD)};
	LIST_EACH(use, planner->policy->uses) {
		const struct bwrap_operand *operand = operand_of(planner, use);

		if (!bwrap_takes_descriptor(use->id) || use->id == BWRAP_SYNC_FD ||
		    (bwrap_table[use->id].replaces && use != given(planner, use->id)))
			continue;
		if (!operand->is_open)
			return error_set(planner->err, EBADF, "%s: that descriptor is not open",
					 use->origin);
		LIST_ADD(planner->arena, plan->used_fds, (int)use->number);
		if (operand->filter.size % sizeof(struct sock_filter))
			return error_set(
				planner->err, EINVAL,
				"%s: it is no compiled filter, whose size is a multiple of 8",
				use->origin);
		if (operand->filter.start)
			LIST_ADD(planner->arena, plan->filters, operand->filter);
	}
	return 0;
}

static unsigned long asked_namespaces(const struct planner *planner)
{
	static const unsigned long flags[BWRAP_COUNT] = {
		[BWRAP_UNSHARE_ALL] = CLONE_NEWUSER | CLONE_NEWIPC | CLONE_NEWPID | CLONE_NEWNET |
				      CLONE_NEWUTS | CLONE_NEWCGROUP,
		[BWRAP_UNSHARE_USER] = CLONE_NEWUSER,
		[BWRAP_UNSHARE_USER_TRY] = CLONE_NEWUSER,
		[BWRAP_UNSHARE_IPC] = CLONE_NEWIPC,
		[BWRAP_UNSHARE_PID] = CLONE_NEWPID,
		[BWRAP_UNSHARE_NET] = CLONE_NEWNET,
		[BWRAP_UNSHARE_UTS] = CLONE_NEWUTS,
		[BWRAP_UNSHARE_CGROUP] = CLONE_NEWCGROUP,
		[BWRAP_UNSHARE_CGROUP_TRY] = CLONE_NEWCGROUP,
	};
	unsigned long asked = CLONE_NEWNS;

	LIST_EACH(use, planner->policy->uses)
		asked = use->id == BWRAP_SHARE_NET ? asked & ~(unsigned long)CLONE_NEWNET
						   : asked | flags[use->id];
	return planner->facts->uid != 0 && !given(planner, BWRAP_USERNS) ? asked | CLONE_NEWUSER
									 : asked;
}

static int choose_ids(struct planner *planner)
{
	const struct bwrap_facts *caller = planner->facts;
	struct bwrap_plan *plan = planner->plan;
	const uid_t uid =
		given(planner, BWRAP_UID) ? (uid_t)given(planner, BWRAP_UID)->number : caller->uid;
	const gid_t gid =
		given(planner, BWRAP_GID) ? (gid_t)given(planner, BWRAP_GID)->number : caller->gid;
	const bool changes = uid != caller->uid || gid != caller->gid;
	const bool maps = plan->namespaces & CLONE_NEWUSER && plan->map_block < 0;
	/* bubblewrap mounts a devpts as UID 0, so capabilities cannot undo its mounts then. */
	const bool starts_as_root = maps && given(planner, BWRAP_DEV);

	if (changes && !(plan->namespaces & CLONE_NEWUSER) && plan->user_namespace < 0)
		return error_set(planner->err, EINVAL,
				 "--uid and --gid need --unshare-user or --userns");
	plan->first_ids =
		(struct id_pair){.uid = starts_as_root ? 0 : uid, .gid = starts_as_root ? 0 : gid};
	plan->host_ids = (struct id_pair){.uid = caller->uid, .gid = caller->gid};
	plan->disables_nesting = given(planner, BWRAP_DISABLE_USERNS);
	plan->checks_nesting =
		plan->disables_nesting || given(planner, BWRAP_ASSERT_USERNS_DISABLED);
	plan->nests = (starts_as_root && (uid || gid)) || plan->disables_nesting;
	plan->uid = maps || (plan->user_namespace >= 0 && uid != caller->uid) ? uid : (uid_t)-1;
	plan->gid = maps || (plan->user_namespace >= 0 && gid != caller->gid) ? gid : (gid_t)-1;
	plan->may_keep_user_namespace =
		caller->uid == 0 && !changes && !given(planner, BWRAP_UNSHARE_USER);
	return 0;
}

static int plan_namespaces(struct planner *planner)
{
	struct bwrap_plan *plan = planner->plan;

	plan->namespaces = asked_namespaces(planner);

	plan->hostname = word(planner, BWRAP_HOSTNAME);
	if (plan->hostname && !(plan->namespaces & CLONE_NEWUTS))
		return error_set(planner->err, EINVAL, "--hostname needs --unshare-uts");
	if (given(planner, BWRAP_AS_PID_1) && !(plan->namespaces & CLONE_NEWPID))
		return error_set(planner->err, EINVAL, "--as-pid-1 needs --unshare-pid");
	return choose_ids(planner);
}

struct assignment {
	const char *text; /* NAME=VALUE, or NAME to unset it. */
	size_t order;
};

static int compare_orders(const void *left, const void *right)
{
	return (((const struct assignment *)left)->order >
		((const struct assignment *)right)->order) -
	       (((const struct assignment *)left)->order <
		((const struct assignment *)right)->order);
}

static int compare_names(const struct assignment *left, const struct assignment *right)
{
	size_t left_size = strcspn(left->text, "=");
	size_t right_size = strcspn(right->text, "=");

	return left_size != right_size ? (left_size > right_size) - (left_size < right_size)
				       : memcmp(left->text, right->text, left_size);
}

static int compare_assignments(const void *left, const void *right)
{
	return compare_names(left, right) ? compare_names(left, right)
					  : compare_orders(left, right);
}

/* What setenv() and unsetenv() would leave, without their search for each. */
static void choose_environment(struct planner *planner)
{
	struct arena *arena = planner->arena;
	LIST(struct assignment) all = {0};
	LIST(struct assignment) kept = {0};

	for (char *const *entry = planner->facts->environment; entry && *entry; entry++)
		LIST_ADD(arena, all, (struct assignment){.text = *entry, .order = all.count});
	LIST_EACH(use, planner->policy->uses) {
		if (use->id == BWRAP_CLEARENV)
			all.count = 0;
		if (use->id == BWRAP_SETENV || use->id == BWRAP_UNSETENV)
			LIST_ADD(arena, all,
				 (struct assignment){.text = use->words[1]
								     ? arena_format(arena, "%s=%s",
										    use->words[0],
										    use->words[1])
								     : use->words[0],
						     .order = all.count});
	}
	LIST_ADD(arena, all, (struct assignment){.text = "PWD=", .order = all.count});
	LIST_SORT(all, compare_assignments);
	LIST_EACH(next, all) {
		bool is_set =
			kept.count > 0 && compare_names(&kept.items[kept.count - 1], next) == 0;

		if (!strchr(next->text, '='))
			kept.count -= is_set;
		else if (is_set)
			kept.items[kept.count - 1].text = next->text;
		else
			LIST_ADD(arena, kept, *next);
	}
	LIST_SORT(kept, compare_orders);
	LIST_EACH(assignment, kept)
		LIST_ADD(arena, planner->plan->environment, assignment->text);
}

static void choose_directories(struct planner *planner)
{
	struct bwrap_plan *plan = planner->plan;
	const char *asked = word(planner, BWRAP_CHDIR);

	if (asked || planner->facts->directory)
		LIST_ADD(planner->arena, plan->directories,
			 asked ? asked : planner->facts->directory);
	if (asked)
		return;
	LIST_EACH(entry, plan->environment)
		if (text_after(*entry, "HOME="))
			LIST_ADD(planner->arena, plan->directories, text_after(*entry, "HOME="));
	LIST_ADD(planner->arena, plan->directories, "/");
}

static void choose_capabilities(struct planner *planner)
{
	struct bwrap_plan *plan = planner->plan;

	plan->sets_capabilities = planner->facts->uid != 0;
	plan->capabilities = plan->sets_capabilities ? 0 : planner->facts->capabilities;
	LIST_EACH(use, planner->policy->uses) {
		if (use->id != BWRAP_CAP_ADD && use->id != BWRAP_CAP_DROP)
			continue;

		uint64_t bits = use->number == BWRAP_ALL_CAPABILITIES
					? UINT64_MAX
					: UINT64_C(1) << (use->number & 63);

		plan->capabilities = use->id == BWRAP_CAP_ADD ? plan->capabilities | bits
							      : plan->capabilities & ~bits;
		plan->sets_capabilities = true;
	}
}

static int plan_command(struct planner *planner)
{
	struct bwrap_plan *plan = planner->plan;

	plan->exec_label = word(planner, BWRAP_EXEC_LABEL);
	plan->file_label = word(planner, BWRAP_FILE_LABEL);
	if ((plan->exec_label || plan->file_label) && !planner->facts->has_selinux)
		return error_set(planner->err, ENOTSUP,
				 "labels need SELinux, which is not in use here");
	LIST_EACH(argument, planner->policy->command)
		LIST_ADD(planner->arena, plan->command, *argument);
	plan->program = planner->policy->command.items[0];
	if (given(planner, BWRAP_ARGV0))
		plan->command.items[0] = word(planner, BWRAP_ARGV0);
	LIST_EACH(use, planner->policy->uses)
		if (use->id == BWRAP_LOCK_FILE)
			LIST_ADD(planner->arena, plan->lock_files, use->words[0]);
	plan->has_reaper = !given(planner, BWRAP_AS_PID_1) &&
			   (plan->namespaces & CLONE_NEWPID || plan->lock_files.count > 0 ||
			    given(planner, BWRAP_SYNC_FD));
	plan->dies_with_parent = given(planner, BWRAP_DIE_WITH_PARENT);
	plan->new_session = given(planner, BWRAP_NEW_SESSION);
	plan->umask = planner->facts->umask;
	choose_environment(planner);
	choose_directories(planner);
	choose_capabilities(planner);
	return 0;
}

int bwrap_plan(struct bwrap_policy *policy, const struct bwrap_facts *facts,
	       struct bwrap_plan *plan, struct error *err)
{
	struct planner planner = {.policy = policy,
				  .facts = facts,
				  .plan = plan,
				  .arena = &policy->arena,
				  .err = err};

	TRY(plan_descriptors(&planner));
	TRY(plan_namespaces(&planner));
	bwrap_plan_mounts(policy, facts, plan);
	return plan_command(&planner);
}
