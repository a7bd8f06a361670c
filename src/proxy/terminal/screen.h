/* Follows the two modes by which a program's output shows that it draws the whole screen. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* A zeroed one is a terminal as a shell leaves it. */
struct screen {
	bool is_alternate;
	bool hides_cursor;

	/* Of a sequence "ESC [ ? NUMBER ; NUMBER h", which may come in pieces. */
	unsigned int matched; /* How many of its first three bytes have come. */
	unsigned int number;
	bool names_alternate, names_cursor;
};

void screen_follow(struct screen *screen, const char *bytes, size_t size);
