#include "feature/git/shell_words.h"

#include <stdbool.h>
#include <string.h>

#define BLANKS " \t"
#define ARROWS "<>"
#define ENDS "\n;&|()`"

static const char *read_word(struct arena *arena, const char **text)
{
	LIST(char) word = {0};
	const char *next = *text;

	for (char quote = 0; *next && (quote || !strchr(BLANKS ARROWS ENDS, *next)); next++) {
		if (*next == quote)
			quote = 0;
		else if (!quote && strchr("'\"", *next))
			quote = *next;
		else if (*next == '\\' && next[1] &&
			 (!quote || (quote == '"' && strchr("$`\"\\", next[1]))))
			LIST_ADD(arena, word, *++next);
		else
			LIST_ADD(arena, word, *next);
	}
	*text = next;
	return word.count ? word.items : "";
}

shell_commands shell_split(struct arena *arena, const char *text)
{
	shell_commands commands = {0};

	while (*(text += strspn(text, BLANKS ENDS))) {
		text_list words = {0};

		while (!strchr(ENDS, *text)) {
			const bool is_redirection = strchr(ARROWS, *text);

			text += strspn(text, BLANKS ARROWS);

			const char *word = read_word(arena, &text);

			if (!is_redirection)
				LIST_ADD(arena, words, word);
			text += strspn(text, BLANKS);
		}
		if (words.count > 0)
			LIST_ADD(arena, commands, words);
	}
	return commands;
}
