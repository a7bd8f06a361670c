#include "probe/libraries.h"

#include <fcntl.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fd.h"

enum {
	SEARCHED_SIZE = 1 << 20
};

struct bytes libraries_read_start(struct arena *arena, const struct host_path *program)
{
	AUTO_CLOSE int fd =
		S_ISREG(program->mode) ? fd_open_exact(program->path, O_RDONLY | O_NONBLOCK) : -1;
	struct stat status;
	const size_t most = fstat(fd, &status) < 0 ? 0 : MIN((size_t)status.st_size, SEARCHED_SIZE);
	char *start = arena_alloc(arena, most + 1);
	const ssize_t size = read(fd, start, most);

	return (struct bytes){.start = start, .size = size < 0 ? 0 : (size_t)size};
}

bool libraries_mention(struct bytes start, const char *prefix)
{
	AUTO_ARENA struct arena arena = {0};
	const char *after_nul = arena_format(&arena, "%c%s", '\0', prefix);

	return memmem(start.start, start.size, after_nul, 1 + strlen(prefix));
}
