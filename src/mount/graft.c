/*
 * A directory of our own, with a bind for each name that the host's has now. That makes room for a
 * new name, as for --ro-at app.conf /etc/app.conf, and keeps the host's new names out of a view.
 */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/text.h"
#include "mount/builder.h"

static bool is_to_be_hidden(const struct builder *builder, const char *directory, const char *name)
{
	AUTO_ARENA struct arena arena = {0};
	const char *path = path_join(&arena, directory, name);
	const struct mount_op *op = builder_first_op(builder, path);

	return op < builder->spec->mounts.items + builder->sorted_count && op > builder->current &&
	       text_equal(op->target, path) && mount_hides(op);
}

/* A cover on a bind would go when the host deletes that file, so what is hidden gets no bind. */
static int carry_over(int from, int to, const char *name, bool is_hidden)
{
	char link[PATH_MAX] = "";
	struct stat status;

	if (readlinkat(from, name, link, sizeof(link) - 1) > 0)
		return symlinkat(link, to, name);

	AUTO_CLOSE int tree = filesystem_clone(from, name);

	if (tree < 0 || fstat(tree, &status) < 0)
		return errno == ENOENT ? 0 : -1;
	if ((S_ISDIR(status.st_mode) ? mkdirat(to, name, 0) : mknodat(to, name, S_IFREG, 0)) < 0)
		return -1;
	return is_hidden ? 0 : move_mount(tree, "", to, name, MOVE_MOUNT_F_EMPTY_PATH);
}

int graft_directory(struct builder *builder, const char *path, int *directory)
{
	AUTO_CLOSE int covered = openat(*directory, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (covered < 0)
		return -1;

	text_list names = fd_list_directory(&builder->arena, covered, ".", "");
	AUTO_CLOSE int cover = errno ? -1 : scaffold_directory(&builder->scaffold, 0755);

	if (cover < 0 || filesystem_attach(cover, *directory) < 0)
		return -1;
	LIST_EACH(name, names)
		if (carry_over(covered, cover, *name, is_to_be_hidden(builder, path, *name)) < 0)
			return -1;
	fd_replace(directory, fcntl(cover, F_DUPFD_CLOEXEC, 0));
	LIST_ADD(&builder->arena, builder->unsealed, fd_take(&cover));
	return *directory < 0 ? -1 : 0;
}
