#include "feature/list.h"
#include "feature/redact/redact.h"

static int probe(const struct policy *policy, struct facts *facts, struct error *err)
{
	probe_redacted(policy, facts);
	return 0;
}

static int add_covers(const struct policy *policy, const struct plan *plan, struct facts *facts,
		      struct error *err)
{
	probe_redacted_covers(plan, facts);
	probe_dotenvs(policy, plan, facts);
	return 0;
}

const struct feature redact_feature = {
	.options = FEATURE_OPTIONS(OPTION_REDACT, OPTION_REDACT_ENV),
	.probe = probe,
	.probe_covers = add_covers,
	.plan[PLAN_ADDITIONS] = plan_redacted,
	.plan[PLAN_RULES] = plan_dotenvs,
	.enter = dotenvs_note,
	.leave = dotenvs_mention,
};
