/* The files of --redact. An input's first line is the file's path, which gives its format. */
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "feature/redact/filter.h"
#include "feature/redact/secret.h"
#include "fuzz/fuzz.h"

static const char *copy_of(struct arena *arena, const struct settings_file *file)
{
	const struct variables variables = {.callers = (char *[]){(char[]){"A=b"}, NULL}};
	struct settings_copy copy = {0};
	struct error err;

	return filter_settings(arena, file, &variables, &copy, &err) < 0 ? NULL : copy.text;
}

/* A copy is valid in its file's syntax. */
void fuzz_redact(const struct input *input)
{
	const size_t length = strcspn(input->bytes, "\n");
	const struct format *format = format_for(arena_copy(input->arena, input->bytes, length));
	const size_t skipped = length + (length < input->size);
	struct settings_file file = {
		.format = format, .bytes = input->bytes + skipped, .size = input->size - skipped};
	const char *copy = format ? copy_of(input->arena, &file) : NULL;

	redact_finds_secret(input->bytes);
	if (!copy)
		return;
	file = (struct settings_file){.format = format, .bytes = copy, .size = strlen(copy)};
	if (!copy_of(input->arena, &file))
		abort();
}
