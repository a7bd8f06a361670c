#include "feature/desktop/theme/theme.h"
#include "feature/list.h"

static int probe(const struct policy *policy, struct facts *facts, struct error *err)
{
	probe_theme(policy, facts);
	return 0;
}

const struct feature theme_feature = {
	.options = FEATURE_OPTIONS(OPTION_THEME, OPTION_WAYLAND, OPTION_X11),
	.probe = probe,
	.plan[PLAN_GAPS] = plan_theme,
};
