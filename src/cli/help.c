/* --help, from the tables of commands and options. */
#include <stdio.h>

#include "cli/command.h"

static void print_entry(char letter, const char *name, const char *placeholder, bool is_optional,
			const char *help)
{
	enum {
		HELP_COLUMN = 29
	};
	int width = letter ? printf("  -%c, --%s", letter, name) : printf("  --%s", name);

	if (placeholder)
		width += printf(is_optional ? "[=%s]" : " %s", placeholder);
	if (width > HELP_COLUMN)
		width = printf("\n") - 1;
	printf("%*s %s\n", HELP_COLUMN - width, "", help);
}

const char help_first_steps[] =
	"Usage: fortify COMMAND [OPTIONS]\n\n"
	"Runs a program in a sandbox that shares only what you name.\n\n"
	"To start:\n"
	"  fortify exec                       a shell without your files or a network\n"
	"  fortify exec --rw . -- make        a command that can write to this directory\n"
	"  fortify exec -p claude --stage .   a coding agent, whose edits you review\n"
	"  fortify launcher add evince        an application, from now on in a sandbox\n"
	"  fortify exec --monitor -- PROGRAM  say what is refused, and how to allow it\n"
	"  fortify learn -o FILE -- PROGRAM   run one that you trust, and write its profile\n"
	"  fortify doctor                     check what this host supports\n\n";

void help_overview(void)
{
	printf("%sCommands:\n", help_first_steps);
	EACH_COMMAND(command)
		printf("  %-11s %s\n", command->name, command->summary);
	puts("\nfortify COMMAND --help lists a command's options; fortify --version prints the version.");
}

static void print_usage(const struct command *command)
{
	printf("Usage: fortify %s %s\n\n%s\n", command->name, command->usage, command->summary);
}

void help_exec_briefly(void)
{
	print_usage(&command_exec);
	puts("With no options, it has the system's files, none of yours, and no network.\n\n"
	     "  --ro PATH, --rw PATH  share a path, read-only or writable\n"
	     "  --hide PATTERN        hide what matches in a share\n"
	     "  --stage DIR           share DIR, but keep writes aside for you to review\n"
	     "  --allow-host HOST     reach this host, at ports 80 and 443\n"
	     "  --net                 share all of the host's network\n"
	     "  --env NAME[=VALUE]    pass one of your variables, or set one\n"
	     "  --secret NAME=HOST    use your variable NAME at HOST, without seeing it\n"
	     "  --image REF           run as root in a throwaway copy of a container image\n"
	     "  --timeout DURATION    end the sandbox after this long\n"
	     "  -p, --profile NAME    load a set of options; see fortify profile list\n"
	     "  --monitor             say what is refused, and which option would allow it\n\n"
	     "Examples:\n"
	     "  fortify exec --rw . --allow-host example.org -- make\n"
	     "  fortify exec -p dev -p npm -- npm install\n"
	     "  fortify exec -p desktop -- foot\n\n"
	     "fortify exec --help=all lists every option.");
}

void help_command(const struct command *command, const struct flag *flags)
{
	const char *heading = NULL;

	print_usage(command);
	for (size_t i = 0; i < OPTION_COUNT; i++) {
		const struct option *option = &option_table[i];

		heading = option->heading ? option->heading : heading;
		if (!command_offers(command, (enum option_id)i))
			continue;
		if (heading)
			printf("\n%s:\n", heading);
		heading = NULL;
		print_entry(option->letter, option->name, option->placeholder, option->bare,
			    option->help);
	}
	puts("\nGeneral:");
	for (; flags->name; flags++)
		print_entry(flags->letter, flags->name,
			    flags->optional ? flags->optional : flags->placeholder, flags->optional,
			    flags->help);
	if (command->takes_policy && !command->offers)
		puts("\n--no-NAME turns a switch off again. If two options cover a path, the one with the\n"
		     "longer path wins. If both name the same path, the stricter one wins.");
}
