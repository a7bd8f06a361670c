#include "base/sparse.h"

#include <errno.h>
#include <sys/param.h>
#include <sys/sendfile.h>
#include <unistd.h>

off_t sparse_next_data(int file, off_t at, off_t size)
{
	const off_t found = lseek(file, at, SEEK_DATA);

	return found >= 0 ? MIN(found, size) : errno == ENXIO ? size : at;
}

int sparse_copy(int from, int to, off_t size)
{
	off_t done = 0;

	while (done < size) {
		off_t at = sparse_next_data(from, done, size);

		if (at == size)
			return ftruncate(to, size);

		const off_t hole = lseek(from, at, SEEK_HOLE);

		if (hole < 0 || lseek(to, at, SEEK_SET) < 0)
			return -1;
		for (done = MIN(hole, size); at < done;) {
			errno = EAGAIN; /* It has shrunk meanwhile. */
			if (sendfile(to, from, &at, (size_t)(done - at)) <= 0)
				return -1;
		}
	}
	return 0;
}
