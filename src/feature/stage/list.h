/* What `fortify stage` does. */
#pragma once

#include "feature/stage/apply.h"

struct stage_listing {
	struct stage stage;
	int64_t bytes; /* -1 if it is not known. */
	bool is_in_use;
	bool is_astray; /* Its directory is no longer at that path. */
};

typedef LIST(struct stage_listing) stage_listings;

/* Those that hold something, or are in use. */
int stages_list(struct arena *arena, stage_listings *list, struct error *err);

/* A stage that a command is about. */
struct stage_choice {
	struct arena arena;
	struct stage stage; /* Its path is NULL if there is none. */
	text_list paths;    /* The command's, relative to the staged directory. */
	struct changes changes;
	int lock;
};

#define AUTO_STAGE_CHOICE __attribute__((cleanup(stages_let_go)))

/* The stage of this NAME, which may be NULL, at or above the working directory or else the first of
 * PATHS. That may also be a stage's own directory. */
int stages_choose(const char *name, const text_list *paths, struct stage_choice *choice,
		  struct error *err);
void stages_let_go(struct stage_choice *choice);

/* Finds its changes, and changes nothing. A sandbox may be using it. */
int stages_look(struct stage_choice *choice, struct error *err);

/* Holds it, and finds its changes. *RULES has for each the rule that forbids it, or NULL. */
int stages_prepare(struct stage_choice *choice, const char ***rules, struct error *err);
/* For a prepared one. Returns as stage_apply(). Afterwards its changes are those that are left. */
int stages_apply(struct stage_choice *choice, const struct apply_request *request,
		 struct error *err);

int stages_discard(struct stage_choice *choice, struct error *err);
