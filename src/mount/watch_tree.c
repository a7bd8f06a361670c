#include "mount/watch_tree.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "base/path.h"

static int compare_path_with_node(const void *path, const void *node)
{
	return path_compare(path, ((const struct watch_node *)node)->path);
}

static struct watch_node *find(const struct watch_tree *watched, const char *path)
{
	return bsearch(path, watched->all.items, watched->all.count, sizeof(struct watch_node),
		       compare_path_with_node);
}

static void add_with_parents(struct watch_tree *watched, const struct mount_op *op)
{
	const char *last = watched->all.items[watched->all.count - 1].path;

	for (const char *end = op->target; end[0] && end[1];) {
		end = strchrnul(end + 1, '/');

		const char *path =
			arena_copy(&watched->arena, op->target, (size_t)(end - op->target));

		if (!path_beneath(last, path))
			LIST_ADD(&watched->arena, watched->all,
				 (struct watch_node){.path = path, .anchor = -1});
	}
	watched->all.items[watched->all.count - 1].op = op;
}

void watch_tree_list(struct watch_tree *watched, const mount_list *ops)
{
	*watched = (struct watch_tree){.notices = -1};
	LIST_ADD(&watched->arena, watched->all, (struct watch_node){.path = "/", .anchor = -1});
	LIST_EACH(op, *ops)
		if (op->upkeep)
			add_with_parents(watched, op);
	LIST_EACH(node, watched->all) {
		node->parent = node == watched->all.items ? NULL : node - 1;
		while (node->parent && !path_beneath(node->path, node->parent->path))
			node->parent = node->parent->parent;
		for (struct watch_node *above = node; above; above = above->parent)
			above->end = node + 1;
	}
	LIST_EACH(op, *ops) {
		struct watch_node *node = op->kind == MOUNT_PIN && op->cover.host_path
						  ? find(watched, op->target)
						  : NULL;

		if (node)
			node->pin = op;
	}
}

/* One file can show at several nodes. */
static void stop_watching(struct watch_tree *watched, struct watch_node *node)
{
	struct watch_node **link = &watched->by_watch.items[node->watch];

	while (*link != node)
		link = &(*link)->next_with_watch;
	*link = node->next_with_watch;
	if (!watched->by_watch.items[node->watch])
		inotify_rm_watch(watched->notices, node->watch);
}

void watch_tree_watch(struct watch_tree *watched, struct watch_node *node, const char *place,
		      bool is_directory)
{
	const uint32_t names = IN_CREATE | IN_DELETE | IN_MOVED_FROM | IN_MOVED_TO;
	const int watch =
		inotify_add_watch(watched->notices, place, is_directory ? names : IN_ATTRIB);

	watched->are_partial |= watch < 0;
	if (watch < 0 || watch == node->watch)
		return;
	if (node->watch)
		stop_watching(watched, node);
	while (watch >= (int)watched->by_watch.count)
		LIST_ADD(&watched->arena, watched->by_watch, NULL);
	node->watch = watch;
	node->next_with_watch = watched->by_watch.items[watch];
	watched->by_watch.items[watch] = node;
}

void watch_tree_make_due(struct watch_tree *watched, struct watch_node *node)
{
	if (node && !node->is_due) {
		node->is_due = true;
		LIST_ADD(&watched->arena, watched->due, node);
	}
}

static void take_notice(struct watch_tree *watched, const struct inotify_event *event)
{
	AUTO_ARENA struct arena arena = {0};

	if (event->mask & IN_Q_OVERFLOW)
		watch_tree_make_due(watched, watched->all.items);
	if (event->wd < 0 || event->wd >= (int)watched->by_watch.count)
		return;
	for (struct watch_node *node = watched->by_watch.items[event->wd]; node;
	     node = node->next_with_watch)
		watch_tree_make_due(
			watched, event->len > 0 && node_has_children(node) && !node->has_stand_in
					 ? find(watched, path_join(&arena, node->path, event->name))
					 : node);
}

/* One read keeps a flood from holding us. */
void watch_tree_read_notices(struct watch_tree *watched)
{
	alignas(struct inotify_event) char bytes[1 << 16];
	const ssize_t size = read(watched->notices, bytes, sizeof(bytes));

	for (const char *next = bytes; next < bytes + size;) {
		const struct inotify_event *event = (const struct inotify_event *)next;

		take_notice(watched, event);
		next += sizeof(*event) + event->len;
	}
}
