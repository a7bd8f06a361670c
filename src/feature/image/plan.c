/* What an image changes in a plan. Its IDs are the core's: see struct identity_facts. */
#include <string.h>
#include <sys/stat.h>

#include "feature/image/parts.h"
#include "plan/tree.h"

#define SYSTEM_PATH "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
#define ROOTS_HOME "/root"

static void add_root(struct planner *planner, const char *origin)
{
	const struct image_facts *facts = image_facts(planner->facts);
	const bool is_unpacked = reference_is_unpacked(&facts->reference);
	struct arena *arena = planner->arena;
	const bool is_mapped = planner->plan->ids.method == IDS_SPARE;
	struct mount_op op = {
		.kind = MOUNT_IMAGE,
		.rank = RANK_ASKED,
		.target = "/",
		.origin = origin,
		.bind = {.source = is_unpacked ? facts->reference.host.path : facts->store.layers,
			 .layers = facts->store.path,
			 .own_layer = path_join(arena, RUNS, planner->plan->id),
			 .is_scratch = policy_get(planner->policy, OPTION_DISK),
			 .is_unpacked = is_unpacked,
			 .id_mapped = is_mapped,
			 .is_opened_by_root = is_mapped}};

	for (size_t i = facts->image.layers.count; i-- > 0;)
		LIST_ADD(arena, op.bind.lowers,
			 path_join(arena, facts->image.layers.items[i], LAYER_FILES));
	if (is_unpacked) {
		LIST_ADD(arena, op.bind.lowers, ".");
		planner_rely_on(planner, &facts->reference.host, origin);
	}
	planner_mount(planner, op);
}

/* These options are about the caller's home, and the private directories. */
static bool keeps_callers_home(const struct policy *policy)
{
	POLICY_EACH_WITH(setting, policy, persists)
		return true;
	return policy_get(policy, OPTION_HOME) || policy_get(policy, OPTION_RESCUE);
}

/* The image lacks the caller's locale, and PostgreSQL for one then refuses to be installed. */
static bool is_of_locale(const char *name)
{
	return text_after(name, "LC_") || text_equal(name, "LANG") || text_equal(name, "LANGUAGE");
}

static void add_variables(struct planner *planner, const char *origin)
{
	const struct image *image = &image_facts(planner->facts)->image;

	LIST_EACH(variable, planner->plan->variables)
		if (is_of_locale(variable->name))
			variable->value = NULL;
	planner_variable(planner, "PATH", SYSTEM_PATH, origin);
	planner_variable(planner, "SHELL", "/bin/sh", origin);
	LIST_EACH(entry, image->variables) {
		const char *equals = strchr(*entry, '=');
		const char *name = arena_copy(planner->arena, *entry, strcspn(*entry, "="));

		if (equals && *name &&
		    !(text_equal(name, "HOME") && keeps_callers_home(planner->policy)))
			planner_variable(planner, name, equals + 1, origin);
	}
}

static void warn_of_one_owner(struct planner *planner, const char *origin)
{
	const char *reason = image_facts(planner->facts)->store.why_no_range;

	planner_warn(
		planner,
		arena_format(
			planner->arena,
			"%s: root is its only user, so chown changes nothing, and su, services, and apt-get without -o APT::Sandbox::User=root fail: %s",
			origin, reason ? reason : "this user namespace has no IDs to spare"));
}

int plan_image(struct planner *planner)
{
	const char *origin = planner_origin(planner, OPTION_IMAGE);

	add_root(planner, origin);
	if (!keeps_callers_home(planner->policy))
		planner_variable(planner, "HOME", ROOTS_HOME, origin);
	add_variables(planner, origin);
	if (!planner->plan->ids.has_range)
		warn_of_one_owner(planner, origin);
	return 0;
}

static bool is_private_directory(const struct facts *facts, const struct mount_op *op)
{
	return op->kind == MOUNT_TMPFS && op->cause == CAUSE_DEFAULT &&
	       (text_equal(op->target, "/tmp") || text_equal(op->target, "/var/tmp") ||
		text_equal(op->target, facts->home.path));
}

/* NULL if the caller has chosen another. */
static const char *images_start(const struct planner *planner)
{
	const char *here = planner->facts->caller.directory;
	const char *own = image_facts(planner->facts)->image.directory;

	if (policy_get(planner->policy, OPTION_CHDIR) ||
	    (here && tree_inside_path(planner->arena, &planner->plan->spec.mounts, here)))
		return NULL;
	return path_clean(planner->arena, path_join(planner->arena, "/", own ? own : ""));
}

int plan_image_directories(struct planner *planner)
{
	mount_list *ops = &planner->plan->spec.mounts;
	const char *start = images_start(planner);
	size_t kept = 0;

	LIST_EACH(op, *ops)
		if (keeps_callers_home(planner->policy) ||
		    !is_private_directory(planner->facts, op))
			ops->items[kept++] = *op;
	ops->count = kept;
	if (start && !tree_at(ops, start) && tree_holder(ops, start)->kind == MOUNT_IMAGE) {
		planner_mount(planner,
			      (struct mount_op){.kind = MOUNT_DIRECTORY,
						.target = start,
						.origin = planner_origin(planner, OPTION_IMAGE)});
		tree_sort(ops);
	}
	return 0;
}

int plan_image_process(struct planner *planner)
{
	const struct image *image = &image_facts(planner->facts)->image;
	struct spec_command *command = &planner->plan->spec.command;

	/* Packages are installed for all of the system's users. */
	command->umask = S_IWGRP | S_IWOTH;
	if (planner->policy->command.count == 0)
		command->words = image->command.count > 0
					 ? image->command
					 : text_split(planner->arena, "/bin/sh", " ");
	if (images_start(planner))
		command->directory = images_start(planner);
	return 0;
}
