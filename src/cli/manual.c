/* fortify manual, with which the build fills the tables of commands and options into a man page. */
#include <stdio.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/text.h"
#include "cli/command.h"
#include "policy/profile.h"

static const char *roff(struct arena *arena, const char *text)
{
	return text_escape(arena, text, "-", "\\");
}

static void print_option(struct arena *arena, const char *name, char letter,
			 const char *placeholder, bool is_optional, const char *help)
{
	printf(".TP\n%s\\fB\\-\\-%s\\fR",
	       letter ? arena_format(arena, "\\fB\\-%c\\fR, ", letter) : "", roff(arena, name));
	if (placeholder)
		printf(is_optional ? "[=\\fI%s\\fR]" : " \\fI%s\\fR", placeholder);
	printf("\n\\&%s\n", roff(arena, help));
}

static void print_commands(struct arena *arena)
{
	EACH_COMMAND(command)
		printf(".TP\n\\fBfortify %s\\fR %s\n%s\n", command->name,
		       roff(arena, command->usage), command->summary);
}

static void print_options(struct arena *arena)
{
	for (const struct option *option = option_table; option < option_table + OPTION_COUNT;
	     option++) {
		if (option->heading)
			printf(".SS %s\n", option->heading);
		print_option(arena, option->name, option->letter, option->placeholder, option->bare,
			     option->help);
	}
	puts(".SS For every command");
	for (const struct flag *flag = command_flags(arena, NULL); flag->name; flag++)
		print_option(arena, flag->name, flag->letter,
			     flag->optional ? flag->optional : flag->placeholder, flag->optional,
			     flag->help);
}

static void print_keys(struct arena *arena)
{
	OPTION_EACH_WITH(id, is_flag_only == false) {
		const struct option *option = &option_table[id];

		if (option->heading)
			printf(".SS %s\n", option->heading);
		printf(".TP\n\\fB\"%s\"\\fR: %s\n\\&%s\n", roff(arena, option->name),
		       profile_example(arena, option), roff(arena, option->help));
	}
}

static int run(const struct invocation *invocation, struct error *err)
{
	struct arena *arena = &invocation->policy->arena;
	const char *page = fd_read_all(arena, STDIN_FILENO, 1 << 20, NULL);

	if (!page)
		return error_errno(err, "cannot read the page");

	text_list lines = text_split(arena, page, "\n");

	LIST_EACH(line, lines) {
		if (text_equal(*line, "@COMMANDS@"))
			print_commands(arena);
		else if (text_equal(*line, "@OPTIONS@"))
			print_options(arena);
		else if (text_equal(*line, "@KEYS@"))
			print_keys(arena);
		else
			puts(*line);
	}
	return 0;
}

const struct command command_manual = {
	.name = "manual",
	.usage = "<PAGE",
	.summary = "Fill in a man page.",
	.is_internal = true,
	.run = run,
};
