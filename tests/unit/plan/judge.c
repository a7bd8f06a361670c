#include "proxy/guard/rules.h"

#include <criterion/criterion.h>

#include "base/text.h"

static bool is_refused(const char *rule_text, const char *line)
{
	AUTO_ARENA struct arena arena = {0};
	text_list words = text_split(&arena, rule_text, " ");
	text_list arguments = text_split(&arena, line, " ");
	struct command_rule rule = {.action = COMMAND_DENY,
				    .program = words.items[0],
				    .words = {.items = words.items + 1, .count = words.count - 1}};
	struct exec_attempt attempt = {
		.names = {arguments.items[0], arguments.items[0]},
		.arguments = {.items = arguments.items + 1, .count = arguments.count - 1}};
	command_rule_list rules = {.items = &rule, .count = 1};

	return judge_is_concerned(&rules, &attempt) && judge_exec(&arena, &rules, &attempt);
}

Test(judge, rules_match_as_a_reader_would_expect)
{
	static const struct {
		const char *rule, *line;
		bool refused;
	} cases[] = {
		{.rule = "git push", .line = "git push", .refused = true},
		{.rule = "git push",
		 .line = "git -C x -c a=b --git-dir=y -p push origin",
		 .refused = true},
		{.rule = "git push", .line = "git-push", .refused = true},
		{.rule = "git push", .line = "git -C push status", .refused = false},
		{.rule = "git push", .line = "git --no-pager log push", .refused = false},
		{.rule = "git push", .line = "git pushy", .refused = false},
		{.rule = "git push", .line = "gitk push", .refused = false},
		{.rule = "git push --force", .line = "git push origin --force", .refused = true},
		{.rule = "git push --force", .line = "git push origin", .refused = false},
		{.rule = "git stash drop", .line = "git stash -q drop", .refused = true},
		{.rule = "npm publish", .line = "npm --registry x publish", .refused = true},
		{.rule = "npm publish", .line = "npm run publish", .refused = false},
		{.rule = "cargo publish", .line = "cargo +nightly publish", .refused = true},
		{.rule = "rm -rf", .line = "rm -f x -r", .refused = true},
		{.rule = "rm -rf", .line = "rm -r x", .refused = false},
		{.rule = "rm -rf", .line = "busybox rm -fr x", .refused = true},
		{.rule = "dd if=", .line = "dd of=a if=b", .refused = true},
		{.rule = "dd if=", .line = "dd of=a", .refused = false},
		{.rule = "docker run -v /:/*",
		 .line = "docker run --rm -v /:/host image",
		 .refused = true},
		{.rule = "docker run -v /:/*",
		 .line = "docker run -v /a:/b image",
		 .refused = false},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++)
		cr_expect_eq(is_refused(cases[i].rule, cases[i].line), cases[i].refused, "%s: %s",
			     cases[i].rule, cases[i].line);
}
