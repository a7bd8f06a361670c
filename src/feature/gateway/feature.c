#include "feature/gateway/secrets.h"
#include "feature/gateway/serve.h"
#include "feature/list.h"

const struct feature gateway_feature = {
	.options = FEATURE_OPTIONS(OPTION_SECRET, OPTION_SECRET_TRY, OPTION_SECRET_FILE,
				   OPTION_ALLOW_HTTP),
	.prepare = gateway_prepare,
	.plan[PLAN_NETWORK] = plan_gateway,
	.plan[PLAN_VARIABLES] = plan_gateway_variables,
	.plan[PLAN_RULES] = plan_gateway_files,
	.check = secrets_check,
	.add_terms = secrets_add_terms,
	.start = gateway_open,
	.hear = gateway_hear_init,
	.stop = gateway_stop,
};
