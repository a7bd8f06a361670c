/* Moves bytes between the two terminals without ever blocking on either. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fd.h"
#include "proxy/terminal/terminal.h"

enum {
	OUTER,
	MASTER,
	/* How long to look away from keys that are meant for someone else. */
	KEYBOARD_PAUSE_MS = 100,
	/* More than a terminal buffers, so that a process that keeps writing cannot hold us. */
	DRAIN_ROUNDS = 64,
};

static bool is_empty(const struct terminal_buffer *buffer)
{
	return buffer->start == buffer->end;
}

/* Returns false at the end of the stream. */
static bool fill(struct terminal_buffer *buffer, int fd)
{
	ssize_t size = read(fd, buffer->bytes, sizeof(buffer->bytes));

	buffer->start = 0;
	buffer->end = size > 0 ? (size_t)size : 0;
	return size > 0 || (size < 0 && (errno == EAGAIN || errno == EINTR));
}

static void flush(struct terminal_buffer *buffer, int fd)
{
	if (is_empty(buffer))
		return;

	ssize_t size = write(fd, buffer->bytes + buffer->start, buffer->end - buffer->start);

	if (size >= 0)
		buffer->start += (size_t)size;
	else if (errno != EAGAIN && errno != EINTR)
		buffer->start = buffer->end;
}

/* Whatever this changes of the outer terminal lasts for just one write. */
static void write_output(struct terminal *terminal)
{
	struct termios modes;

	if (is_empty(&terminal->output))
		return;

	const int flags = terminal->shares_outer ? fcntl(terminal->outer, F_GETFL) : -1;
	const bool is_verbatim = terminal->output_is_verbatim && terminal->made_raw &&
				 tcgetattr(terminal->outer, &modes) == 0;

	if (flags >= 0)
		fcntl(terminal->outer, F_SETFL, flags | O_NONBLOCK);
	if (is_verbatim) {
		struct termios plain = modes;

		plain.c_oflag &= ~(tcflag_t)OPOST;
		tcsetattr(terminal->outer, TCSANOW, &plain);
	}
	flush(&terminal->output, terminal->outer);
	if (is_verbatim)
		tcsetattr(terminal->outer, TCSANOW, &modes);
	if (flags >= 0)
		fcntl(terminal->outer, F_SETFL, flags);
}

static bool adds_returns(int fd)
{
	struct termios modes;

	return tcgetattr(fd, &modes) == 0 && modes.c_oflag & OPOST && modes.c_oflag & ONLCR;
}

/* Undoes the private terminal's "\n" to "\r\n" when the outer one is going to decide that itself.
 */
static void drop_added_returns(struct terminal *terminal)
{
	struct terminal_buffer *output = &terminal->output;
	const char *const end = output->bytes + output->end;

	if (!adds_returns(terminal->outer))
		return;
	output->end = 0;
	for (const char *rest = output->bytes; rest < end;) {
		const char *found = memchr(rest, '\r', (size_t)(end - rest));
		const char *next = found ? found + 1 : end;
		const bool is_added = next < end && *next == '\n';
		const size_t kept = (size_t)(next - rest) - is_added;

		memmove(output->bytes + output->end, rest, kept);
		output->end += kept;
		rest = next;
	}
}

/* Such a one was written while the private terminal added no returns, whatever it does by now. */
static bool has_bare_newline(const struct terminal_buffer *output)
{
	const char *const end = output->bytes + output->end;

	for (const char *at = output->bytes; (at = memchr(at, '\n', (size_t)(end - at))); at++)
		if (at == output->bytes || at[-1] != '\r')
			return true;
	return false;
}

static void read_output(struct terminal *terminal)
{
	/* Closing the master here would hang up a session that merely has no slave open. */
	terminal->master_is_quiet = !fill(&terminal->output, terminal->master);
	if (is_empty(&terminal->output))
		return;
	screen_follow(&terminal->screen, terminal->output.bytes, terminal->output.end);
	terminal->output_is_verbatim =
		!adds_returns(terminal->master) || has_bare_newline(&terminal->output);
	if (!terminal->output_is_verbatim)
		drop_added_returns(terminal);
	if (terminal->budget)
		terminal->output.end = output_budget_take(terminal->budget, terminal->output.end);
}

static bool was_typed(const struct terminal *terminal, cc_t key)
{
	return key != _POSIX_VDISABLE && memchr(terminal->input.bytes, key, terminal->input.end);
}

