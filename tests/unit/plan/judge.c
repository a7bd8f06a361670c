#include "proxy/guard/rules.h"

#include <criterion/criterion.h>

#include "base/text.h"

static bool is_refused(const char *rule_text, const char *line)
{
	AUTO_ARENA struct arena arena = {0};
	text_list words = text_split(&arena, rule_text, " ");
	text_list arguments = text_split(&arena, line, " ");
	struct command_rule rule = {
		COMMAND_DENY, words.items[0], {words.items + 1, words.count - 1}};
	struct exec_attempt attempt = {{arguments.items[0], arguments.items[0]},
				       .arguments = {arguments.items + 1, arguments.count - 1}};
	command_rule_list rules = {&rule, 1};

	return judge_is_concerned(&rules, &attempt) && judge_exec(&arena, &rules, &attempt);
}

Test(judge, rules_match_as_a_reader_would_expect)
{
	static const struct {
		const char *rule, *line;
		bool refused;
	} cases[] = {
		{"git push", "git push", true},
		{"git push", "git -C x -c a=b --git-dir=y -p push origin", true},
		{"git push", "git-push", true},
		{"git push", "git -C push status", false},
		{"git push", "git --no-pager log push", false},
		{"git push", "git pushy", false},
		{"git push", "gitk push", false},
		{"git push --force", "git push origin --force", true},
		{"git push --force", "git push origin", false},
		{"git stash drop", "git stash -q drop", true},
		{"npm publish", "npm --registry x publish", true},
		{"npm publish", "npm run publish", false},
		{"cargo publish", "cargo +nightly publish", true},
		{"rm -rf", "rm -f x -r", true},
		{"rm -rf", "rm -r x", false},
		{"rm -rf", "busybox rm -fr x", true},
		{"dd if=", "dd of=a if=b", true},
		{"dd if=", "dd of=a", false},
		{"docker run -v /:/*", "docker run --rm -v /:/host image", true},
		{"docker run -v /:/*", "docker run -v /a:/b image", false},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++)
		cr_expect_eq(is_refused(cases[i].rule, cases[i].line), cases[i].refused, "%s: %s",
			     cases[i].rule, cases[i].line);
}
