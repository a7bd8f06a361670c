#include "base/stall.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/vfs.h>
#include <time.h>

#include "base/signals.h"

enum {
	PATIENCE_SECONDS = 3
};

static void *ask_file_system(void *path)
{
	struct statfs status;

	statfs(path, &status);
	free(path);
	return NULL;
}

bool stall_is_absent(const char *path)
{
	const struct timespec deadline = {.tv_sec = time(NULL) + PATIENCE_SECONDS};
	char *copy = strdup(path);
	pthread_t thread;
	const bool is_asking = copy && signals_start_thread(&thread, ask_file_system, copy);

	if (!is_asking)
		free(copy);
	return !is_asking || pthread_timedjoin_np(thread, NULL, &deadline) == 0;
}
