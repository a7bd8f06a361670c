/* What the processes beneath this one use, as /proc shows it. */
#pragma once

#include "ns/descendants.h"

struct census_entry {
	pid_t in_proc;
	pid_t thread; /* One that still has the memory and the descriptors. */
	pid_t root;   /* Our own child beneath which it was found, by its PID. */
	bool is_root, is_dead, may_borrow_memory;
	int64_t started, own_ticks, children_ticks;
	int64_t bytes;
};

/* A zeroed one is empty. */
struct census {
	struct arena arena;
	LIST(struct census_entry) processes; /* Parents come before their children. */
	int64_t gone_ticks;		     /* Of those that were seen, and are no more. */
	bool is_active; /* One has run since the last count, or would not wait for its children. */
	bool is_incomplete;
};

/* Brings the list up to date. */
void census_take(struct census *census);
/* REAPED_MS is that of the children that this process has waited for. It is never too high. */
int64_t census_cpu_ms(const struct census *census, int64_t reaped_ms);
/* Fills in each one's bytes, and returns the memory of all. Up to ENOUGH, it may be too high. */
int64_t census_weigh(struct census *census, int64_t enough);
/* The size of the open files that have been deleted from beneath DIRECTORY. */
int64_t census_deleted_bytes(const struct census *census, const char *directory);
