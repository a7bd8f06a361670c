/* Changes the tree of a sandbox that is running. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sched.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/kernel.h"
#include "base/path.h"
#include "base/text.h"
#include "mount/upkeep.h"

static int make_workplace(struct builder *builder, int *own, struct error *err)
{
	if (unshare(CLONE_NEWNS) < 0 ||
	    (*own = open("/proc/self/ns/mnt", O_RDONLY | O_CLOEXEC)) < 0)
		return error_errno(err, "cannot make a mount namespace");
	return builder_raise_scaffold(builder, "/proc", err);
}

int mount_add_links(const struct spec *change, int namespace, struct error *err)
{
	AUTO_BUILDER struct builder builder = builder_new(change);

	TRY(builder_move_in(&builder, namespace, err));
	LIST_EACH(op, change->mounts)
		TRY(root_apply(&builder, op, err));
	return 0;
}

static int open_in(int root, const struct mount_op *op)
{
	return kernel_openat2(root, op->target, O_PATH | O_NOFOLLOW | O_CLOEXEC,
			      RESOLVE_IN_ROOT | RESOLVE_NO_SYMLINKS);
}

/* It makes no original, which would be on the host, and covers none twice. */
static int lay_on_original(const struct builder *builder, const struct mount_op *op, int copy,
			   struct error *err)
{
	AUTO_SIGHT struct sight original = {.fd = -1};

	if (sight_take(&original, open_in(builder->root, op)) == 0 &&
	    (sight_is_mount(&original) || filesystem_attach(copy, original.fd) == 0))
		return 0;
	return error_errno(err, "cannot cover %s", op->target);
}

/* A file can be cloned only from the namespace that the scaffold is in. */
int mount_add_files(const struct spec *change, int namespace, struct error *err)
{
	AUTO_BUILDER struct builder builder = builder_new(change);

	TRY(make_workplace(&builder, &builder.own_namespace, err));
	LIST_EACH(op, change->mounts) {
		AUTO_CLOSE int file = builder_enter(builder.own_namespace) < 0
					      ? -1
					      : source_open_file(&builder, op);

		if (file < 0)
			return error_errno(err, "cannot make %s", op->target);
		TRY(builder_move_in(&builder, namespace, err));
		TRY(mount_is_copy(op) ? lay_on_original(&builder, op, file, err)
				      : target_attach(&builder, op, file, err));
	}
	return 0;
}

/* A copy of all that is mounted at and beneath OP's target, or -1. */
static int copy_from(int root, const struct mount_op *op)
{
	AUTO_CLOSE int place = open_in(root, op);

	return place < 0 ? -1 : filesystem_clone(place, "");
}

static int carry(struct builder *builder, const struct mount_op *op, int own, int namespace,
		 struct error *err)
{
	AUTO_CLOSE int root =
		setns(namespace, CLONE_NEWNS) < 0 ? -1 : open("/", O_PATH | O_CLOEXEC);
	AUTO_CLOSE int tree = root < 0 ? -1 : copy_from(root, op);
	struct stat status;

	if (tree < 0 || fstat(tree, &status) < 0 || setns(own, CLONE_NEWNS) < 0)
		return error_errno(err, "cannot keep %s in its place", op->target);
	/* Before its place is made, which may be on the host. */
	if (status.st_nlink == 0)
		return target_refuse_deleted(op, err);
	return target_attach(builder, op, tree, err);
}

/* Carries over all that is in the directory which PLACE is to cover, and opens that as *OLD. */
static int carry_entries(struct builder *builder, const struct mount_op *place, int own,
			 int namespace, int *old, struct error *err)
{
	AUTO_CLOSE int root =
		setns(namespace, CLONE_NEWNS) < 0 ? -1 : open("/", O_PATH | O_CLOEXEC);

	*old = root < 0 ? -1 : open_in(root, place);

	const text_list names =
		*old < 0 ? (text_list){0} : fd_list_directory(&builder->arena, *old, ".", "");

	if (errno && errno != ENOENT)
		return error_errno(err, "cannot read %s", place->target);
	LIST_EACH(name, names) {
		struct stat status;

		if (fstatat(*old, *name, &status, AT_SYMLINK_NOFOLLOW) < 0)
			continue;

		const struct mount_op entry = {
			.kind = MOUNT_BIND,
			.target = path_join(&builder->arena, place->target, *name),
			.is_directory = S_ISDIR(status.st_mode),
			.has_marked_place = true};

		TRY(carry(builder, &entry, own, namespace, err));
	}
	return setns(own, CLONE_NEWNS) < 0 ? error_errno(err, "cannot leave the sandbox") : 0;
}

/* Moves the SOCKET of SHARE to where Landlock allows it, and leaves a link to it in its place. */
static int divert_socket(struct builder *builder, const struct mount_op *share, int *socket,
			 struct error *err)
{
	struct mount_op diverted = *share;
	const char *name = scaffold_next_name(&builder->scaffold);

	diverted.target = arena_format(&builder->arena, GRANTED_SOCKETS "/%016" PRIx64,
				       text_digest(share->target));
	TRY(target_attach(builder, &diverted, *socket, err));
	if (symlinkat(diverted.target, builder->scaffold.fd, name) < 0 ||
	    builder_enter(builder->own_namespace) < 0)
		return error_errno(err, "cannot share %s", share->bind.source);
	fd_replace(socket, filesystem_clone(builder->scaffold.fd, name));
	if (*socket < 0 || builder_enter(builder->sandbox_namespace) < 0)
		return error_errno(err, "cannot share %s", share->bind.source);
	return 0;
}

/* It is put together out of sight, so that there is no moment without its covers. */
int mount_add_share(const struct spec *change, int source, int namespace, struct error *err)
{
	AUTO_BUILDER struct builder builder = builder_new(change);
	const struct mount_op *end = change->mounts.items + change->mounts.count;
	const struct mount_op *share = change->mounts.items;
	const struct mount_op *op = share + 1;
	AUTO_CLOSE int own = -1;
	AUTO_CLOSE int covered = -1;

	TRY(make_workplace(&builder, &own, err));
	TRY(root_create(&builder, err));
	for (builder.sorted_count = 1;
	     share + builder.sorted_count < end &&
	     path_beneath(share[builder.sorted_count].target, share->target);)
		builder.sorted_count++;
	builder.current = share;
	TRY(target_attach(&builder, share, source, err));
	TRY(view_lay(&builder, share, err));
	if (mount_is_rescued(share))
		TRY(carry_entries(&builder, share, own, namespace, &covered, err));
	for (; op < share + builder.sorted_count; op++)
		TRY(op->is_carried ? carry(&builder, op, own, namespace, err)
				   : root_apply(&builder, op, err));
	TRY(root_seal(&builder, err));

	AUTO_CLOSE int whole = copy_from(builder.root, share);

	if (whole < 0)
		return error_errno(err, "cannot share %s", share->bind.source);
	builder.unsealed.count = 0;
	builder.own_namespace = fd_take(&own);
	TRY(builder_move_in(&builder, namespace, err));
	for (; op < end; op++)
		TRY(root_apply(&builder, op, err));
	TRY(cover_fix_pins(&builder, err));
	if (share->is_diverted)
		TRY(divert_socket(&builder, share, &whole, err));
	TRY(target_attach(&builder, share, whole, err));
	/* It may still be some process's working directory. */
	if (covered >= 0 && fchmodat(covered, ".", CLOSED_PLACE, 0) < 0)
		return error_errno(err, "cannot close %s", share->target);
	return root_seal(&builder, err);
}
