/* Which state a profile has in a checkout. */
#include <inttypes.h>
#include <string.h>

#include "feature/git/git.h"
#include "feature/state/state.h"

/* An earlier sandbox could have written any path into a ".git" file. */
const char *state_find_checkout(struct facts *facts)
{
	const struct git_facts *git = git_facts(facts);
	const char *common = git->elsewhere.path;

	if (!git->top || git->objection)
		return facts->caller.directory ? facts->caller.directory : "/";
	if (!common || !git->points_back)
		return git->top;
	return text_equal(path_name(common), ".git") ? path_parent(&facts->arena, common) : common;
}

/* At most 64 characters, as any state's. The state's record tells two of one name apart. */
const char *state_name_in(struct arena *arena, const char *profile, const char *checkout)
{
	char *project = arena_format(arena, "%.24s", path_name(checkout));
	const uint64_t digest = text_digest(arena_format(arena, "%s/%s", profile, checkout));

	for (char *at = project; *at; at++)
		if (!strchr(TEXT_LETTERS TEXT_DIGITS "-._", *at))
			*at = '_';
	return arena_format(arena, "%.30s-%s-%08" PRIx32, profile, project,
			    (uint32_t)(digest >> 32 ^ digest));
}
