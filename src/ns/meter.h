/* Measures a sandbox for its init, or an entered command for its guest, and compares with the
 * limits. */
#pragma once

#include "ns/census.h"
#include "ns/state.h"

enum {
	METER_INTERVAL_MS = 20 /* Under a limit. */
};

struct meter {
	const struct init *init;
	struct census census;
	int64_t next_at; /* When to call meter_read(); 0 for never. */
	int64_t started_at, active_at;
	int64_t set_up_ms, cgroup_set_up_ms; /* Processor time that is not the command's. */
	int64_t oom_kills;		     /* Those that are accounted for. */
	int64_t disk_allowed; /* The limit, or more if others have left more behind. */
	struct command_usage usage;
};

/* Fails if INIT has limits that cannot be measured here. */
int meter_check(const struct init *init, struct error *err);
void meter_start(struct meter *meter, const struct init *init);
/* Whether there is a limit that only meter_read() enforces. */
bool meter_has_limits(const struct init *init);

/* Returns the limit that is exceeded, if any. */
enum end_reason meter_read(struct meter *meter);
/* The same at the command's exit. */
enum end_reason meter_judge_exit(struct meter *meter, int wait_status);
/* Whether the cgroup has had a process killed since the last call. */
bool meter_saw_oom_kill(struct meter *meter);
/* What is on the disk now is not held against those who still run. */
void meter_forgive_disk(struct meter *meter);

struct command_usage meter_usage(struct meter *meter);
