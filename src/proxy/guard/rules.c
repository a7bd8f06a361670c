#include "proxy/guard/rules.h"

#include <fnmatch.h>
#include <string.h>

#include "base/text.h"

/* Programs that run the command which their first argument names. */
static const char *const multiplexers[] = {"busybox", "toybox", "coreutils"};
/* Git's leading options that take a value. Of other programs' options, any might. */
static const char *const git_options[] = {"-C",
					  "-c",
					  "--git-dir",
					  "--work-tree",
					  "--namespace",
					  "--super-prefix",
					  "--config-env",
					  "--attr-source",
					  "--shallow-file"};

#define IS_AMONG(text, array)                                                                      \
	text_find(&(text_list){.items = (const char **)(array), .count = COUNT_OF(array)}, text)

static bool is_like(const char *word, const char *argument)
{
	return strcmp(word, argument) == 0 || fnmatch(word, argument, 0) == 0;
}

static bool is_option(const char *text)
{
	return (text[0] == '-' || text[0] == '+') && text[1];
}

static bool is_cluster(const char *text)
{
	return text[0] == '-' && text[1] && !text[1 + strspn(text + 1, TEXT_LETTERS)];
}

/* A value may be attached to the last of an argument's letters: -ni.bak. */
static bool has_letter(const char *argument, char letter)
{
	return argument[0] == '-' &&
	       memchr(argument + 1, letter, strspn(argument + 1, TEXT_LETTERS TEXT_DIGITS));
}

/* An option or a NAME=VALUE counts wherever it stands. */
static bool floats(const char *word)
{
	return is_option(word) || strchr(word, '=');
}

static bool has_floating(const char *word, const text_list *arguments)
{
	size_t letters = 0;

	LIST_EACH(argument, *arguments) {
		const char *rest = text_after(*argument, word);

		if (is_like(word, *argument) || (rest && (*rest == '=' || rest[-1] == '=')))
			return true;
	}
	/* -rf is also -fr, and -r -f. */
	for (const char *letter = word + 1; is_cluster(word) && *letter; letter++) {
		bool found = false;

		LIST_EACH(argument, *arguments)
			found |= has_letter(*argument, *letter);
		letters += found;
	}
	return letters > 0 && letters == strlen(word) - 1;
}

/*
 * Whether WORDS are the first operands. Which arguments are the values of options is not known in
 * general, so every reading is followed at once.
 */
static bool has_operands(struct arena *arena, const char *program, const text_list *words,
			 const text_list *arguments)
{
	/* Item N: some reading has seen N of the words so far. */
	bool *reached = arena_alloc(arena, words->count + 1);
	bool is_git = text_equal(program, "git");
	const char *option = NULL;

	reached[0] = true;
	LIST_EACH(argument, *arguments) {
		bool must_be_value = is_git && IS_AMONG(option, git_options);
		bool may_be_value = option && !strchr(option, '=') && !text_equal(option, "--");

		option = is_option(*argument) && !must_be_value ? *argument : NULL;
		for (size_t seen = words->count; !option && seen-- > 0;) {
			bool is_leading = is_git && seen == 0;

			if (is_leading && must_be_value)
				continue;
			reached[seen + 1] |=
				reached[seen] && is_like(words->items[seen], *argument);
			reached[seen] &= may_be_value && !is_leading;
		}
	}
	return reached[words->count];
}

static bool refuses(struct arena *arena, const struct command_rule *rule,
		    const text_list *arguments)
{
	text_list operands = {0};

	LIST_EACH(word, rule->words) {
		if (!floats(*word))
			LIST_ADD(arena, operands, *word);
		else if (!has_floating(*word, arguments))
			return false;
	}
	return has_operands(arena, rule->program, &operands, arguments);
}

bool judge_allows(const struct command_rule *rule, const char *program, const text_list *arguments)
{
	size_t same = 0;

	if (rule->action != COMMAND_ALLOW || !text_equal(rule->program, program))
		return false;
	while (same < rule->words.count && same < arguments->count &&
	       is_like(rule->words.items[same], arguments->items[same]))
		same++;
	return same == rule->words.count;
}

static bool is_excepted(const command_rule_list *rules, const char *program,
			const text_list *arguments)
{
	LIST_EACH(rule, *rules)
		if (judge_allows(rule, program, arguments))
			return true;
	return false;
}

static bool is_program(const struct command_rule *rule, const struct exec_attempt *attempt)
{
	LIST_EACH(file, rule->files)
		if (file->device == attempt->file.device && file->inode == attempt->file.inode)
			return true;
	return IS_AMONG(rule->program, attempt->names);
}

/* For the name git-push and a rule on git with arguments: "push". Otherwise NULL. */
static const char *subcommand_in_name(const struct command_rule *rule,
				      const struct exec_attempt *attempt)
{
	for (size_t i = 0; rule->words.count > 0 && i < COUNT_OF(attempt->names); i++) {
		const char *rest = text_after(attempt->names[i], rule->program);

		if (rest && *rest == '-' && is_like(rule->words.items[0], rest + 1))
			return rest + 1;
	}
	return NULL;
}

static bool is_multiplexer(const struct exec_attempt *attempt)
{
	for (size_t i = 0; i < COUNT_OF(multiplexers); i++)
		if (text_after(attempt->names[1], multiplexers[i]))
			return true;
	return false;
}

bool judge_is_concerned(const command_rule_list *rules, const struct exec_attempt *attempt)
{
	LIST_EACH(rule, *rules)
		if (is_program(rule, attempt) || subcommand_in_name(rule, attempt))
			return true;
	return is_multiplexer(attempt);
}

/* Whether it runs RULE's program, and with which ARGUMENTS. */
static bool runs_program(struct arena *arena, const struct command_rule *rule,
			 const struct exec_attempt *attempt, text_list *arguments)
{
	const char *subcommand = subcommand_in_name(rule, attempt);
	const text_list *given = &attempt->arguments;

	if (subcommand) {
		LIST_ADD(arena, *arguments, subcommand);
		LIST_EACH(argument, *given)
			LIST_ADD(arena, *arguments, *argument);
		return true;
	}
	*arguments = *given;
	if (is_program(rule, attempt))
		return true;
	if (!is_multiplexer(attempt) || given->count == 0)
		return false;
	*arguments = (text_list){.items = given->items + 1, .count = given->count - 1};

	const char *applet = text_after(given->items[0], "--coreutils-prog=");

	return text_equal(basename(applet ? applet : given->items[0]), rule->program);
}

const struct command_rule *judge_exec(struct arena *arena, const command_rule_list *rules,
				      const struct exec_attempt *attempt)
{
	LIST_EACH(rule, *rules) {
		text_list arguments = {0};

		if (rule->action != COMMAND_ALLOW &&
		    runs_program(arena, rule, attempt, &arguments) &&
		    refuses(arena, rule, &arguments) &&
		    !is_excepted(rules, rule->program, &arguments))
			return rule;
	}
	return NULL;
}
