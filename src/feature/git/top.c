/* Whether the top of the checkout may stand for the working directory, as --repository asks. */
#include "base/path.h"
#include "base/text.h"
#include "feature/git/survey.h"

/* $HOME may have been pointed away from the account's home. */
static bool holds_a_home(struct survey *survey, const char *top)
{
	const struct facts *facts = survey->facts;
	const char *homes[] = {facts->caller.home, facts->caller.accounts_home};

	for (size_t i = 0; i < COUNT_OF(homes); i++)
		if (homes[i] && path_beneath(survey_look_up(survey, homes[i]).path, top))
			return true;
	return false;
}

/* Like git, root also trusts the user for whom sudo runs it. */
static bool is_anothers(struct survey *survey, const char *path)
{
	const struct facts *facts = survey->facts;
	const struct host_path found = survey_look_up(survey, path);
	const char *sudoer = facts->caller.uid == 0 ? facts_variable(facts, "SUDO_UID") : NULL;

	return !found.error && found.owner != facts->caller.uid &&
	       !(sudoer && text_equal(sudoer, arena_format(survey->arena, "%u", found.owner)));
}

void survey_judge_top(struct survey *survey)
{
	struct git_facts *git = git_facts_to_fill(survey->facts);

	if (holds_a_home(survey, git->top))
		git->objection = "holds your home";
	else if (is_anothers(survey, git->top) ||
		 is_anothers(survey, survey_join(survey, git->top, ".git")) ||
		 (git->elsewhere.path && is_anothers(survey, git->elsewhere.path)))
		git->objection = "belongs to another user";
}
