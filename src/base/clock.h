/* Times as numbers, and deadlines for poll loops. */
#pragma once

#include <limits.h>
#include <stdint.h>
#include <time.h>

enum {
	CLOCK_SECOND = 1000000000 /* In nanoseconds. */
};

/* A command can give a file any time. One after the year 2262 wraps around. */
static inline int64_t clock_nanoseconds(struct timespec time)
{
	return (int64_t)((uint64_t)time.tv_sec * CLOCK_SECOND + (uint64_t)time.tv_nsec);
}

static inline int64_t clock_read(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return clock_nanoseconds(now);
}

static inline int64_t clock_milliseconds(void)
{
	return clock_read(CLOCK_MONOTONIC) / 1000000;
}

/* In seconds, which go on while the machine sleeps. */
static inline int64_t clock_uptime(void)
{
	return clock_read(CLOCK_BOOTTIME) / CLOCK_SECOND;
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
