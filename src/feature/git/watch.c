#include "feature/git/watch.h"

#include <stdalign.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"
#include "feature/git/git.h"

struct git_watch {
	const struct plan *plan;
	struct report *report;
	int notices; /* -1 if nothing is watched. */
	int watch;
};

DECLARE_PART(launcher, git_watch);

int git_watch_open(struct launcher *launcher, struct error *err)
{
	struct git_watch *watch = git_watch_to_fill(launcher);
	const char *directory = git_plan(launcher->plan)->directory;

	*watch = (struct git_watch){.plan = launcher->plan,
				    .report = launcher->report,
				    .notices = directory ? inotify_init1(IN_NONBLOCK | IN_CLOEXEC)
							 : -1};
	if (watch->notices >= 0)
		watch->watch = inotify_add_watch(watch->notices, directory, IN_DELETE);
	return 0;
}

/* As early as can be: closing has to wait until the kernel has freed what this lets go of. */
static int let_go(void *self, struct error *err)
{
	struct git_watch *watch = self;

	if (watch->watch > 0)
		inotify_rm_watch(watch->notices, watch->watch);
	watch->watch = 0;
	return 0;
}

static void tell(const struct git_watch *watch)
{
	AUTO_ARENA struct arena arena = {0};
	const struct plan *plan = watch->plan;
	const char *path = path_join(&arena, git_plan(plan)->directory, "config");

	report_refusal(
		watch->report,
		refusal_of(
			REFUSAL_FILE,
			arena_format(&arena, "a change to %s", text_quote(&arena, path)),
			git_plan(plan)->origin,
			"your git would run programs named there, so run git config, push -u, branch -m or husky outside"));
}

/* One read keeps a flood from holding us. */
static int attend(void *self, struct error *err)
{
	struct git_watch *watch = self;
	alignas(struct inotify_event) char bytes[1 << 16];
	const ssize_t size = read(watch->notices, bytes, sizeof(bytes));

	for (const char *next = bytes; next < bytes + size;) {
		const struct inotify_event *event = (const struct inotify_event *)next;

		if (event->len > 0 && text_equal(event->name, "config.lock")) {
			tell(watch);
			return let_go(watch, err);
		}
		next += sizeof(*event) + event->len;
	}
	return 0;
}

void git_watch_prepare(struct launcher *launcher, struct loop *loop)
{
	struct git_watch *watch = git_watch_to_fill(launcher);

	loop_watch(loop, watch->notices, POLLIN, attend, watch);
	loop_watch(loop, watch->watch > 0 ? launcher->sandbox.socket : -1, 0, let_go, watch);
}

void git_watch_close(struct launcher *launcher)
{
	struct git_watch *watch = git_watch_to_fill(launcher);
	struct error ignored;

	if (watch->notices >= 0)
		attend(watch, &ignored);
	fd_close(&watch->notices);
}
