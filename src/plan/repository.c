#include "plan/repository.h"

#include <string.h>

#include "base/path.h"
#include "base/pattern.h"
#include "base/text.h"

bool repository_is_dot(const char *text)
{
	return text[0] == '.' && !text[strspn(text, "./")] && !strstr(text, "..");
}

const char *repository_share(struct arena *arena, const struct facts *facts,
			     const struct setting *setting)
{
	if (!facts->project || !repository_is_dot(setting->text) || setting->option->keeps_dot ||
	    (setting->option->names_place && !setting->second))
		return setting->text;
	return setting->option->is_pattern ? pattern_escape(arena, facts->project) : facts->project;
}

text_list repository_patterns(struct arena *arena, const struct facts *facts,
			      const struct setting *setting)
{
	const char *text = setting->text;
	const bool is_relative = *text != '/' && !text_equal(text, "~") && !text_after(text, "~/");
	text_list patterns = {0};

	LIST_ADD(arena, patterns, text);
	if (facts->project && is_relative && (setting->source || repository_is_dot(text)))
		LIST_ADD(arena, patterns,
			 path_join(arena, pattern_escape(arena, facts->project), text));
	return patterns;
}
