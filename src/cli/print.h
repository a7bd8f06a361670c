/* fortify's own words: on standard error, behind "fortify: ", with control characters escaped. */
#pragma once

#include <stdint.h>

#include "base/arena.h"
#include "run/run.h"

/* From here on, lines wait to go out with the next event of --status-fd instead. */
void print_as_events(bool is_wanted);

void print_say(enum run_voice voice, const char *text);
void print_line(const char *text);
void print_error(const struct error *err);

/* That the sandbox is weaker than usual. Not even -q silences this. */
void print_warning(const char *text);

/* The same, but never as a desktop notification too. For a process that can only write. */
void print_on_stderr(bool is_warning, const char *text);

/* Says where the files are that killed or detached sandboxes have left for --rescue. */
void print_rescued(void);

struct cJSON;
/* Prints VALUE on standard output instead, and frees it. */
int print_json(struct cJSON *value, struct error *err);

/* "1.5M"; or "?" for a negative number. */
const char *print_format_size(struct arena *arena, int64_t bytes);
