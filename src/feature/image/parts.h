/* What the files of this feature share. */
#pragma once

#include "base/json.h"
#include "feature/image/image.h"
#include "ns/ids.h"
#include "plan/planner.h"

/* In a layer's directory. Only that directory is sure to be open to us. */
#define LAYER_FILES "files"
/* In the store. */
#define RUNS "runs"
/* In a run's directory. */
#define SHARES_RECORD "shares.json"

struct reference {
	const char *name; /* In full. */
	/* For one that is no registry's: */
	const char *transport; /* As skopeo calls it; NULL for an unpacked root. */
	struct host_path host;
	const char *tag;   /* With its colon, or "". */
	const char *stamp; /* It changes with the file. */
};

/* What fortify keeps of an image, beside its layers. */
struct image {
	const char *name; /* NULL if it has yet to be pulled. */
	const char *stamp;
	int64_t pulled_at;
	text_list layers; /* Their SHA-256 digests in hexadecimal, the lowest first. */
	text_list variables, command;
	const char *directory; /* Or NULL. */
};

/* One user's images, for one set of subordinate IDs. */
struct image_store {
	struct arena *arena;
	const char *path, *records, *layers, *runs;
	struct plan_ids ids;	  /* Only the maps count. */
	id_t first_uid;		  /* On the host, of an image's other users. */
	const char *why_no_range; /* Or NULL. */
};

struct image_facts {
	struct reference reference;
	struct image_store store;
	struct image image;
	bool keeps_setuid; /* In shares: --allow-setuid was given, and not only implied. */
};

DECLARE_PART(facts, image_facts);

static inline bool reference_is_unpacked(const struct reference *reference)
{
	return reference->host.path && !reference->transport;
}

/* reference.c. A file that it names may be absent. */
int reference_parse(struct facts *facts, const char *typed, struct reference *reference,
		    struct error *err);
int reference_check_file(const struct reference *reference, struct error *err);

/* owners.c */
/* Gives the FACTS' sandbox an image's owners. Returns NULL, or why it has only root. */
const char *owners_probe(struct facts *facts);
/* Lets this process treat the files of all those owners as its own. */
int owners_join(const struct image_store *store, struct error *err);
/* Calls FUNCTION in a child that has done that, and that no mode keeps from any of those files. */
int owners_call(const struct image_store *store,
		int (*function)(const void *argument, struct error *err), const void *argument,
		struct error *err);

/* shares.c: each takes the directory of a RUN. */
/* Adds the new writable shares among OPS. If it MAY_WALK, it notes what others own there. */
int shares_record(const struct image_facts *facts, const char *run, const mount_list *ops,
		  bool may_walk, struct error *err);
void shares_list(struct arena *arena, const char *run, text_list *paths);
/* After owners_join(). The record keeps only those that overlap with one that is still USED. */
int shares_hand_back(const struct image_store *store, const char *run, const text_list *used,
		     struct error *err);

/* store.c */
struct image_store image_store_locate(struct facts *facts);
/* Its name is NULL unless the store has all of it, as the REFERENCE's file is now. */
int image_store_find(const struct image_store *store, const struct reference *reference,
		     struct image *image, struct error *err);
/* Only one process at a time adds or removes. Returns the descriptor that holds that lock. */
int image_store_lock(const struct image_store *store, struct image_progress progress,
		     struct error *err);
/* The next three need it. The first gives an empty directory, which the third removes. */
int image_store_make_workplace(const struct image_store *store, const char **path,
			       struct error *err);
int image_store_add(const struct image_store *store, const struct image *image, struct error *err);
/* Also removes the layers that no image has and no sandbox uses. Call owners_join() first. */
int image_store_tidy(const void *self, struct error *err);
/* Keeps that from removing LAYER. Returns the descriptor that does, or -1 with errno set. */
int image_store_hold(const struct image_store *store, const char *layer);

/* description.c: what an index, a manifest or a configuration says. */
struct description {
	text_list manifests, configurations, layers; /* As the layers of a struct image. */
	text_list variables, command;
	const char *directory;
};

int description_parse(struct arena *arena, const void *text, void *result, struct error *err);
/* The same in a helper, for the file at PATH. */
int description_read(struct arena *arena, const char *path, struct description *description,
		     struct error *err);

/* tools.c: each runs a program in a sandbox. */
/* Copies the image into the OCI layout WORKPLACE/layout. */
int tools_fetch(struct facts *facts, const struct reference *reference, const char *workplace,
		struct image_progress progress, struct error *err);
int tools_unpack(const char *archive, const char *directory, struct error *err);

/* pull.c. Unless it is to be pulled ANEW, an image that another has just pulled will do. */
int image_pull(struct facts *facts, const struct image_store *store,
	       const struct reference *reference, bool anew, struct image_progress progress,
	       struct error *err);

/* plan.c */
int plan_image(struct planner *planner);
int plan_image_directories(struct planner *planner);
int plan_image_process(struct planner *planner);

/* run.c */
int image_start(struct launcher *launcher, struct error *err);
void image_follow_grant(struct launcher *launcher);
void image_stop(struct launcher *launcher);
