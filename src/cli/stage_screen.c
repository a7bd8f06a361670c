#include "cli/stage_screen.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/search_path.h"
#include "base/status.h"
#include "base/text.h"

#define DEFAULT_PAGER "command -v less >/dev/null && exec less -R; exec cat"

struct screen screen_on(FILE *stream)
{
	const char *refusal = getenv("NO_COLOR");

	return (struct screen){.out = stream,
			       .has_colour = isatty(fileno(stream)) && !(refusal && *refusal) &&
					     !text_equal(getenv("TERM"), "dumb")};
}

static bool is_safe_to_run(struct arena *arena, const char *command)
{
	const text_list words = text_split(arena, command, " \t");
	const char *found = NULL;
	struct error err;

	return words.count == 0 || search_path_find(arena, words.items[0], &found, &err) == 0 ||
	       err.code != EPERM;
}

struct screen screen_open(void)
{
	AUTO_ARENA struct arena arena = {0};
	struct screen screen = screen_on(stdout);
	const char *pager = getenv("PAGER");

	if (!isatty(STDOUT_FILENO) || text_equal(pager, "") ||
	    (!pager && text_equal(getenv("TERM"), "dumb")))
		return screen;
	/* A path to it is not looked for on PATH. */
	if (pager && !is_safe_to_run(&arena, pager))
		pager = NULL;
	setenv("LESS", "FRX", 0);
	setenv("PATH", search_path_trusted(&arena), 1);
	fflush(stdout);

	/* NOLINTNEXTLINE(cert-env33-c): PAGER is a command for the shell. */
	FILE *pipe = popen(pager ? pager : DEFAULT_PAGER, "we");

	if (!pipe)
		return screen;
	screen.out = pipe;
	screen.pager = pager ? pager : "less";
	/* Ctrl-C is the pager's, which must be the one to give the terminal back. */
	screen.on_interrupt = signal(SIGINT, SIG_IGN);
	screen.on_broken_pipe = signal(SIGPIPE, SIG_IGN);
	return screen;
}

int screen_close(struct screen *screen, struct error *err)
{
	if (!screen->pager) {
		fflush(screen->out);
		return 0;
	}

	const int status = status_of_wait(pclose(screen->out));

	signal(SIGINT, screen->on_interrupt);
	signal(SIGPIPE, screen->on_broken_pipe);
	if (status != STATUS_NOT_FOUND && status != STATUS_NOT_EXECUTABLE)
		return 0;
	error_set(err, ENOENT, "cannot run the pager, %s", screen->pager);
	return error_remedy(err, "set PAGER to another, or to nothing");
}

static void set_colour(const struct screen *screen, enum colour colour, bool is_on)
{
	if (screen->has_colour && colour)
		fprintf(screen->out, "\033[%dm", is_on ? (int)colour : 0);
}

void screen_line(const struct screen *screen, enum colour colour, const char *format, ...)
{
	AUTO_ARENA struct arena arena = {0};
	char *text = NULL;
	va_list arguments;

	va_start(arguments, format);
	if (vasprintf(&text, format, arguments) < 0)
		exit(STATUS_SETUP);
	va_end(arguments);
	set_colour(screen, colour, true);
	fputs(text_printable(&arena, text), screen->out);
	set_colour(screen, colour, false);
	screen_gap(screen);
	free(text);
}

void screen_bytes(const struct screen *screen, enum colour colour, const char *bytes, size_t size)
{
	AUTO_ARENA struct arena arena = {0};

	set_colour(screen, colour, true);
	for (size_t at = 0; at < size; at++) {
		const size_t length = strcspn(bytes + at, "\t");

		if (length > 0)
			fputs(text_printable(&arena, arena_copy(&arena, bytes + at, length)),
			      screen->out);
		at += length;
		if (at < size)
			fputs(bytes[at] ? "\t" : "\\x00", screen->out);
	}
	set_colour(screen, colour, false);
	screen_gap(screen);
}

void screen_gap(const struct screen *screen)
{
	fputc('\n', screen->out);
}
