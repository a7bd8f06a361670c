#include "feature/ssh/config.h"

#include <ctype.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"

#define BLANKS " \t\r"

static text_list split(struct arena *arena, char *line)
{
	text_list words = {0};

	line += strspn(line, BLANKS);

	char *keyword = strsep(&line, BLANKS "=");

	for (char *letter = keyword; *letter; letter++)
		*letter = (char)tolower((unsigned char)*letter);
	LIST_ADD(arena, words, keyword);
	while (line && *(line += strspn(line, BLANKS "=")) && *line != '#') {
		const char quote[] = {*line, '\0'};
		const bool is_quoted = strchr("\"'", *line);

		line += is_quoted;
		LIST_ADD(arena, words, strsep(&line, is_quoted ? quote : BLANKS));
	}
	return words;
}

ssh_line_list ssh_config_parse(struct arena *arena, const char *text)
{
	char *rest = arena_text(arena, text);
	ssh_line_list lines = {0};

	for (char *line; (line = strsep(&rest, "\n"));) {
		if (line[strspn(line, BLANKS)] == '#')
			continue;

		const text_list words = split(arena, line);

		if (words.count > 1)
			LIST_ADD(arena, lines, words);
	}
	return lines;
}

static void add_matches(struct arena *arena, const char *directory, const char *part,
			text_list *paths)
{
	if (!strpbrk(part, "*?[")) {
		LIST_ADD(arena, *paths, path_join(arena, directory, part));
		return;
	}

	text_list names = fd_list_directory(arena, AT_FDCWD, directory, "");

	text_sort(&names);
	LIST_EACH(name, names)
		if (fnmatch(part, *name, FNM_PERIOD) == 0)
			LIST_ADD(arena, *paths, path_join(arena, directory, *name));
}

text_list ssh_config_matches(struct arena *arena, const char *pattern)
{
	const text_list parts = text_split(arena, path_clean(arena, pattern), "/");
	text_list paths = {0};

	LIST_ADD(arena, paths, "/");
	LIST_EACH(part, parts) {
		text_list deeper = {0};

		LIST_EACH(directory, paths)
			add_matches(arena, *directory, *part, &deeper);
		paths = deeper;
	}
	return paths;
}
