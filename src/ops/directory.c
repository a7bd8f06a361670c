#include "ops/directory.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "base/fd.h"
#include "base/text.h"

int directory_make(const char *path, struct error *err)
{
	const int flags = O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;
	AUTO_ARENA struct arena arena = {0};
	text_list names = text_split(&arena, path, "/");
	AUTO_CLOSE int directory = open("/", flags);

	LIST_EACH(name, names) {
		if (directory < 0 || (mkdirat(directory, *name, 0700) < 0 && errno != EEXIST))
			return error_errno(err, "cannot make %s", path);
		fd_replace(&directory, openat(directory, *name, flags));
	}
	return directory < 0 ? error_errno(err, "cannot make %s", path) : 0;
}
