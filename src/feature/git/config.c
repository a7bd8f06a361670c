#include "feature/git/config.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "run/parser.h"

#define BLANKS " \t\r"

static char *read_name(struct arena *arena, const char **text)
{
	const size_t size = strspn(*text, TEXT_LETTERS TEXT_DIGITS "-.");

	*text += size;
	return arena_copy(arena, *text - size, size);
}

/* What follows the "[", as "section" or "section.subsection". */
static const char *read_section(struct arena *arena, const char **text)
{
	char *section = read_name(arena, text);
	const char *next = *text + strspn(*text, BLANKS);
	LIST(char) subsection = {0};

	/* In the old form, [section.subsection], git lowers the subsection's case. */
	for (char *letter = strchrnul(section, '.'); *letter; letter++)
		*letter = (char)tolower(*letter);
	if (*next == '"') {
		LIST_ADD(arena, subsection, '.');
		for (next++; *next && !strchr("\"\n", *next); next++) {
			next += *next == '\\' && next[1];
			LIST_ADD(arena, subsection, *next);
		}
	}
	next += strcspn(next, "]\n");
	*text = next + (*next == ']');
	return subsection.count ? arena_format(arena, "%s%s", section, subsection.items) : section;
}

static char unescape(char letter)
{
	static const char pairs[] = "n\nt\tb\b";
	const char *found = strchr("ntb", letter) ? strchr(pairs, letter) : NULL;

	return (char)(found ? found[1] : letter);
}

/* Older gits make a space of each tab between words. */
static const char *read_value(struct arena *arena, const char **text, bool keeps_tabs)
{
	LIST(char) value = {0};
	const char *next = *text;
	size_t blanks = 0;

	for (bool quoted = false; *next && *next != '\n'; next++) {
		if (!quoted && strchr("#;", *next))
			break;
		if (!quoted && strchr(BLANKS, *next)) {
			blanks += value.count > 0;
			continue;
		}
		for (; blanks > 0; blanks--)
			LIST_ADD(arena, value, (char)(keeps_tabs ? *(next - blanks) : ' '));
		if (text_after(next, "\\\n") || text_after(next, "\\\r\n"))
			next = strchr(next, '\n');
		else if (*next == '\\' && next[1])
			LIST_ADD(arena, value, unescape(*++next));
		else if (*next == '"')
			quoted = !quoted;
		else
			LIST_ADD(arena, value, *next);
	}
	*text = next;
	return value.count ? value.items : "";
}

static void add_value(struct arena *arena, gitconfig_list *entries, const char *key,
		      const char **text)
{
	const char *start = *text += strspn(*text, BLANKS);
	const char *end = start;
	const char *older = read_value(arena, &end, false);
	const char *newer = read_value(arena, text, true);

	while (end > start && strchr(BLANKS, end[-1]))
		end--;

	const char *spelling = arena_copy(arena, start, (size_t)(end - start));

	if (!text_equal(older, newer))
		LIST_ADD(arena, *entries,
			 (struct gitconfig_entry){
				 .key = key, .value = older, .is_older_reading = true});
	LIST_ADD(arena, *entries,
		 (struct gitconfig_entry){.key = key, .value = newer, .spelling = spelling});
}

gitconfig_list gitconfig_check(struct arena *arena, const char *text, const char **mistake)
{
	const char *after_mark = text_after(text, "\xef\xbb\xbf");
	gitconfig_list entries = {0};
	const char *section = "";
	const char *header = NULL;
	const char *header_end = NULL;

	for (text = after_mark ? after_mark : text; *(text += strspn(text, BLANKS "\n"));) {
		if (*text == '[') {
			header = text++;
			section = read_section(arena, &text);
			header_end = text;
			continue;
		}

		const char *start = text;
		const size_t first = entries.count;
		const char *name = read_name(arena, &text);
		const char *key = arena_format(arena, "%s.%s", section, name);

		text += strspn(text, BLANKS);
		if (!*mistake && (strchr(name, '.') || !strchr(*name ? "=#;\n" : "#;", *text)))
			*mistake = text;
		if (*text == '=') {
			text++;
			add_value(arena, &entries, key, &text);
		} else if (*name) {
			LIST_ADD(arena, entries,
				 (struct gitconfig_entry){.key = key, .value = "true"});
		}
		text = strchrnul(text, '\n');
		for (size_t i = first; i < entries.count; i++) {
			entries.items[i].start = start;
			entries.items[i].end = text;
			entries.items[i].header = header;
			entries.items[i].header_end = header_end;
		}
	}
	return entries;
}

static int parse(struct arena *arena, const void *text, void *entries, struct error *err)
{
	*(gitconfig_list *)entries = gitconfig_check(arena, text, &(const char *){NULL});
	return 0;
}

static void code_entries(struct codec *codec, void *value)
{
	gitconfig_list *entries = value;

	CODE_LENGTH(codec, *entries);
	LIST_EACH(entry, *entries) {
		parser_code_text(codec, &entry->key);
		parser_code_text(codec, &entry->value);
	}
}

int gitconfig_parse(struct arena *arena, const char *path, const char *text,
		    gitconfig_list *entries, struct error *err)
{
	static const struct parser parser = {.parse = parse, .layout = code_entries};
	gitconfig_list parsed = {0};

	if (*text)
		TRY(parser_run(arena, &parser, path, text, &parsed, err));
	LIST_EACH(entry, parsed)
		entry->file = path;
	*entries = parsed;
	return 0;
}

bool gitconfig_matches(const struct gitconfig_entry *entry, const char *pattern)
{
	return fnmatch(pattern, entry->key, FNM_CASEFOLD) == 0;
}

const char *gitconfig_last(const gitconfig_list *entries, const char *key)
{
	const char *value = NULL;

	LIST_EACH(entry, *entries)
		if (gitconfig_matches(entry, key))
			value = entry->value;
	return value && *value ? value : NULL;
}

bool gitconfig_is_true(const gitconfig_list *entries, const char *key)
{
	static const char *const falsehoods[] = {"false", "no", "off", "0"};
	const char *value = gitconfig_last(entries, key);

	for (size_t i = 0; value && i < COUNT_OF(falsehoods); i++)
		if (strcasecmp(value, falsehoods[i]) == 0)
			return false;
	return value;
}
