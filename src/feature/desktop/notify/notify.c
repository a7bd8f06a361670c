/* The notifier, which the first line starts. It gathers lines, so that a command cannot flood. */
#include "feature/desktop/notify/notify.h"

#include <errno.h>
#include <linux/major.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fd.h"
#include "base/socket.h"
#include "feature/desktop/bus/bus.h"
#include "feature/desktop/notify/call.h"
#include "helper/helper.h"

enum {
	GATHERING_MS = 300,
	FIRST_PAUSE_MS = 5000, /* After a notification. Each is twice as long as the last. */
	MOST_LINES = 8,	       /* The last ones. */
	LONGEST_LINE = 1024,
};

static struct {
	char title[128]; /* Empty unless notifications are wanted. */
	int socket;	 /* 0 while no notifier listens. */
	struct helpers helpers;
} notifier;

/* A session that was started from a virtual console has that as its standard error, out of sight.
 */
static bool is_in_terminal(void)
{
	struct stat status;

	return isatty(STDERR_FILENO) && fstat(STDERR_FILENO, &status) == 0 &&
	       major(status.st_rdev) != TTY_MAJOR;
}

/* GLib marks what it starts from any desktop entry. The descendants inherit that, but not the PID.
 */
static const char *find_entry(void)
{
	const char *text = getenv("GIO_LAUNCHED_DESKTOP_FILE_PID");
	int64_t pid = 0;

	return text && text_to_number(text, INT_MAX, &pid) && pid == getpid()
		       ? getenv("GIO_LAUNCHED_DESKTOP_FILE")
		       : NULL;
}

void notify_open(void)
{
	const char *title = getenv(NOTIFY_VARIABLE);

	if (!title)
		title = find_entry();
	if (title && *title && !is_in_terminal())
		snprintf(notifier.title, sizeof(notifier.title), "fortify: %s", basename(title));
	unsetenv(NOTIFY_VARIABLE);
}

static int connect_to_bus(void *bus, int socket, struct error *err)
{
	AUTO_FACTS struct facts facts = {.caller = {.uid = geteuid(), .environment = environ}};
	const struct host_path found = probe_session_bus(&facts).socket;

	*(int *)bus = found.path ? socket_connect(found.path, SOCK_STREAM) : -1;
	return *(int *)bus < 0 ? error_set(err, ENOENT, "there is no session bus") : 0;
}

/* Returns whether more may come. */
static bool gather(struct queue *lines, int socket, int64_t earliest)
{
	int64_t due = 0;

	for (size_t count = 0; !due || clock_until(due) > 0;) {
		struct pollfd polled = {.fd = socket, .events = POLLIN};
		char line[LONGEST_LINE + 1] = "";

		if (poll(&polled, 1, due ? clock_until(due) : -1) <= 0)
			continue;
		if (recv(socket, line, LONGEST_LINE, 0) <= 0)
			return false;
		queue_add(lines, 0, line);
		if (++count > MOST_LINES)
			queue_drop_first(lines);
		if (!due)
			due = MAX(earliest, clock_milliseconds() + GATHERING_MS);
	}
	return true;
}

static int serve(void *bus, int socket, struct error *err)
{
	struct notification notification = {.bus = *(int *)bus, .title = notifier.title};
	int64_t earliest = 0;

	for (int64_t pause = FIRST_PAUSE_MS;; pause *= 2) {
		const bool goes_on = gather(&notification.lines, socket, earliest);

		if (notification.lines.first)
			notification_show(&notification);
		if (!goes_on)
			return 0;
		earliest = clock_milliseconds() + pause;
	}
}

void notify_say(const char *line)
{
	struct error ignored;

	if (*notifier.title && !notifier.socket)
		helper_start(&(struct helper_job){.role = ROLE_NOTIFIER,
						  .enter = connect_to_bus,
						  .serve = serve,
						  .argument = &(int){-1},
						  .group = &notifier.helpers},
			     &notifier.socket, &ignored);
	if (notifier.socket && *line)
		send(notifier.socket, line, strnlen(line, LONGEST_LINE),
		     MSG_DONTWAIT | MSG_NOSIGNAL);
}

void notify_flush(void)
{
	if (notifier.socket)
		shutdown(notifier.socket, SHUT_WR);
	fd_close_if_set(&notifier.socket);
}

void notify_close(void)
{
	notify_flush();
	LIST_EACH(pid, notifier.helpers.pids)
		process_await(*pid, NOTIFICATION_PATIENCE_MS);
}
