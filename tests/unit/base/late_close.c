#include "base/late_close.h"

#include <criterion/criterion.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "base/fd.h"

/* A socket that is closed wakes the collector, in case it was busy when the holder was. */
static bool await_event(int events)
{
	for (int attempt = 0; attempt < 600; attempt++) {
		if (poll(&(struct pollfd){.fd = events, .events = POLLIN}, 1, 100) == 1)
			return true;
		close(late_close_hold(&(text_list){0}));
	}
	return false;
}

Test(late_close, a_removed_directory_is_freed_only_after_its_holder_is_closed)
{
	AUTO_ARENA struct arena arena = {0};
	char path[] = "/tmp/fortify-late-XXXXXX";
	const int events = inotify_init1(IN_CLOEXEC);
	text_list paths = {0};

	cr_assert_not_null(mkdtemp(path));
	cr_assert_geq(inotify_add_watch(events, path, IN_DELETE_SELF), 0);
	LIST_ADD(&arena, paths, "/absent");
	LIST_ADD(&arena, paths, path);

	const int holder = late_close_hold(&paths);

	cr_assert_eq(rmdir(path), 0);
	cr_assert_eq(poll(&(struct pollfd){.fd = events, .events = POLLIN}, 1, 0), 0);
	close(holder);
	cr_assert(await_event(events));
	close(events);
}

Test(late_close, the_kernel_does_close_what_is_left_to_it)
{
	int reading = -1;
	int writing = -1;

	cr_assert_eq(fd_pipe(&reading, &writing), 0);
	late_close(&writing);
	cr_assert_eq(writing, -1);
	cr_assert(await_event(reading));
	cr_assert_eq(read(reading, &(char){0}, 1), 0);
	close(reading);
}
