/* Deadlines for poll loops. */
#pragma once

#include <limits.h>
#include <stdint.h>
#include <time.h>

static inline int64_t clock_milliseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* The timeout that makes poll() return at DEADLINE: 0 once it has passed. */
static inline int clock_until(int64_t deadline)
{
	int64_t left = deadline - clock_milliseconds();

	if (left < 0)
		return 0;
	return left > INT_MAX ? INT_MAX : (int)left;
}
