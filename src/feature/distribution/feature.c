/* Refuses a launch that names another distribution, but would run the host's. */
#include <errno.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>

#include "feature/list.h"
#include "plan/planner.h"
#include "plan/tree.h"

struct distribution_facts {
	const char *root;   /* Of --root, or NULL. */
	const char *origin; /* NULL if the system is the host's own. */
};

DECLARE_PART(facts, distribution_facts);

static int probe(const struct policy *policy, struct facts *facts, struct error *err)
{
	const struct setting *root = policy_get(policy, OPTION_ROOT);
	const char *path = root ? facts_path(facts, policy, root)->path : NULL;

	if (policy_system(policy) && !text_equal(path, "/"))
		*distribution_facts_to_fill(facts) = (struct distribution_facts){
			.root = path,
			.origin = policy_describe(&facts->arena, policy_system(policy))};
	return 0;
}

static bool holds(const char *root, const char *path)
{
	AUTO_ARENA struct arena arena = {0};

	return lstat(path_join(&arena, root, path + 1), &(struct stat){0}) == 0;
}

static bool is_whole_part_of_system(const char *path)
{
	return fnmatch("@(/usr|/etc|?(/usr)/@(bin|sbin|lib?(32|64|x32|exec)))", path,
		       FNM_EXTMATCH) == 0;
}

/* Whoever gives --scratch a directory of the image's means to make that one writable. */
static bool is_meant_for_image(const char *root, const struct mount_op *op)
{
	if (!mount_is_scratch(op) || mount_is_stage(op) ||
	    fnmatch("/@(usr|etc|opt|var)?(/*)", op->bind.source, FNM_EXTMATCH) != 0)
		return false;
	return root ? holds(root, op->bind.source) : !strchr(op->bind.source + 1, '/');
}

static int check_share(const struct distribution_facts *image, const struct mount_op *op,
		       struct error *err)
{
	if (op->kind != MOUNT_BIND || op->rank != RANK_ASKED || op->cause == CAUSE_PLACED_SHARE ||
	    !(is_whole_part_of_system(op->bind.source) || is_meant_for_image(image->root, op)))
		return 0;

	AUTO_ARENA struct arena arena = {0};
	const char *path = text_quote(&arena, op->bind.source);

	error_set(err, EINVAL, "%s: that is the host's %s, and not the one in %s", op->origin,
		  op->bind.source, image->origin);
	return error_remedy(err, "leave it out%s; if you do mean the host's, use --ro-at %s %s",
			    image->root && !op->read_only
				    ? ", and for a writable system use --image in place of --root"
				    : "",
			    path, path);
}

/* The system's directories are laid over a share at the root. */
static int check_top(const mount_list *tree, struct error *err)
{
	const struct mount_op *top = tree_at(tree, "/");
	const struct mount_op *programs = tree_at(tree, "/usr");

	if (!top || top->kind != MOUNT_BIND || text_equal(top->bind.source, "/") || !programs ||
	    programs->cause != CAUSE_DEFAULT ||
	    !(holds(top->bind.source, "/usr/bin") || holds(top->bind.source, "/bin/sh")))
		return 0;

	AUTO_ARENA struct arena arena = {0};

	error_set(err, EINVAL, "%s: the host's /usr and /etc would cover the system in it",
		  top->origin);
	return error_remedy(err, "add --root %s", text_quote(&arena, top->bind.source));
}

static int check(const struct facts *facts, const struct plan *plan, struct error *err)
{
	const struct distribution_facts *image = distribution_facts(facts);

	if (!image->origin)
		return check_top(&plan->spec.mounts, err);
	LIST_EACH(op, plan->spec.mounts)
		TRY(check_share(image, op, err));
	return 0;
}

const struct feature distribution_feature = {
	.options = FEATURE_OPTIONS(OPTION_ROOT, OPTION_IMAGE, OPTION_RO_AT, OPTION_RW_AT),
	.probe = probe,
	.check = check,
};
