/* --image: the system is an image's, beneath an overlay that is thrown away. */
#pragma once

#include "plan/plan.h"

/* Says what a pull is doing. */
struct image_progress {
	void (*say)(void *listener, const char *line);
	void *listener;
};

struct image_listing {
	const char *reference;
	int64_t pulled_at; /* In seconds since 1970. */
	int64_t bytes;	   /* With the layers that others have too. */
	text_list layers;  /* Their digests. */
};

typedef LIST(struct image_listing) image_list;

/* The directory that has all that is kept. */
struct host_path images_directory(struct facts *facts);

/* For fortify image. The first two leave this process in a user namespace. */
int images_list(struct arena *arena, image_list *listings, struct error *err);
int images_remove(const char *typed, struct error *err);
int images_pull(const char *typed, struct image_progress progress, struct error *err);

/* Does the work at exit for each run whose launcher was killed. LINES gets what has failed. */
void images_recover(struct arena *arena, text_list *lines);
