/*
 * bench RUNS ::: COMMAND... ::: COMMAND...
 * Runs the commands in turn, RUNS times over, and prints the median wall time of each in ms. Taking
 * turns spreads the machine's moods evenly, so the ratios hold even when the times drift.
 */
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/text.h"

struct contender {
	char **arguments;
	double *times;
};

static double now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static double time_once(char **arguments)
{
	double start = now_ms();
	pid_t child = 0;
	int status = 0;

	if (!arguments[0] ||
	    posix_spawn(&child, arguments[0], NULL, NULL, arguments, environ) != 0 ||
	    waitpid(child, &status, 0) < 0 || status != 0) {
		fprintf(stderr, "bench: %s failed\n", arguments[0] ? arguments[0] : "a command");
		exit(1);
	}
	return now_ms() - start;
}

static int compare_times(const void *left, const void *right)
{
	return (*(const double *)left > *(const double *)right) -
	       (*(const double *)left < *(const double *)right);
}

int main(int count, char **arguments)
{
	AUTO_ARENA struct arena arena = {0};
	LIST(struct contender) contenders = {0};
	int64_t runs = 0;

	if (count < 4 || !text_to_number(arguments[1], 100000, &runs) || runs == 0) {
		fputs("usage: bench RUNS ::: COMMAND... ::: COMMAND...\n", stderr);
		return 2;
	}
	for (int i = 2; i < count; i++) {
		if (!text_equal(arguments[i], ":::"))
			continue;
		arguments[i] = NULL;
		LIST_ADD(&arena, contenders,
			 (struct contender){
				 .arguments = arguments + i + 1,
				 .times = arena_alloc(&arena, (size_t)runs * sizeof(double))});
	}
	for (size_t run = 0; run < (size_t)runs; run++) {
		LIST_EACH(contender, contenders)
			contender->times[run] = time_once(contender->arguments);
	}
	LIST_EACH(contender, contenders) {
		qsort(contender->times, (size_t)runs, sizeof(double), compare_times);
		printf("%.3f%c", contender->times[runs / 2],
		       contender + 1 < contenders.items + contenders.count ? ' ' : '\n');
	}
	return 0;
}
