#include "cli/print.h"

#include <stdio.h>

#include "base/text.h"

static void print_labelled(const char *label, const char *text)
{
	AUTO_ARENA struct arena arena = {0};

	fprintf(stderr, "fortify: %s%s\n", label, text_printable(&arena, text));
}

void print_line(const char *text)
{
	print_labelled("", text);
}

void print_error(const struct error *err)
{
	print_line(err->text);
	if (err->remedy[0])
		print_line(err->remedy);
}

void print_warning(const char *text)
{
	print_labelled("warning: ", text);
}
