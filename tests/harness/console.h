/* A person at a terminal: an interactive bash on a pseudo-terminal that the test types into. */
#pragma once

#include <termios.h>

#include "harness/shell.h"

#define PROMPT "outer> "
#define CTRL_C "\x03"
#define CTRL_D "\x04"
#define CTRL_Z "\x1a"

struct console {
	int master;
	pid_t shell;
	char unread[1 << 16];
	size_t size;
};

/* Returns at the first PROMPT. The window has 24 rows and 80 columns. */
struct console *console_open(void);

void console_type(struct console *console, const char *keys);

/* Waits for TEXT to be shown. Returns what came before it, and forgets both. */
const char *console_see(struct console *console, const char *text);

/* Types LINE and Enter, and waits for TEXT, which the line itself must not contain. */
void console_run(struct console *console, const char *line, const char *text);

/* Waits for PROMPT, and checks what the last command exited with. */
void console_see_status(struct console *console, int status);

void console_resize(struct console *console, unsigned short rows, unsigned short columns);
