/* fsu stands alone, so it is included whole, with a refusal coming back here. */
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "fuzz/fuzz.h"

static jmp_buf refusal;
static char *held_line;

static ssize_t read_line(char **text, size_t *capacity, FILE *file)
{
	ssize_t size = getline(text, capacity, file);

	held_line = *text;
	return size;
}

int fsu_main(int count, char **arguments);

#define main fsu_main
#define _exit(status) longjmp(refusal, 1)
#define getline read_line
#define free(line) (void)(line)
#include "fsu/fsu.c" /* NOLINT(bugprone-suspicious-include) */
#undef free

void fuzz_fsurc(const struct input *input)
{
	FILE *file = fmemopen((void *)input->bytes, input->size + 1, "r");

	if (setjmp(refusal) == 0) {
		long long fid = find_fid(file, 1000);

		if (fid < 0 || fid >= FIDS)
			abort();
	}
	free(held_line);
	held_line = NULL;
	fclose(file);
}
