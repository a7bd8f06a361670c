#include "cli/progress.h"

#include <errno.h>
#include <time.h>

#include "base/arena.h"
#include "base/signals.h"
#include "cli/print.h"

static void *speak(void *argument)
{
	struct progress *progress = argument;

	for (;;) {
		AUTO_ARENA struct arena arena = {0};
		struct timespec next;

		clock_gettime(CLOCK_MONOTONIC, &next);
		next.tv_sec++;
		if (pthread_mutex_clocklock(&progress->work, CLOCK_MONOTONIC, &next) != ETIMEDOUT)
			return NULL;
		print_line(arena_format(&arena, "%s %zu of %zu", progress->verb,
					atomic_load(&progress->done), progress->total));
	}
}

void progress_start(struct progress *progress)
{
	pthread_mutex_init(&progress->work, NULL);
	pthread_mutex_lock(&progress->work);
	progress->is_shown = signals_start_thread(&progress->thread, speak, progress);
}

void progress_stop(struct progress *progress)
{
	if (!progress->is_shown)
		return;
	pthread_mutex_unlock(&progress->work);
	pthread_join(progress->thread, NULL);
	progress->is_shown = false;
}
