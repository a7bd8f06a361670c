/* Which terminal is relayed, its modes and its size. relay.c moves the bytes. */
#include "proxy/terminal.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fd.h"

/* TIOCGDEV sees through /dev/tty. Returns 0 for what is not a terminal. */
static unsigned int device_of(int fd)
{
	unsigned int device = 0;

	return ioctl(fd, TIOCGDEV, &device) < 0 ? 0 : device;
}

/* A description of our own can be non-blocking without disturbing the caller's. */
static int reopen(int fd, bool is_controlling)
{
	char path[32] = "/dev/tty";

	if (!is_controlling)
		snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);

	int reopened = open(path, O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);

	/* After `su`, the terminal belongs to someone else; and a master reopens as a new one. */
	if (reopened < 0 || device_of(reopened) != device_of(fd))
		fd_replace(&reopened, fcntl(fd, F_DUPFD_CLOEXEC, 0));
	return reopened;
}

int terminal_open(struct terminal *terminal, bool new_session, struct error *err)
{
	unsigned int devices[3];
	struct stat output;
	int chosen = -1;

	*terminal = (struct terminal){.outer = -1, .master = -1, .new_session = new_session};
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
		devices[fd] = device_of(fd);
		if (!devices[fd] || terminal->is_controlling)
			continue;
		terminal->is_controlling = tcgetsid(fd) == getsid(0);
		if (chosen < 0 || terminal->is_controlling)
			chosen = fd;
	}
	if (chosen < 0)
		return 0;
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (devices[fd] == devices[chosen])
			terminal->fds |= 1U << fd;
	terminal->in_pipeline = fstat(STDOUT_FILENO, &output) == 0 &&
				(S_ISFIFO(output.st_mode) || S_ISSOCK(output.st_mode));
	terminal->outer = reopen(chosen, terminal->is_controlling);
	return terminal->outer < 0 ? error_errno(err, "cannot open the terminal") : 0;
}

void terminal_attach(struct terminal *terminal, int master)
{
	terminal->master = master;
	terminal_resize(terminal);
}

void terminal_close(struct terminal *terminal)
{
	terminal_drain(terminal);
	terminal_release_keyboard(terminal);
	fd_close(&terminal->master);
	fd_close(&terminal->outer);
}

bool terminal_is_interactive(const struct terminal *terminal)
{
	return terminal->fds & (1U << STDIN_FILENO) && !terminal->in_pipeline;
}

static struct termios raw_modes(const struct terminal *terminal)
{
	struct termios raw = terminal->saved;

	cfmakeraw(&raw);
	raw.c_cflag = terminal->saved.c_cflag;
	/* The rest of the pipeline still writes plain newlines to this terminal. */
	if (terminal->in_pipeline)
		raw.c_oflag = terminal->saved.c_oflag;
	/* A terminal that controls no session signals no one, so the outer one has to. */
	if (terminal->new_session)
		raw.c_lflag |= terminal->saved.c_lflag & ISIG;
	return raw;
}

bool terminal_take_keyboard(struct terminal *terminal)
{
	if (terminal->has_keyboard)
		return true;
	if (terminal->master < 0 ||
	    (terminal->is_controlling && tcgetpgrp(terminal->outer) != getpgrp()) ||
	    tcgetattr(terminal->outer, &terminal->saved) < 0)
		return false;
	/* Not sooner: in the background, the modes are those of the shell's line editor. */
	if (!terminal->has_copied_modes)
		tcsetattr(terminal->master, TCSANOW, &terminal->saved);
	terminal->has_copied_modes = true;
	terminal->raw = raw_modes(terminal);
	terminal->has_keyboard = tcsetattr(terminal->outer, TCSANOW, &terminal->raw) == 0;
	terminal->last_key_signal = 0;
	terminal_resize(terminal);
	return terminal->has_keyboard;
}

void terminal_release_keyboard(struct terminal *terminal)
{
	struct termios now;

	/* If someone else has set modes since, such as the shell or a pager, theirs stand. */
	if (terminal->has_keyboard && tcgetattr(terminal->outer, &now) == 0 &&
	    now.c_lflag == terminal->raw.c_lflag && now.c_iflag == terminal->raw.c_iflag)
		tcsetattr(terminal->outer, TCSANOW, &terminal->saved);
	terminal->has_keyboard = false;
}

bool terminal_resize(struct terminal *terminal)
{
	struct winsize outer;
	struct winsize inner;

	return terminal->master >= 0 && ioctl(terminal->outer, TIOCGWINSZ, &outer) == 0 &&
	       ioctl(terminal->master, TIOCGWINSZ, &inner) == 0 &&
	       memcmp(&outer, &inner, sizeof(outer)) != 0 &&
	       ioctl(terminal->master, TIOCSWINSZ, &outer) == 0;
}
