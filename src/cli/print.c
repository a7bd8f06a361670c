#include "cli/print.h"

#include <errno.h>
#include <stdio.h>
#include <termios.h>
#include <unistd.h>

#include "base/json.h"
#include "base/text.h"
#include "feature/checkout/checkout.h"
#include "feature/desktop/notify/notify.h"
#include "feature/image/image.h"
#include "feature/state/rescue.h"
#include "run/events.h"

static bool is_diverted;

void print_on_stderr(bool is_warning, const char *text)
{
	AUTO_ARENA struct arena arena = {0};
	struct termios modes;

	/* While a command runs, the terminal may be raw. */
	bool is_raw = tcgetattr(STDERR_FILENO, &modes) == 0 && !(modes.c_oflag & OPOST);

	fprintf(stderr, "fortify: %s%s%s", is_warning ? "warning: " : "",
		text_printable(&arena, text), is_raw ? "\r\n" : "\n");
}

void print_as_events(bool is_wanted)
{
	is_diverted = is_wanted;
}

void print_say(enum run_voice voice, const char *text)
{
	if (is_diverted)
		events_message(NULL, voice, text);
	else
		print_on_stderr(voice == RUN_WARNING, text);
	notify_say(text);
}

void print_line(const char *text)
{
	print_say(RUN_ASKED, text);
}

void print_error(const struct error *err)
{
	print_line(err->text);
	if (err->remedy[0])
		print_line(err->remedy);
}

void print_warning(const char *text)
{
	print_say(RUN_WARNING, text);
}

void print_rescued(void)
{
	AUTO_ARENA struct arena arena = {0};
	text_list lines = {0};

	images_recover(&arena, &lines);
	rescue_recover(&arena, &lines);
	LIST_EACH(line, lines)
		print_line(*line);
	lines.count = 0;
	checkouts_recover(&arena, &lines);
	LIST_EACH(line, lines)
		print_warning(*line);
	/* Its descriptor must not pass for one that the caller has opened for an option. */
	notify_flush();
}

int print_json(cJSON *value, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	char *text = cJSON_Print(value);

	cJSON_Delete(value);
	if (!text)
		return error_set(err, ENOMEM, "out of memory");
	puts(text_printable_json(&arena, text_as_utf8(&arena, text)));
	cJSON_free(text);
	return 0;
}

const char *print_format_size(struct arena *arena, int64_t bytes)
{
	const char *unit = "KMGT";
	double amount = (double)bytes / 1024;

	for (; amount >= 1000 && unit[1]; unit++)
		amount /= 1024;
	return bytes < 0 ? "?"
			 : arena_format(arena, amount < 10 ? "%.1f%c" : "%.0f%c", amount, *unit);
}
