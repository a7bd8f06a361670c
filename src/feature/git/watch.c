#include "feature/git/watch.h"

#include <stdalign.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"

void git_watch_open(struct git_watch *watch)
{
	const char *directory = watch->plan->git.directory;

	watch->notices = directory ? inotify_init1(IN_NONBLOCK | IN_CLOEXEC) : -1;
	if (watch->notices >= 0)
		watch->watch = inotify_add_watch(watch->notices, directory, IN_DELETE);
}

static void tell(const struct git_watch *watch)
{
	AUTO_ARENA struct arena arena = {0};
	const struct plan *plan = watch->plan;
	const char *path = path_join(&arena, plan->git.directory, "config");

	report_refusal(
		watch->report, &plan->guard,
		refusal_of(
			REFUSAL_FILE,
			arena_format(&arena, "a change to %s", text_quote(&arena, path)),
			plan->git.origin,
			"your git would run programs named there, so run git config, push -u, branch -m or husky outside"));
}

/* One read keeps a flood from holding us. */
void git_watch_attend(struct git_watch *watch)
{
	alignas(struct inotify_event) char bytes[1 << 16];
	const ssize_t size = read(watch->notices, bytes, sizeof(bytes));

	for (const char *next = bytes; next < bytes + size;) {
		const struct inotify_event *event = (const struct inotify_event *)next;

		if (event->len > 0 && text_equal(event->name, "config.lock")) {
			tell(watch);
			git_watch_stop(watch);
			return;
		}
		next += sizeof(*event) + event->len;
	}
}

void git_watch_stop(struct git_watch *watch)
{
	if (watch->watch > 0)
		inotify_rm_watch(watch->notices, watch->watch);
	watch->watch = 0;
}

void git_watch_close(struct git_watch *watch)
{
	if (watch->notices >= 0)
		git_watch_attend(watch);
	fd_close(&watch->notices);
}
