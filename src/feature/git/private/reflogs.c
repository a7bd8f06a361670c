/* Giving the host's reflogs the run's steps, in place of the one step that brought them in. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/beneath.h"
#include "base/fd.h"
#include "feature/git/private/private.h"

static struct bytes read_log(struct arena *arena, int top, const char *path)
{
	size_t size = 0;
	const char *text = beneath_read(arena, top, path, LARGEST_GIT_FILE, &size);

	return text ? (struct bytes){.start = text, .size = size} : (struct bytes){.start = ""};
}

/* "" unless the log ends with a whole line. */
static const char *last_line(struct bytes log)
{
	if (log.size == 0 || log.start[log.size - 1] != '\n')
		return "";

	const char *end = memrchr(log.start, '\n', log.size - 1);

	return end ? end + 1 : log.start;
}

/* A line begins with the ref's old ID and its new one. */
static bool end_alike(struct bytes host, struct bytes own)
{
	const char *ours = last_line(host);
	const char *theirs = last_line(own);
	const size_t digits = strcspn(ours, " ");

	return strlen(ours) > 2 * digits && strlen(theirs) > 2 * digits &&
	       memcmp(ours + digits, theirs + digits, digits + 1) == 0;
}

int private_bring_steps(const struct private_run *run, const char *path, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	const struct bytes base = read_log(&arena, run->base, path);
	const struct bytes own = read_log(&arena, run->own, path);
	const struct bytes host = read_log(&arena, run->host, path);

	if (own.size <= base.size || memcmp(own.start, base.start, base.size) != 0 ||
	    !end_alike(host, own))
		return 0;

	AUTO_CLOSE int file = beneath_open(run->host, path, O_WRONLY);

	return file < 0 || fd_write_all(file, own.start, own.size) < 0 ||
			       ftruncate(file, (off_t)own.size) < 0
		       ? error_errno(err, "cannot write %s", path)
		       : 0;
}
