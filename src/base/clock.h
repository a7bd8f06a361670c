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

/* In seconds, which go on while the machine sleeps. */
static inline int64_t clock_uptime(void)
{
	struct timespec now;

	clock_gettime(CLOCK_BOOTTIME, &now);
	return now.tv_sec;
}

/* The timeout that makes poll() return at DEADLINE: 0 once it has passed. */
static inline int clock_until(int64_t deadline)
{
	int64_t left = deadline - clock_milliseconds();

	if (left < 0)
		return 0;
	return left > INT_MAX ? INT_MAX : (int)left;
}

/* TIMEOUT, which may be -1 for none, or a shorter one for a DEADLINE that is not 0. */
static inline int clock_sooner(int timeout, int64_t deadline)
{
	int own = deadline ? clock_until(deadline) : -1;

	return own >= 0 && (timeout < 0 || own < timeout) ? own : timeout;
}
