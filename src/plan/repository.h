/* What --repository makes of relative paths. */
#pragma once

#include "plan/facts.h"

/* Whether TEXT is ".", however it is spelled. */
bool repository_is_dot(const char *text);

/* The text of SETTING; or the top of the checkout, if it shares the working directory. */
const char *repository_share(struct arena *arena, const struct facts *facts,
			     const struct setting *setting);

/* The pattern of a path rule; then the same from the top, if it is relative and a profile's. */
text_list repository_patterns(struct arena *arena, const struct facts *facts,
			      const struct setting *setting);
