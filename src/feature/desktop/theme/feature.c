#include "feature/desktop/theme/theme.h"
#include "feature/list.h"

const struct feature theme_feature = {
	.options = FEATURE_OPTIONS(OPTION_THEME, OPTION_WAYLAND, OPTION_X11),
	.probe = probe_theme,
	.plan[PLAN_GAPS] = plan_theme,
};
