#include "tool/menu/stamp.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/pattern.h"
#include "base/text.h"
#include "probe/wrappers.h"

#define FORMAT "# Format 2, profile "

const char *stamp_shell_word(struct arena *arena, const char *text)
{
	return arena_format(arena, "\"%s\"", text_escape(arena, text, "\"`$\\", "\\"));
}

const char *stamp_service_word(struct arena *arena, const char *text)
{
	return text_escape(arena, stamp_shell_word(arena, text_printable(arena, text)), "\\", "\\");
}

static const char *name_digest(struct arena *arena, const char *name)
{
	return arena_format(arena, ", name %016" PRIx64, text_digest(name));
}

const char *stamp_text(struct arena *arena, const char *profile, const char *name,
		       const char *first_line, const char *rest)
{
	return arena_format(arena, "%s\n" WRAPPER_MARK FORMAT "%s%s, text %016" PRIx64 "\n%s",
			    first_line, profile, name_digest(arena, name),
			    text_digest(arena_format(arena, "%s\n%s", first_line, rest)), rest);
}

/* Format 1 had only the mark, and texts in which nothing but paths varied. */
static bool is_first_wrapper(struct arena *arena, const char *text, const struct stamped_file *file)
{
	const char *rest = text_after(text, "#!/bin/sh\n" WRAPPER_MARK "exec \"");
	const char *start = arena_format(arena, "\" exec --profile %s ", file->profile);
	const char *end = " --append -- \"$@\"\n";
	const char *options = rest ? strstr(rest, start) : NULL;

	if (!options || memchr(rest, '\n', (size_t)(options - rest)))
		return false;
	options += strlen(start);
	return text_equal(options, arena_format(arena, "--ro-at /dev/null %s%s",
						stamp_shell_word(arena, file->path), end)) ||
	       text_equal(options,
			  arena_format(arena, "--hide %s%s",
				       stamp_shell_word(arena, pattern_escape(arena, file->path)),
				       end));
}

static bool is_first_entry(struct arena *arena, const char *text, const struct stamped_file *file)
{
	const char *rest = text_after(
		text,
		arena_format(arena,
			     "[Desktop Entry]\n" WRAPPER_MARK
			     "Type=Application\nName=%s\nComment=In a fortify sandbox\nExec=\"",
			     file->profile));
	const char *end = rest ? strstr(rest, arena_format(arena, "/%s\" ", file->profile)) : NULL;

	return end && !memchr(rest, '\n', (size_t)(end - rest)) &&
	       text_equal(strchr(end, ' '), " %U\n");
}

static bool read_first_format(struct arena *arena, const char *text, struct stamped_file *file)
{
	const char *name = path_name(file->path);
	const char *rest = text_after(name, "fortify-");

	if (rest && text_equal(strrchr(rest, '.'), ".desktop")) {
		file->profile = arena_copy(arena, rest, strlen(rest) - strlen(".desktop"));
		file->is_edited = !is_first_entry(arena, text, file);
		return true;
	}
	file->profile = name;
	file->is_edited = !is_first_wrapper(arena, text, file);
	return strstr(text, arena_format(arena, " --profile %s ", name));
}

/* Returns whether the file is a launcher's. */
static bool read_stamp(struct arena *arena, const char *text, struct stamped_file *file)
{
	const char *name = path_name(file->path);
	const char *stamp = strstr(text, "\n" FORMAT);

	if (!stamp)
		return read_first_format(arena, text, file);
	stamp += strlen("\n" FORMAT);
	file->profile = arena_copy(arena, stamp, strcspn(stamp, ",\n"));

	const char *rest = strchr(stamp, '\n');
	const char *first_line = arena_copy(arena, text, strcspn(text, "\n"));

	file->is_edited = !rest || !text_equal(text, stamp_text(arena, file->profile, name,
								first_line, rest + 1));
	return text_after(stamp + strlen(file->profile), name_digest(arena, name));
}

void stamp_find(struct arena *arena, const char *directory, stamped_list *files)
{
	text_list names = fd_list_directory(arena, AT_FDCWD, directory, "");

	text_sort(&names);
	LIST_EACH(name, names) {
		AUTO_ARENA struct arena scratch = {0};
		struct stamped_file file = {.path = path_join(arena, directory, *name)};
		const char *text = wrapper_read_marked(&scratch, file.path);

		if (text && read_stamp(arena, text, &file))
			LIST_ADD(arena, *files, file);
	}
}
