/* fortify completions, from the tables of commands and options. */
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "bwrap/options.h"
#include "cli/command.h"
#include "policy/value.h"

/* What follows a word. */
enum argument {
	ARGUMENT_NONE,
	ARGUMENT_TEXT,
	ARGUMENT_FILE,
	ARGUMENT_CHOICE,
	ARGUMENT_PROFILE,
};

struct word {
	const char *name;
	char letter;
	const char *help;
	enum argument argument;
	int argument_count;
	const char *choices; /* Separated by spaces. */
};

typedef LIST(struct word) word_list;

#define LIST_PROFILES "fortify profile list | cut -d\" \" -f1"
#define LIST_SANDBOXES                                                                             \
	"fortify ps | tail -n +2 | tr -s \" \" | cut -d\" \" -f1,2 | tr \" \" \"\\n\" | grep -vx -e -"

static struct word word_of(struct arena *arena, const char *name, char letter,
			   const char *placeholder, const char *help, text_list choices)
{
	text_list values = text_split(arena, placeholder, " ");
	const text_list files = text_split(arena, "PATH PATTERN DIR FILE SRC TARGET", " ");
	struct word word = {.name = name,
			    .letter = letter,
			    .help = help,
			    .argument = values.count ? ARGUMENT_TEXT : ARGUMENT_NONE,
			    .argument_count = (int)values.count};

	if (placeholder && strchr(placeholder, '|'))
		choices = text_split(arena, placeholder, "|");
	word.choices = text_join(arena, &choices, " ");
	if (choices.count)
		word.argument = ARGUMENT_CHOICE;
	else if (values.count && text_find(&files, values.items[0]))
		word.argument = ARGUMENT_FILE;
	else if (text_equal(name, option_table[OPTION_PROFILE].name))
		word.argument = ARGUMENT_PROFILE;
	return word;
}

static word_list options_of(struct arena *arena, const struct command *command)
{
	word_list words = {0};

	for (enum option_id id = 0; id < OPTION_COUNT; id++) {
		const struct option *option = &option_table[id];

		if (command_offers(command, id))
			LIST_ADD(arena, words,
				 word_of(arena, option->name, option->letter,
					 option->bare ? NULL : option->placeholder, option->help,
					 value_choices(arena, option)));
	}
	for (const struct bwrap_option *option = bwrap_table;
	     command == &command_bwrap && option < bwrap_table + BWRAP_COUNT; option++)
		LIST_ADD(arena, words,
			 word_of(arena, option->name, 0, option->placeholder, option->help,
				 (text_list){0}));
	for (const struct flag *flag = command_flags(arena, command);
	     command != &command_bwrap && flag->name; flag++)
		LIST_ADD(arena, words,
			 word_of(arena, flag->name, flag->letter, flag->placeholder, flag->help,
				 (text_list){0}));
	return words;
}

static const char *verbs_of(struct arena *arena, const struct command *command)
{
	text_list names = {0};

	for (const struct verb *verb = command->verbs; verb && verb->name; verb++)
		LIST_ADD(arena, names, verb->name);
	return text_join(arena, &names, " ");
}

static void print_bash_command(struct arena *arena, const struct command *command)
{
	word_list words = options_of(arena, command);

	printf("\t%s)\n\t\toptions='", command->name);
	LIST_EACH(word, words)
		printf(" --%s", word->name);
	printf("'\n\t\t%s\n\t\tcase $3 in\n",
	       command->takes_sandbox ? "((COMP_CWORD > 2)) || words=$(" LIST_SANDBOXES ")"
	       : command->verbs	      ? arena_format(arena, "((COMP_CWORD > 2)) || words='%s'",
						     verbs_of(arena, command))
				      : "");
	LIST_EACH(word, words) {
		if (word->argument == ARGUMENT_NONE)
			continue;
		printf("\t\t--%s%s) %s ;;\n", word->name,
		       word->letter ? arena_format(arena, " | -%c", word->letter) : "",
		       word->argument == ARGUMENT_PROFILE ? "words=$(" LIST_PROFILES ")"
		       : word->argument == ARGUMENT_CHOICE
			       ? arena_format(arena, "words='%s'", word->choices)
			       : "return");
	}
	if (command->takes_operands)
		puts("\t\t--) [[ $2 == */* ]] || mapfile -t COMPREPLY < <(compgen -c -- \"$2\"); return ;;");
	puts("\t\tesac ;;");
}

