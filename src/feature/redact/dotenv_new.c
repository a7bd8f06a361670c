/* Empties the .env files that appear while the command runs. No kernel call says who has made one.
 */
#include <errno.h>

#include "base/text.h"
#include "feature/checkout/checkout.h"
#include "feature/redact/redact.h"
#include "run/amend.h"
#include "run/launcher.h"

/* For the command too. */
static bool is_out_of_reach(int error)
{
	return error == ENOENT || error == ENOTDIR || error == ELOOP || error == EACCES;
}

static int lay(struct launcher *launcher, const struct mount_op *op, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	struct helper_order change = helper_order_for(&share_mounter, launcher->plan, NULL);
	const char *path = op->file.original;

	change.spec.mounts = (mount_list){.items = (struct mount_op *)op, .count = 1};
	if (inner_helper_call(&launcher->sandbox, &change, err) < 0)
		return is_out_of_reach(err->code) ? 0 : error_context(err, op->origin);
	checkout_notify(
		launcher,
		arena_format(&arena, "%s is new, and reads as empty inside; to show it, add %s",
			     text_quote(&arena, path),
			     dotenv_option_to_show(&arena, &launcher->launch->facts, path)));
	return 0;
}

/* The plan knows which other rules decide on them. The keeper sees to those of the launch. */
int dotenvs_empty_new(struct launcher *launcher, const text_list *paths, struct error *err)
{
	struct facts *facts = &launcher->launch->facts;
	AUTO_PLAN struct plan plan = {0};

	redact_facts_to_fill(facts)->dotenvs = *paths;
	TRY(run_make_plan(&launcher->grants.policy, facts, &plan, err));
	LIST_EACH(op, plan.spec.mounts)
		if (mount_is_copy(op) && text_find(paths, op->file.original) &&
		    !text_find(&redact_facts(facts)->emptied, op->file.original))
			TRY(lay(launcher, op, err));
	return 0;
}
