#include "base/whole_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/fd.h"

int whole_file_write(const struct whole_file *file, const void *bytes, size_t size)
{
	/* A writer that was killed may have left one. */
	unlinkat(file->directory, file->draft, 0);

	AUTO_CLOSE int draft = openat(file->directory, file->draft,
				      O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, file->mode);

	if (draft < 0)
		return -1;
	if (fd_write_all(draft, bytes, size) == 0 && (!file->is_synced || fdatasync(draft) == 0) &&
	    renameat(file->directory, file->draft, file->directory, file->path) == 0)
		return 0;

	const int cause = errno;

	unlinkat(file->directory, file->draft, 0);
	errno = cause;
	return -1;
}

int whole_file_save(const struct whole_file *file, const void *bytes, size_t size,
		    struct error *err)
{
	return whole_file_write(file, bytes, size) < 0
		       ? error_errno(err, "cannot write %s", file->path)
		       : 0;
}
