#include "harness/console.h"

#include <errno.h>
#include <poll.h>
#include <pty.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fd.h"

struct console *console_open(void)
{
	struct console *console = arena_alloc(world_arena(), sizeof(*console));
	struct winsize window = {.ws_row = 24, .ws_col = 80};

	console->shell = forkpty(&console->master, NULL, NULL, &window);
	if (console->shell == 0) {
		fchmod(STDIN_FILENO, 0666);
		world_exec("PS1='" PROMPT "' HISTFILE= exec bash --norc -i");
	}
	cr_assert_gt(console->shell, 0);
	console_see(console, PROMPT);
	return console;
}

void console_type(struct console *console, const char *keys)
{
	cr_assert_eq(fd_write_all(console->master, keys, strlen(keys)), 0);
}

static void forget(struct console *console, size_t size)
{
	console->size -= size;
	memmove(console->unread, console->unread + size, console->size);
}

const char *console_see(struct console *console, const char *text)
{
	int64_t deadline = clock_milliseconds() + world_patience_ms();
	struct pollfd screen = {.fd = console->master, .events = POLLIN};
	const char *found;

	while (!(found = memmem(console->unread, console->size, text, strlen(text)))) {
		if (console->size == sizeof(console->unread))
			forget(console, console->size / 2);

		ssize_t size = TEMP_FAILURE_RETRY(poll(&screen, 1, clock_until(deadline))) == 1
				       ? read(console->master, console->unread + console->size,
					      sizeof(console->unread) - console->size)
				       : 0;

		cr_assert_gt(size, 0, "never shown: %s\nshown instead: %.*s", text,
			     (int)console->size, console->unread);
		console->size += (size_t)size;
	}

	size_t before = (size_t)(found - console->unread);
	const char *skipped = arena_copy(world_arena(), console->unread, before);

	forget(console, before + strlen(text));
	return skipped;
}

void console_run(struct console *console, const char *line, const char *text)
{
	cr_assert_null(strstr(line, text), "the echo of %s would be taken for its output", line);
	console_type(console, format("%s\r", line));
	console_see(console, text);
}

void console_see_status(struct console *console, int status)
{
	console_see(console, PROMPT);
	console_run(console, "echo status\\=$?.", "status=");
	cr_expect_str_eq(console_see(console, "."), format("%d", status));
	console_see(console, PROMPT);
}

void console_resize(struct console *console, unsigned short rows, unsigned short columns)
{
	struct winsize window = {.ws_row = rows, .ws_col = columns};

	cr_assert_eq(ioctl(console->master, TIOCSWINSZ, &window), 0);
}
