/* M3U, PLS, cue sheets and XSPF. A stranger may have written any of them. */
#include <expat.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "feature/documents/documents.h"

struct xspf_reader {
	struct arena *arena;
	text_list pieces; /* Of the text since the last tag. */
	text_list entries;
};

/* A URI of another kind stays as it is, and so names no file. */
static const char *as_path(struct arena *arena, const char *entry, bool is_uri)
{
	const char *rest = text_after(entry, "file://");

	return rest || is_uri ? text_percent_decode(arena, rest ? rest : entry) : entry;
}

static void start_element(void *context, const char *name, const char **attributes)
{
	((struct xspf_reader *)context)->pieces.count = 0;
}

static void add_text(void *context, const char *text, int length)
{
	struct xspf_reader *reader = context;

	LIST_ADD(reader->arena, reader->pieces, arena_copy(reader->arena, text, (size_t)length));
}

static void end_element(void *context, const char *name)
{
	struct xspf_reader *reader = context;
	struct arena *arena = reader->arena;
	const char *text = text_join(arena, &reader->pieces, "");

	if (text_equal(name, "location"))
		LIST_ADD(arena, reader->entries,
			 as_path(arena, text_trim(arena, text, strlen(text), " \t\r\n"), true));
	reader->pieces.count = 0;
}

static text_list parse_xspf(struct arena *arena, const char *text)
{
	struct xspf_reader reader = {.arena = arena};
	XML_Parser parser = XML_ParserCreate(NULL);

	if (!parser)
		return reader.entries;
	XML_SetUserData(parser, &reader);
	XML_SetElementHandler(parser, start_element, end_element);
	XML_SetCharacterDataHandler(parser, add_text);
	XML_Parse(parser, text, (int)strlen(text), true);
	XML_ParserFree(parser);
	return reader.entries;
}

/* NULL for a LINE that has none. */
static const char *entry_in(struct arena *arena, const char *extension, const char *line)
{
	if (strcasecmp(extension, "pls") == 0)
		return strncasecmp(line, "File", strlen("File")) == 0 && strchr(line, '=')
			       ? strchr(line, '=') + 1
			       : NULL;
	if (strcasecmp(extension, "cue") != 0)
		return *line == '#' ? NULL : line;

	const char *name = text_after(line, "FILE ");

	if (name && *name == '"')
		return arena_copy(arena, name + 1, strcspn(name + 1, "\""));
	return name ? arena_copy(arena, name, strcspn(name, " ")) : NULL;
}

text_list playlist_parse(struct arena *arena, const char *extension, const char *text)
{
	if (strcasecmp(extension, "xspf") == 0)
		return parse_xspf(arena, text);

	const text_list lines = text_split(arena, text_after_mark(text), "\r\n");
	text_list entries = {0};

	LIST_EACH(line, lines) {
		const char *entry =
			entry_in(arena, extension, text_trim(arena, *line, strlen(*line), " \t"));

		if (entry)
			LIST_ADD(arena, entries, as_path(arena, entry, false));
	}
	return entries;
}