static int print_bash(const struct invocation *invocation, const char *operand, struct error *err)
{
	puts("_fortify() {\n\tlocal options= words=\n\tCOMPREPLY=()\n\tcase ${COMP_WORDS[1]} in");
	EACH_COMMAND(command)
		print_bash_command(&invocation->policy->arena, command);
	printf("\tesac\n\t((COMP_CWORD > 1)) || options='--help --version' words='");
	EACH_COMMAND(command)
		printf(" %s", command->name);
	puts("'\n\t[[ $2 != -* ]] || words=$options\n"
	     "\tmapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$2\")\n}\n"
	     "complete -o default -F _fortify fortify");
	return 0;
}

static void print_zsh_option(struct arena *arena, const struct word *word, const char *spelling)
{
	const char *action = word->argument == ARGUMENT_FILE	  ? "_files"
			     : word->argument == ARGUMENT_PROFILE ? "_fortify_profiles"
			     : word->argument == ARGUMENT_CHOICE
				     ? arena_format(arena, "(%s)", word->choices)
				     : " ";
	const char *specification = arena_format(arena, "*%s[%s]", spelling,
						 text_escape(arena, word->help, "[]\\", "\\"));

	for (int i = 0; i < word->argument_count; i++)
		specification = arena_format(arena, "%s:value:%s", specification, action);
	printf(" \\\n\t\t%s", text_quote(arena, specification));
}

static int print_zsh(const struct invocation *invocation, const char *operand, struct error *err)
{
	struct arena *arena = &invocation->policy->arena;

	puts("#compdef fortify\n"
	     "_fortify_profiles() { compadd -- $(" LIST_PROFILES ") }\n"
	     "_fortify_sandboxes() { compadd -- $(" LIST_SANDBOXES ") }\n"
	     "if ((CURRENT == 2)); then\n\tlocal -a names=(");
	EACH_COMMAND(command)
		printf("\t\t%s\n", text_quote(arena, arena_format(arena, "%s:%s", command->name,
								  command->summary)));
	puts("\t)\n\t_describe command names\n\treturn\nfi\nshift words\n((CURRENT--))\ncase $words[1] in");
	EACH_COMMAND(command) {
		word_list words = options_of(arena, command);

		printf("%s)\n\t_arguments -S", command->name);
		LIST_EACH(word, words) {
			print_zsh_option(arena, word, arena_format(arena, "--%s", word->name));
			if (word->letter)
				print_zsh_option(arena, word,
						 arena_format(arena, "-%c", word->letter));
		}
		if (command->takes_sandbox)
			printf(" '1:sandbox:_fortify_sandboxes'");
		if (command->verbs)
			printf(" '1:action:(%s)' '2:name:_fortify_profiles'",
			       verbs_of(arena, command));
		puts(command->takes_operands ? " '*::command:_normal' ;;" : " ;;");
	}
	puts("esac");
	return 0;
}

static const char *quote_for_fish(struct arena *arena, const char *text)
{
	return arena_format(arena, "'%s'", text_escape(arena, text, "'\\", "\\"));
}

static int print_fish(const struct invocation *invocation, const char *operand, struct error *err)
{
	struct arena *arena = &invocation->policy->arena;

	EACH_COMMAND(command) {
		const char *start = arena_format(
			arena, "complete -c fortify -n '__fish_seen_subcommand_from %s'",
			command->name);
		word_list words = options_of(arena, command);

		printf("complete -c fortify -n __fish_use_subcommand -f -a %s -d %s\n",
		       command->name, quote_for_fish(arena, command->summary));
		if (command->takes_sandbox || command->verbs)
			printf("%s -f -a %s\n", start,
			       quote_for_fish(arena, command->verbs ? verbs_of(arena, command)
								    : "(" LIST_SANDBOXES ")"));
		LIST_EACH(word, words)
			printf("%s -l %s%s%s -d %s\n", start, word->name,
			       word->letter ? arena_format(arena, " -s %c", word->letter) : "",
			       word->argument == ARGUMENT_NONE ? ""
			       : word->argument == ARGUMENT_FILE
				       ? " -r -F"
				       : arena_format(
						 arena, " -x -a %s",
						 quote_for_fish(arena,
								word->argument == ARGUMENT_PROFILE
									? "(" LIST_PROFILES ")"
									: word->choices)),
			       quote_for_fish(arena, word->help));
	}
	return 0;
}

const struct command command_completions = {
	.name = "completions",
	.usage = "bash | zsh | fish",
	.summary = "Print a shell's completions for fortify.",
	.verbs = (const struct verb[]){{.name = "bash", .run = print_bash},
				       {.name = "zsh", .run = print_zsh},
				       {.name = "fish", .run = print_fish},
				       {0}},
};
