#include "proxy/terminal/screen.h"

#include <string.h>

#define INTRODUCER "\033[?"

enum {
	MODE_CURSOR = 25,
	MODE_OLD_ALTERNATE = 47,
	MODE_ALTERNATE = 1047,
	MODE_ALTERNATE_SAVING_CURSOR = 1049,
	BEYOND_ALL_MODES = 100000,
};

static void follow_modes(struct screen *screen, char byte)
{
	const unsigned int number = screen->number;

	if (byte >= '0' && byte <= '9') {
		if (number < BEYOND_ALL_MODES)
			screen->number = number * 10 + (unsigned int)(byte - '0');
		return;
	}
	screen->number = 0;
	screen->names_cursor |= number == MODE_CURSOR;
	screen->names_alternate |= number == MODE_OLD_ALTERNATE || number == MODE_ALTERNATE ||
				   number == MODE_ALTERNATE_SAVING_CURSOR;
	if (byte != ';')
		screen->matched = 0;
	if (byte != 'h' && byte != 'l')
		return;
	if (screen->names_alternate)
		screen->is_alternate = byte == 'h';
	if (screen->names_cursor)
		screen->hides_cursor = byte == 'l';
}

static void follow_byte(struct screen *screen, char byte)
{
	if (byte == INTRODUCER[0])
		*screen = (struct screen){.is_alternate = screen->is_alternate,
					  .hides_cursor = screen->hides_cursor,
					  .matched = 1};
	else if (screen->matched == strlen(INTRODUCER))
		follow_modes(screen, byte);
	else if (screen->matched == 1 && byte == 'c') /* A reset. */
		*screen = (struct screen){0};
	else
		screen->matched = byte == INTRODUCER[screen->matched] ? screen->matched + 1 : 0;
}

void screen_follow(struct screen *screen, const char *bytes, size_t size)
{
	for (const char *const end = bytes + size; bytes < end; bytes++) {
		if (!screen->matched)
			bytes = memchr(bytes, INTRODUCER[0], (size_t)(end - bytes));
		if (!bytes)
			return;
		follow_byte(screen, *bytes);
	}
}
