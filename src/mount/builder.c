#include "mount/builder.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/mount.h>

#include "base/fd.h"

struct builder builder_new(const struct plan *plan)
{
	return (struct builder){.plan = plan,
				.scaffold = -1,
				.root = -1,
				.parent = -1,
				.pins = -1,
				.own_namespace = -1,
				.sandbox_namespace = -1};
}

int builder_raise_scaffold(struct builder *builder, const char *place, struct error *err)
{
	const int64_t size = builder->plan->limits.tmpfs_size;
	const struct plan_direct *direct = &builder->plan->direct;
	const char *const label[] = {"context", direct->file_label, NULL};
	/* An empty file takes about a kilobyte too. */
	const char *const settings[] = {
		"size", arena_format(&builder->arena, "%" PRId64, size), "nr_inodes",
		arena_format(&builder->arena, "%" PRId64,
			     size / 1024 + 2 * (int64_t)builder->plan->mounts.count),
		NULL};

	/* Otherwise a mount that the host makes later would appear, writable, in a share. */
	if (mount(NULL, "/", NULL, MS_REC | (direct->is_used ? MS_SLAVE : MS_PRIVATE), NULL) < 0) {
		error_errno(err, "cannot take over the mount namespace");
		return error_classify(err, ERROR_NAMESPACES);
	}
	builder->scaffold = source_new_filesystem("tmpfs",
						  size		       ? settings
						  : direct->file_label ? label
								       : NULL,
						  MOUNT_ATTR_NOSUID | MOUNT_ATTR_NODEV);
	if (builder->scaffold < 0 && errno == ENOSYS) {
		error_errno(err, "cannot use the descriptor-based mount calls");
		return error_remedy(err, "fortify needs Linux 5.12 or later");
	}
	if (builder->scaffold < 0 ||
	    move_mount(builder->scaffold, "", AT_FDCWD, place, MOVE_MOUNT_F_EMPTY_PATH) < 0)
		return error_errno(err, "cannot make the sandbox's root");
	return 0;
}

const char *builder_next_name(struct builder *builder)
{
	return arena_format(&builder->arena, "%u", builder->scaffold_entries++);
}

void builder_free(struct builder *builder)
{
	LIST_EACH(fd, builder->unsealed)
		fd_close(fd);
	LIST_EACH(original, builder->originals)
		fd_close(&original->tree);
	fd_close(&builder->parent);
	fd_close(&builder->pins);
	fd_close(&builder->root);
	fd_close(&builder->scaffold);
	fd_close(&builder->own_namespace);
	arena_free(&builder->arena);
}
