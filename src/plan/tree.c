#include "plan/tree.h"

#include <limits.h>
#include <string.h>

#include "base/path.h"
#include "base/sort.h"
#include "base/text.h"

int tree_strictness(const struct mount_op *op)
{
	if (op->kind != MOUNT_BIND)
		return 5;
	if (op->read_only)
		return 4;
	if (op->bind.is_scratch)
		return op->bind.layers ? 2 : 3;
	return !op->bind.devices;
}

static int mode_of(const struct mount_op *op)
{
	if (op->kind == MOUNT_TMPFS)
		return (int)op->tmpfs.mode;
	return op->kind == MOUNT_FILE ? (int)op->file.mode : 0;
}

static int compare_ops(const void *left_op, const void *right_op)
{
	const struct mount_op *left = left_op;
	const struct mount_op *right = right_op;
	int order = path_compare(left->target, right->target);

	if (order == 0)
		order = (int)right->rank - (int)left->rank;
	if (order == 0)
		order = tree_strictness(right) - tree_strictness(left);
	if (order == 0)
		order = mode_of(right) - mode_of(left);
	return order ? order : strcmp(left->origin, right->origin);
}

void tree_sort(mount_list *ops)
{
	LIST_SORT(*ops, compare_ops);
}

const struct mount_op *tree_first_beneath(const mount_list *ops, const char *path)
{
	size_t low = 0;
	size_t high = ops->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (path_compare(ops->items[middle].target, path) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low < ops->count && path_beneath(ops->items[low].target, path) ? &ops->items[low]
									      : NULL;
}

const struct mount_op *tree_at(const mount_list *ops, const char *path)
{
	const struct mount_op *op = tree_first_beneath(ops, path);

	return op && text_equal(op->target, path) ? op : NULL;
}

const struct mount_op *tree_holder(const mount_list *ops, const char *path)
{
	char ancestor[PATH_MAX];

	path_copy_start(ancestor, path, PATH_MAX);
	for (;;) {
		const struct mount_op *op = tree_at(ops, ancestor);
		char *slash = strrchr(ancestor, '/');

		if (op && op->kind != MOUNT_SYMLINK && op->kind != MOUNT_DIRECTORY &&
		    op->kind != MOUNT_PIN && op->kind != MOUNT_BAN)
			return op;
		if (!slash || text_equal(ancestor, "/"))
			return NULL;
		slash[slash == ancestor] = '\0';
	}
}

const struct mount_op *tree_holder_above(const mount_list *ops, const struct mount_op *op)
{
	char parent[PATH_MAX];
	const size_t length = (size_t)(strrchr(op->target, '/') - op->target);

	path_copy_start(parent, op->target, length ? length : 1);
	return text_equal(op->target, "/") ? NULL : tree_holder(ops, parent);
}

static const struct mount_op *first_link(const mount_list *ops, const char *path,
					 enum mount_rank last_rank)
{
	char prefix[PATH_MAX];

	path_copy_start(prefix, path, PATH_MAX);
	for (char *end = prefix; *end;) {
		end = strchrnul(end + 1, '/');

		char separator = *end;

		*end = '\0';

		const struct mount_op *op = tree_at(ops, prefix);

		*end = separator;
		if (op && op->kind == MOUNT_SYMLINK && (separator || op->rank <= last_rank))
			return op;
	}
	return NULL;
}

const char *tree_resolve(struct arena *arena, const mount_list *ops, const char *path,
			 enum mount_rank last_rank)
{
	for (int hops = 0; hops <= PATH_MAX_LINKS; hops++) {
		const struct mount_op *link = first_link(ops, path, last_rank);

		if (!link)
			return path;

		const char *leads_to = link->link.text;

		if (leads_to[0] != '/')
			leads_to = path_join(arena, path_parent(arena, link->target), leads_to);
		path = path_clean(arena,
				  path_join(arena, leads_to, path_beneath(path, link->target)));
	}
	return NULL;
}

const char *tree_host_path(struct arena *arena, const mount_list *ops, const char *path)
{
	const struct mount_op *op = tree_holder(ops, path);

	if (!op || !mount_shown_path(op))
		return NULL;
	return path_join(arena, mount_shown_path(op), path_beneath(path, op->target));
}

const char *tree_inside_path(struct arena *arena, const mount_list *ops, const char *host_path)
{
	if (text_equal(tree_host_path(arena, ops, host_path), host_path))
		return host_path;
	LIST_EACH(op, *ops) {
		const char *rest =
			op->kind == MOUNT_BIND ? path_beneath(host_path, op->bind.source) : NULL;
		const char *inside = rest ? path_join(arena, op->target, rest) : NULL;

		if (inside && text_equal(tree_host_path(arena, ops, inside), host_path))
			return inside;
	}
	return NULL;
}

mount_list tree_by_source(struct arena *arena, const mount_list *ops)
{
	mount_list shares = {0};

	LIST_EACH(op, *ops) {
		struct mount_op share = *op;

		if (op->kind != MOUNT_BIND)
			continue;
		share.target = op->bind.source;
		share.bind.source = op->target;
		LIST_ADD(arena, shares, share);
	}
	tree_sort(&shares);
	return shares;
}

bool tree_writes_host(const struct mount_op *op)
{
	return op && op->kind == MOUNT_BIND && !op->read_only && !op->bind.is_scratch &&
	       !op->bind.is_private;
}

bool tree_shows_the_same(const struct mount_op *op, const struct mount_op *holder)
{
	return op->kind == MOUNT_BIND && holder && mount_shown_path(holder) &&
	       !mount_is_scratch(holder) &&
	       text_equal(path_beneath(op->bind.source, mount_shown_path(holder)),
			  path_beneath(op->target, holder->target));
}

/* What is planted in /etc would count as the system's settings. */
const char *tree_room_beside(struct arena *arena, const mount_list *ops, const struct mount_op *op)
{
	const char *parent = path_parent(arena, op->target);

	return op->read_only || op->is_directory || tree_holder_above(ops, op) ||
			       text_equal(parent, "/") || path_beneath(parent, "/etc")
		       ? NULL
		       : parent;
}
