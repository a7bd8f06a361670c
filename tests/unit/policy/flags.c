#include "policy/flags.h"

#include <criterion/criterion.h>
#include <errno.h>

#include "base/text.h"

static int parse(struct policy *policy, const char *line, struct error *err)
{
	text_list words = text_split(&policy->arena, line, " ");

	return flags_parse((char *const *)words.items, (struct flag[]){{0}}, true, policy, err);
}

Test(flags, lists_add_up_values_replace_and_switches_turn_off)
{
	AUTO_POLICY struct policy policy = {0};
	struct error err;

	cr_assert_eq(parse(&policy,
			   "--ro a --ro=b --chdir x --chdir y --net --no-net --force-new-session "
			   "run --pulse",
			   &err),
		     0);
	cr_expect_eq(policy.settings[OPTION_RO].count, 2);
	cr_expect_str_eq(policy_get(&policy, OPTION_CHDIR)->text, "y");
	cr_expect_null(policy_get(&policy, OPTION_NET));
	cr_expect_not_null(policy_get(&policy, OPTION_NEW_SESSION));
	cr_expect_str_eq(text_join(&policy.arena, &policy.command, " "), "run --pulse");
}

Test(flags, durations_become_milliseconds)
{
	static const struct {
		const char *line;
		int64_t milliseconds;
	} cases[] = {{.line = "--linger 30", .milliseconds = 30000},
		     {.line = "--linger 1.5s", .milliseconds = 1500},
		     {.line = "--linger 5m", .milliseconds = 300000},
		     {.line = "--linger 0.0001", .milliseconds = 1},
		     {.line = "--linger 0", .milliseconds = 0}};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		AUTO_POLICY struct policy policy = {0};
		struct error err;

		cr_assert_eq(parse(&policy, cases[i].line, &err), 0);
		cr_expect_eq(policy_get(&policy, OPTION_LINGER)->number, cases[i].milliseconds);
	}
}

Test(flags, bad_input_names_the_option_and_has_a_remedy)
{
	static const char *const cases[][2] = {
		{"--ro-at a -- b", "--ro-at: a value is missing"},
		{"--ro=", "--ro '': the path is empty"},
		{"--net=1", "--net takes no value"},
		{"--no-ro", "unknown option --no-ro"},
		{"--env =1", "--env =1: the variable has no name"},
		{"--hostname a/b", "--hostname a/b: not a host name"},
		{"--keep-fd -1", "--keep-fd -1: not a descriptor number"},
		{"--linger 1e9", "--linger 1e9: not a duration"},
		{"--linger nan", "--linger nan: not a duration"},
		{"--linger 1.2.3", "--linger 1.2.3: not a duration"},
		{"--linger 9999d", "--linger 9999d: the duration is too long"},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		AUTO_POLICY struct policy policy = {0};
		struct error err;

		cr_assert_lt(parse(&policy, cases[i][0], &err), 0, "%s", cases[i][0]);
		cr_expect_str_eq(err.text, cases[i][1]);
		cr_expect_str_not_empty(err.remedy);
	}
}

Test(flags, rules_past_the_limit_are_refused)
{
	AUTO_POLICY struct policy policy = {0};
	struct error err;
	int accepted = 0;

	while (policy_add(&policy, OPTION_RO, "a", NULL, &err) == 0)
		accepted++;
	cr_expect_eq(accepted, POLICY_MAX_SETTINGS);
	cr_expect_eq(err.code, E2BIG);
}
