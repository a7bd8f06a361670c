#include "feature/desktop/application/installed.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"
#include "feature/desktop/application/application.h"
#include "feature/desktop/desktop.h"
#include "probe/probe.h"
#include "probe/wrappers.h"

enum {
	LARGEST_ENTRY = 1 << 20
};

static void read_directory(struct arena *arena, const char *directory, text_list *seen,
			   installed_list *entries)
{
	text_list names = fd_list_directory(arena, AT_FDCWD, directory, "");

	text_sort(&names);
	LIST_EACH(name, names) {
		struct installed_entry entry = {.name = *name,
						.path = path_join(arena, directory, *name)};

		if (!text_equal(strrchr(*name, '.'), ".desktop") || text_find(seen, *name))
			continue;

		AUTO_CLOSE int fd = open(entry.path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
		size_t size = 0;
		const char *text = fd < 0 ? NULL : fd_read_all(arena, fd, LARGEST_ENTRY, &size);

		entry.error = !text ? errno : strlen(text) < size ? EILSEQ : 0;
		if (entry.error == ENOENT || (text && strstr(text, WRAPPER_MARK)))
			continue;
		entry.keys = key_file_parse(arena, text ? text : "");
		LIST_ADD(arena, *seen, *name);
		/* That is how an entry of a later directory is deleted. */
		if (!text_equal(key_file_get(&entry.keys, ENTRY_GROUP, "Hidden"), "true"))
			LIST_ADD(arena, *entries, entry);
	}
}

installed_list installed_entries(struct arena *arena, struct facts *facts)
{
	const text_list directories = probe_data_directories(facts);
	installed_list entries = {0};
	text_list seen = {0};

	read_directory(arena, probe_data_path(facts, "applications").path, &seen, &entries);
	LIST_EACH(directory, directories)
		read_directory(arena, path_join(arena, *directory, "applications"), &seen,
			       &entries);
	return entries;
}

int installed_check(const struct installed_entry *entry, struct error *err)
{
	static const char *const needed[] = {"Name", "Exec"};

	if (entry->error == EILSEQ)
		return error_set(err, EILSEQ, "%s is not UTF-8 text", entry->path);
	if (entry->error == EFBIG)
		return error_set(err, EFBIG, "%s is larger than 1 MiB", entry->path);
	if (entry->error)
		return error_set(err, entry->error, "cannot read %s: %s", entry->path,
				 strerror(entry->error));
	for (size_t i = 0; i < COUNT_OF(needed); i++) {
		const char *value = key_file_get(&entry->keys, ENTRY_GROUP, needed[i]);

		if (!value || !*value)
			return error_set(err, EINVAL, "%s has no %s under [" ENTRY_GROUP "]",
					 entry->path, needed[i]);
	}
	return 0;
}

/* Moves *TEXT past a word, and stores that at WORD without its quotes. Returns its end there. */
static char *take_word(const char **text, char *word)
{
	const char *next = *text;

	for (char quote = 0; *next && (quote || !strchr(" \t\n", *next)); next++) {
		if (*next == '\\' && next[1] &&
		    (!quote || (quote == '"' && strchr("\"`$\\", next[1]))))
			*word++ = *++next;
		else if (*next == quote)
			quote = 0;
		else if (!quote && strchr("\"'", *next))
			quote = *next;
		else
			*word++ = *next;
	}
	*text = next;
	return word;
}

static text_list split_exec(struct arena *arena, const key_file *entry, const char *group,
			    text_list *variables)
{
	const char *value = key_file_get(entry, group, "Exec");
	const char *text = key_file_unescape(arena, value ? value : "");
	char *word = arena_alloc(arena, strlen(text) + 1);
	text_list words = {0};

	while (*(text += strspn(text, " \t\n"))) {
		char *end = take_word(&text, word);

		if (words.count == 0 && strchr(word, '='))
			LIST_ADD(arena, *variables, word);
		else if (words.count > 0 || !text_equal(path_name(word), "env"))
			LIST_ADD(arena, words, word);
		word = end + 1;
	}
	return words;
}

text_list installed_exec_words(struct arena *arena, const key_file *entry, const char *group)
{
	return split_exec(arena, entry, group, &(text_list){0});
}

text_list installed_variables(struct arena *arena, const struct installed_entry *entry)
{
	text_list variables = {0};

	split_exec(arena, &entry->keys, ENTRY_GROUP, &variables);
	return variables;
}

text_list installed_command(struct arena *arena, const struct installed_entry *entry)
{
	text_list words = installed_exec_words(arena, &entry->keys, ENTRY_GROUP);
	size_t count = 0;

	for (size_t i = 0; i < words.count && words.items[i][0] != '%'; i++)
		if (i == 0 || words.items[i][0] != '-')
			count = i + 1;
	words.count = count;
	return words;
}

const char *installed_stem(struct arena *arena, const char *name)
{
	const char *suffix = strrchr(name, '.');

	return text_equal(suffix, ".desktop") ? arena_copy(arena, name, (size_t)(suffix - name))
					      : name;
}

bool installed_is_in_menu(const struct installed_entry *entry)
{
	return !text_equal(key_file_get(&entry->keys, ENTRY_GROUP, "NoDisplay"), "true");
}

/* One that the menu shows comes first, and then the one with the fewest options. */
static size_t rank(struct arena *arena, const struct installed_entry *entry)
{
	const text_list words = installed_exec_words(arena, &entry->keys, ENTRY_GROUP);
	size_t options = installed_is_in_menu(entry) ? 0 : LARGEST_ENTRY;

	LIST_EACH(word, words)
		options += **word == '-';
	return options;
}

const struct installed_entry *installed_find_for(struct facts *facts,
						 const installed_list *installed,
						 const struct host_path *program)
{
	const struct installed_entry *best = NULL;

	LIST_EACH(entry, *installed) {
		const text_list command = installed_command(&facts->arena, entry);

		if (command.count == 1 &&
		    text_equal(application_find_program(facts, command.items[0]).path,
			       program->path) &&
		    (!best || rank(&facts->arena, entry) < rank(&facts->arena, best)))
			best = entry;
	}
	return best;
}