static void note_signal_keys(struct terminal *terminal)
{
	struct termios inner;

	if (tcgetattr(terminal->master, &inner) < 0)
		return;
	terminal->typed_suspend |= was_typed(terminal, inner.c_cc[VSUSP]);
	terminal->typed_interrupt |= was_typed(terminal, inner.c_cc[VINTR]);
	if (inner.c_lflag & ISIG && was_typed(terminal, inner.c_cc[VINTR]))
		terminal->key_signal = SIGINT;
	if (inner.c_lflag & ISIG && was_typed(terminal, inner.c_cc[VQUIT]))
		terminal->key_signal = SIGQUIT;
}

/* In a pipeline, that is a line which no one else has read by the end of a pause. */
static bool keys_are_ours(const struct terminal *terminal, const struct termios *outer)
{
	return !terminal->in_pipeline ||
	       (outer->c_lflag & ICANON &&
		clock_until(terminal->keyboard_paused_until + KEYBOARD_PAUSE_MS / 2) > 0);
}

/*
 * Keys can also arrive while the keyboard is not ours: a shell's `fg` sends no signal to a job that
 * is running, so this is how it shows.
 */
static void read_keys(struct terminal *terminal)
{
	struct terminal_buffer *input = &terminal->input;
	struct termios outer = {0};

	tcgetattr(terminal->outer, &outer);
	if (!terminal->has_keyboard) {
		if (!keys_are_ours(terminal, &outer) || !terminal_take_keyboard(terminal))
			terminal->keyboard_paused_until = clock_milliseconds() + KEYBOARD_PAUSE_MS;
		return;
	}
	errno = 0;
	if (!fill(input, terminal->outer)) {
		if (errno || !(outer.c_lflag & ICANON)) {
			terminal_release_keyboard(terminal);
			terminal->keyboard_paused_until = clock_milliseconds() + KEYBOARD_PAUSE_MS;
			return;
		}
		input->bytes[input->end++] = (char)outer.c_cc[VEOF];
	}
	note_signal_keys(terminal);
	if (outer.c_lflag & ICANON)
		terminal_make_raw(terminal);
}

int terminal_watch(const struct terminal *terminal, bool may_take_keyboard,
		   struct pollfd polled[TERMINAL_POLL_COUNT])
{
	polled[OUTER] = polled[MASTER] = (struct pollfd){.fd = -1};
	if (terminal->master < 0)
		return -1;

	bool awaits_keys = terminal->fds & (1U << STDIN_FILENO);
	int pause = clock_until(terminal->keyboard_paused_until);

	polled[OUTER].fd = terminal->outer;
	if (!pause && is_empty(&terminal->input) &&
	    (terminal->has_keyboard || (awaits_keys && may_take_keyboard)))
		polled[OUTER].events |= POLLIN;
	if (!is_empty(&terminal->output))
		polled[OUTER].events |= POLLOUT;
	else
		polled[MASTER].events |= POLLIN;
	if (clock_until(terminal->keys_held_until))
		pause = clock_until(terminal->keys_held_until);
	else if (!is_empty(&terminal->input))
		polled[MASTER].events |= POLLOUT;
	if (!terminal->master_is_quiet && is_empty(&terminal->output))
		polled[MASTER].fd = terminal->master;
	return pause ? pause : -1;
}

void terminal_transfer(struct terminal *terminal, const struct pollfd polled[TERMINAL_POLL_COUNT])
{
	if (terminal->master < 0)
		return;
	if (polled[OUTER].revents & (POLLHUP | POLLERR | POLLNVAL)) {
		/* The window was closed: hang the private terminal up as well. */
		terminal->has_keyboard = terminal->made_raw = false;
		fd_close(&terminal->master);
		return;
	}
	if (polled[OUTER].revents & POLLIN)
		read_keys(terminal);
	/* The launcher looks at a signal's key before the command can die of it. */
	if (!terminal->key_signal && !clock_until(terminal->keys_held_until))
		flush(&terminal->input, terminal->master);
	if (polled[MASTER].revents & ~POLLOUT)
		read_output(terminal);
	write_output(terminal);
}

bool terminal_drain(struct terminal *terminal, int patience_ms)
{
	for (int round = 0; terminal->master >= 0 && round < DRAIN_ROUNDS; round++) {
		if (is_empty(&terminal->output))
			read_output(terminal);
		if (is_empty(&terminal->output))
			break;
		while (!is_empty(&terminal->output)) {
			const size_t start = terminal->output.start;

			if (poll(&(struct pollfd){.fd = terminal->outer, .events = POLLOUT}, 1,
				 patience_ms) <= 0)
				return false;
			write_output(terminal);
			/* It has room, but another writer holds it. */
			if (terminal->output.start == start && !patience_ms)
				return false;
		}
	}
	return true;
}
