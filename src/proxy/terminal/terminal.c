/* Which terminal is relayed, its modes and its size. pump.c moves the bytes. */
#include "proxy/terminal/terminal.h"

#include <fcntl.h>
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
	int reopened = open(is_controlling ? "/dev/tty" : fd_link(fd).path,
			    O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);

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
	terminal->shares_outer = !(fcntl(terminal->outer, F_GETFL) & O_NONBLOCK);
	return terminal->outer < 0 ? error_errno(err, "cannot open the terminal") : 0;
}

void terminal_attach(struct terminal *terminal, int master)
{
	terminal->master = master;
	terminal_resize(terminal);
}

void terminal_close(struct terminal *terminal)
{
	terminal_release_keyboard(terminal);
	fd_close(&terminal->master);
	fd_close(&terminal->outer);
}

bool terminal_is_interactive(const struct terminal *terminal)
{
	return terminal->fds & (1U << STDIN_FILENO) && !terminal->in_pipeline;
}

/* A shell's line editor also reads single keys, but leaves Ctrl-C to the terminal. */
bool terminal_is_occupied(const struct terminal *terminal)
{
	struct termios modes;

	if (!(terminal->fds & 1U << STDERR_FILENO) || tcgetattr(terminal->master, &modes) < 0)
		return false;
	return terminal->screen.is_alternate ||
	       (!(modes.c_lflag & ICANON) &&
		(!(modes.c_lflag & ISIG) || terminal->screen.hides_cursor));
}

/* Raw modes do not use this key, so it can tell a launcher's modes from anyone else's. */
#define MARKED_KEY VEOL2
#define MARK 0xf7

static bool is_marked(const struct termios *modes)
{
	return !(modes->c_lflag & ICANON) && modes->c_cc[MARKED_KEY] == MARK;
}

void terminal_make_raw(struct terminal *terminal)
{
	struct pollfd keys = {.fd = terminal->outer, .events = POLLIN};
	struct termios raw;

	if (tcgetattr(terminal->outer, &raw) < 0 || is_marked(&raw) ||
	    (raw.c_lflag & ICANON && poll(&keys, 1, 0) > 0))
		return;
	terminal->saved = raw;
	cfmakeraw(&raw);
	raw.c_cc[MARKED_KEY] = MARK;
	raw.c_cflag = terminal->saved.c_cflag;
	/* Others still write plain newlines to this terminal. */
	raw.c_oflag = terminal->saved.c_oflag;
	/* A terminal that controls no session signals no one, so the outer one has to. */
	if (terminal->new_session)
		raw.c_lflag |= terminal->saved.c_lflag & ISIG;
	terminal->made_raw = tcsetattr(terminal->outer, TCSANOW, &raw) == 0;
}

bool terminal_take_keyboard(struct terminal *terminal)
{
	struct termios modes;

	if (terminal->has_keyboard)
		return true;
	if (terminal->master < 0 ||
	    (terminal->is_controlling && tcgetpgrp(terminal->outer) != getpgrp()) ||
	    tcgetattr(terminal->outer, &modes) < 0)
		return false;
	/* Not sooner: in the background, the modes are those of the shell's line editor. */
	if (!terminal->has_copied_modes && !is_marked(&modes))
		tcsetattr(terminal->master, TCSANOW, &modes);
	terminal->has_copied_modes = terminal->has_keyboard = true;
	terminal->typed_interrupt = terminal->typed_suspend = false;
	terminal_make_raw(terminal);
	terminal_resize(terminal);
	return true;
}

void terminal_release_keyboard(struct terminal *terminal)
{
	struct termios now;

	/* If someone else has set modes since, such as the shell, theirs stand. */
	if (terminal->made_raw && tcgetattr(terminal->outer, &now) == 0 && is_marked(&now))
		tcsetattr(terminal->outer, TCSANOW, &terminal->saved);
	terminal->has_keyboard = terminal->made_raw = false;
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
