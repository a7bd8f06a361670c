/* A program run by the build: prints every variant of the filter as C. */
#include <stdio.h>

#include "seccomp/filter.h"

int main(void)
{
	AUTO_ARENA struct arena arena = {0};
	struct filter_variant variants[FILTER_COUNT] = {0};
	unsigned int total = 0;
	struct error err;

	printf("#include \"seccomp/filter.h\"\n\nconst struct sock_filter filter_instructions[] = {\n");
	for (unsigned int features = 0; features < FILTER_COUNT; features++) {
		filter_program program = {0};

		if (filter_compile(&arena, features, &(struct filter_calls){0}, &program, &err) <
		    0) {
			fprintf(stderr, "%s\n", err.text);
			return 1;
		}
		LIST_EACH(step, program)
			printf("\t{%#x, %u, %u, %#x},\n", step->code, step->jt, step->jf, step->k);
		variants[features] = (struct filter_variant){.start = total,
							     .length = (unsigned int)program.count};
		total += variants[features].length;
	}
	printf("};\n\nconst struct filter_variant filter_variants[] = {\n");
	for (size_t i = 0; i < FILTER_COUNT; i++)
		printf("\t{%u, %u},\n", variants[i].start, variants[i].length);
	printf("};\n");
	return fflush(stdout) != 0;
}
