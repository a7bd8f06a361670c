/* What init knows of its guests, and does about one that is killed. */
#pragma once

#include "ns/census.h"
#include "ns/state.h"

struct guest {
	pid_t pid;	/* 0 once it is killed, until all that it had started is gone. */
	int connection; /* Our copy, so that the other end hears of that no sooner. */
	bool is_joined;
};

/* A zeroed one is empty. */
struct guest_list {
	struct arena arena;
	LIST(struct guest) all;
	rlim_t unmarked; /* The hard RLIMIT_LOCKS of a process that no guest has started. */
};

/* Takes CONNECTION over. Returns false if no guest could be started. */
bool guests_admit(struct guest_list *guests, const struct init *init, int connection,
		  bool is_joined);
/* Takes in what waitpid() has said. Returns whether CHILD is a guest. */
bool guests_hear(struct guest_list *guests, pid_t child, int status);
/* Kills what killed guests have left. Call it whenever a child has died. */
void guests_sweep(struct guest_list *guests, const struct init *init);
bool guests_are_sweeping(const struct guest_list *guests);

size_t guests_count(const struct guest_list *guests, bool are_joined);
/* Whether the CENSUS has no one but guests that wait for a command. */
bool guests_are_alone(const struct guest_list *guests, const struct census *census);
/* The guest whose entered command has the most memory, or 0. */
pid_t guests_heaviest(const struct guest_list *guests, const struct census *census);
