#include "mount/spots.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "base/path.h"

static int compare_path_with_spot(const void *path, const void *spot)
{
	return path_compare(path, ((const struct spot *)spot)->path);
}

static struct spot *find(const struct spots *spots, const char *path)
{
	return bsearch(path, spots->all.items, spots->all.count, sizeof(struct spot),
		       compare_path_with_spot);
}

static void add_with_parents(struct spots *spots, const struct mount_op *op)
{
	const char *last = spots->all.items[spots->all.count - 1].path;

	for (const char *end = op->target; end[0] && end[1];) {
		end = strchrnul(end + 1, '/');

		const char *path =
			arena_copy(&spots->arena, op->target, (size_t)(end - op->target));

		if (!path_beneath(last, path))
			LIST_ADD(&spots->arena, spots->all,
				 (struct spot){.path = path, .anchor = -1});
	}
	spots->all.items[spots->all.count - 1].op = op;
}

void spots_list(struct spots *spots, const mount_list *ops)
{
	*spots = (struct spots){.notices = -1};
	LIST_ADD(&spots->arena, spots->all, (struct spot){.path = "/", .anchor = -1});
	LIST_EACH(op, *ops)
		if (op->upkeep)
			add_with_parents(spots, op);
	LIST_EACH(spot, spots->all) {
		spot->parent = spot == spots->all.items ? NULL : spot - 1;
		while (spot->parent && !path_beneath(spot->path, spot->parent->path))
			spot->parent = spot->parent->parent;
		for (struct spot *above = spot; above; above = above->parent)
			above->end = spot + 1;
	}
	LIST_EACH(op, *ops) {
		struct spot *spot = op->kind == MOUNT_PIN && op->cover.host_path
					    ? find(spots, op->target)
					    : NULL;

		if (spot)
			spot->pin = op;
	}
}

/* One file can show at several spots. */
static void stop_watching(struct spots *spots, struct spot *spot)
{
	struct spot **link = &spots->by_watch.items[spot->watch];

	while (*link != spot)
		link = &(*link)->next_with_watch;
	*link = spot->next_with_watch;
	if (!spots->by_watch.items[spot->watch])
		inotify_rm_watch(spots->notices, spot->watch);
}

void spots_watch(struct spots *spots, struct spot *spot, const char *place, bool is_directory)
{
	const uint32_t names = IN_CREATE | IN_DELETE | IN_MOVED_FROM | IN_MOVED_TO;
	const int watch =
		inotify_add_watch(spots->notices, place, is_directory ? names : IN_ATTRIB);

	spots->are_partial |= watch < 0;
	if (watch < 0 || watch == spot->watch)
		return;
	if (spot->watch)
		stop_watching(spots, spot);
	while (watch >= (int)spots->by_watch.count)
		LIST_ADD(&spots->arena, spots->by_watch, NULL);
	spot->watch = watch;
	spot->next_with_watch = spots->by_watch.items[watch];
	spots->by_watch.items[watch] = spot;
}

void spots_make_due(struct spots *spots, struct spot *spot)
{
	if (spot && !spot->is_due) {
		spot->is_due = true;
		LIST_ADD(&spots->arena, spots->due, spot);
	}
}

static void take_notice(struct spots *spots, const struct inotify_event *event)
{
	AUTO_ARENA struct arena arena = {0};

	if (event->mask & IN_Q_OVERFLOW)
		spots_make_due(spots, spots->all.items);
	if (event->wd < 0 || event->wd >= (int)spots->by_watch.count)
		return;
	for (struct spot *spot = spots->by_watch.items[event->wd]; spot;
	     spot = spot->next_with_watch)
		spots_make_due(spots,
			       event->len > 0 && spot_has_children(spot) && !spot->has_stand_in
				       ? find(spots, path_join(&arena, spot->path, event->name))
				       : spot);
}

/* One read keeps a flood from holding us. */
void spots_read_notices(struct spots *spots)
{
	alignas(struct inotify_event) char bytes[1 << 16];
	const ssize_t size = read(spots->notices, bytes, sizeof(bytes));

	for (const char *next = bytes; next < bytes + size;) {
		const struct inotify_event *event = (const struct inotify_event *)next;

		take_notice(spots, event);
		next += sizeof(*event) + event->len;
	}
}
