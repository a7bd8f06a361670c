#include "base/late_close.h"

#include <fcntl.h>

#include "base/fd.h"
#include "base/socket.h"

enum {
	/* Descriptors in transit count towards a limit that all of a user's programs share. */
	MOST_HELD = 32
};

/*
 * FILE waits in the queue of a socket, and so does that socket itself. Only the kernel's garbage
 * collector can free such a cycle. It runs in the background, except on older kernels.
 */
static void hold(int sender, int holder, int file)
{
	socket_send(sender, "", 1, (const int[]){file, holder}, 2);
}

void late_close(int *fd)
{
	AUTO_CLOSE int sender = -1;
	AUTO_CLOSE int holder = -1;

	if (*fd >= 0 && socket_pair(&sender, &holder) == 0)
		hold(sender, holder, *fd);
	fd_close(fd);
}

int late_close_hold(const text_list *paths)
{
	AUTO_CLOSE int sender = -1;
	int holder = -1;

	if (socket_pair(&sender, &holder) < 0)
		return -1;
	for (size_t i = 0; i < paths->count && i < MOST_HELD; i++) {
		AUTO_CLOSE int file = fd_open_exact(paths->items[i], O_PATH | O_NOFOLLOW);

		if (file >= 0)
			hold(sender, holder, file);
	}
	return holder;
}
