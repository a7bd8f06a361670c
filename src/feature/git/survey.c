#include "feature/git/survey.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"
#include "probe/resolve.h"

enum {
	LARGEST_FILE = 16 << 20,
};

const char *survey_join(struct survey *survey, const char *directory, const char *path)
{
	return path[0] == '/' ? path : path_join(survey->arena, directory, path);
}

struct host_path survey_look_up(struct survey *survey, const char *path)
{
	struct host_path found = resolve_path(survey->arena, path);

	probe_doubt(survey->facts, path, found.error);
	return found;
}

mode_t survey_type(struct survey *survey, const char *path)
{
	struct stat status;

	if (lstat(path, &status) == 0)
		return status.st_mode & S_IFMT;
	probe_doubt(survey->facts, path, errno);
	return 0;
}

char *survey_read(struct survey *survey, const char *path)
{
	const bool is_file = S_ISREG(survey_look_up(survey, path).mode);
	AUTO_CLOSE int fd = is_file ? open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC) : -1;
	char *text = fd < 0 ? NULL : fd_read_all(survey->arena, fd, LARGEST_FILE, NULL);

	if (is_file && !text)
		probe_doubt(survey->facts, path, errno);
	if (fd >= 0 && !text) {
		survey->error = errno;
		survey->unreadable = path;
	}
	return text ? text : arena_text(survey->arena, "");
}

gitconfig_list survey_settings(struct survey *survey, const char *path)
{
	LIST_EACH(known, survey->parsed)
		if (text_equal(known->path, path))
			return known->entries;

	const char *text = survey_read(survey, path);
	const char *real = *text && survey->knows_shares ? survey_look_up(survey, path).path : NULL;
	struct settings_text file = {.path = path};
	struct error err;

	if (gitconfig_parse(survey->arena, real, text, &file.entries, &err) < 0) {
		survey->error = err.code;
		survey->unreadable = path;
	}
	LIST_ADD(survey->arena, survey->parsed, file);
	return file.entries;
}

struct host_path survey_protect(struct survey *survey, const char *path, const char *placeholder)
{
	struct host_path found = survey_look_up(survey, path);
	struct cover cover = survey->cover;

	cover.placeholder = placeholder;
	probe_cover(survey->facts, cover, &found);
	return found;
}

bool survey_ban_absent(struct survey *survey, const char *path)
{
	const struct host_path found = survey_look_up(survey, path);
	struct cover ban = survey->cover;

	ban.is_ban = true;
	if (found.error == ENOENT)
		probe_cover(survey->facts, ban, &found);
	return found.error == ENOENT;
}
