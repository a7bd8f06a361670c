/* The files that the commands in git's configuration run. */
#include <errno.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>

#include "base/path.h"
#include "base/text.h"
#include "feature/git/shell_words.h"
#include "feature/git/survey.h"
#include "run/parser.h"

#define IS_AMONG(text, patterns) is_among(text, patterns, COUNT_OF(patterns))

/* Git runs these in the course of other work. */
static const char *const helpers[] = {
	"core.alternateRefsCommand",
	"core.askPass",
	"core.editor",
	"core.fsmonitor",
	"core.gitProxy",
	"core.pager",
	"core.sshCommand",
	"credential*.helper",
	"diff.external",
	"diff.*.command",
	"diff.*.textconv",
	"filter.*.clean",
	"filter.*.process",
	"filter.*.smudge",
	"gc.recentObjectsHook",
	"gpg*.program",
	"gpg.ssh.defaultKeyCommand",
	"hook.*.command",
	"interactive.diffFilter",
	"lfs.customtransfer.*.path",
	"lfs.extension.*.clean",
	"lfs.extension.*.smudge",
	"merge.*.driver",
	"pager.*",
	"remote.*.receivePack",
	"remote.*.uploadPack",
	"sequence.editor",
	"submodule.*.update",
	"trailer.*.cmd",
	"trailer.*.command",
	"uploadpack.packObjectsHook",
};

/* The user asks for these by name, and many of them are meant for some other checkout. */
static const char *const tools[] = {
	"alias.*",	"browser.*.cmd",  "browser.*.path",	   "*tool.*.cmd",
	"*tool.*.path", "imap.tunnel",	  "instaweb.httpd",	   "man.*.cmd",
	"man.*.path",	"sendemail.*cmd", "sendemail*.smtpServer", "tar.*.command",
};

static const char *const shells[] = {"sh", "bash", "dash", "ksh", "zsh"};
static const char *const interpreters[] = {".",	   "source", "python*", "perl",
					   "ruby", "node",   "php",	"lua*"};
static const char *const preambles[] = {"*=*", "-*",   "{",	  "!",	 "if",	  "then", "else",
					"do",  "exec", "command", "env", "*/env", "nice", "time"};

static bool is_among(const char *text, const char *const *patterns, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (fnmatch(patterns[i], text, FNM_CASEFOLD) == 0)
			return true;
	return false;
}

bool survey_is_command(const struct gitconfig_entry *entry)
{
	return IS_AMONG(entry->key, helpers) || IS_AMONG(entry->key, tools);
}

struct command_place {
	struct survey *survey;
	const char *directory;
	bool reserves; /* A file that is absent gets a placeholder. */
};

/* Returns whether WORD names a file. */
static bool protect_file(const struct command_place *place, const char *word, bool reserves)
{
	struct survey *survey = place->survey;
	struct survey lenient =
		*survey; /* A shell takes "~USER" as it stands if there is no USER. */
	const char *path = survey_expand(&lenient, place->directory, word);

	if (lenient.error != survey->error)
		return false;

	const struct host_path found = survey_look_up(survey, path);

	if (S_ISREG(found.mode) || (found.error == ENOENT && reserves && !strpbrk(word, "$%*")))
		survey_protect(survey, path, NULL);
	return S_ISREG(found.mode);
}

/* Adds to SCRIPTS what a shell is given with -c. */
static void protect_program(const struct command_place *place, const char *const *words,
			    text_list *scripts)
{
	while (*words && IS_AMONG(*words, preambles))
		words++;
	if (!*words)
		return;

	const char *name = basename(*words);

	if (name != *words)
		protect_file(place, *words, place->reserves);
	if (!IS_AMONG(name, shells) && !IS_AMONG(name, interpreters))
		return;
	for (words++; *words; words++) {
		const bool is_inline = fnmatch("-*c", *words, 0) == 0 && (*words)[1] != '-';

		if (is_inline && IS_AMONG(name, shells) && words[1])
			LIST_ADD(place->survey->arena, *scripts, words[1]);
		if (is_inline || (!IS_AMONG(name, shells) && fnmatch("-*[em]", *words, 0) == 0))
			return;
		if (**words != '-' &&
		    protect_file(place, *words, place->reserves && strchr(*words, '/')))
			return;
	}
}

/* The only expansions whose result is known here. */
static const char *substitute(struct arena *arena, const char *text)
{
	static const char *const known[][2] = {{"$(git rev-parse --show-toplevel)", "."},
					       {"`git rev-parse --show-toplevel`", "."},
					       {"$PWD/", "./"},
					       {"$HOME/", "~/"},
					       {"${HOME}", "~"}};
	LIST(char) result = {0};

	while (*text) {
		const char *piece = (char[]){*text, '\0'};
		const char *rest = text + 1;

		for (size_t i = 0; i < COUNT_OF(known); i++) {
			if (text_after(text, known[i][0])) {
				piece = known[i][1];
				rest = text_after(text, known[i][0]);
			}
		}
		for (; *piece; piece++)
			LIST_ADD(arena, result, *piece);
		text = rest;
	}
	return result.count ? result.items : "";
}

static int split(struct arena *arena, const void *script, void *commands, struct error *err)
{
	*(shell_commands *)commands = shell_split(arena, script);
	return 0;
}

static void code_commands(struct codec *codec, void *value)
{
	shell_commands *commands = value;

	CODE_LENGTH(codec, *commands);
	LIST_EACH(words, *commands)
		parser_code_texts(codec, words);
}

/* FILE is NULL for a variable of the caller's. */
static shell_commands commands_in(struct survey *survey, const char *file, const char *script)
{
	static const struct parser parser = {.parse = split, .layout = code_commands};
	shell_commands commands = {0};
	struct error err;

	if (!file)
		return shell_split(survey->arena, script);
	if (parser_run(survey->arena, &parser, file, script, &commands, &err) == 0)
		return commands;
	survey->error = err.code;
	survey->unreadable = file;
	return (shell_commands){0};
}

void survey_protect_command(struct survey *survey, const char *directory,
			    const struct gitconfig_entry *entry)
{
	const struct command_place place = {
		.survey = survey, .directory = directory, .reserves = !IS_AMONG(entry->key, tools)};
	const char *optional = text_after(entry->value, ":(optional)");
	const char *value = optional ? optional : entry->value + (entry->value[0] == '!');
	text_list scripts = {0};

	/* Some settings are a path, blanks and all. */
	if (strchr(value, '/') && protect_file(&place, value, false))
		return;
	/* Git skips an optional program that is absent, and would try to run a placeholder. */
	if (optional && strchr(value, '/') &&
	    survey_ban_absent(survey, survey_expand(survey, directory, value)))
		return;
	LIST_ADD(survey->arena, scripts, substitute(survey->arena, value));
	for (size_t i = 0; i < scripts.count; i++) {
		const shell_commands commands = commands_in(survey, entry->file, scripts.items[i]);

		LIST_EACH(words, commands)
			protect_program(&place, words->items, &scripts);
	}
}
