/* What gets mounted. */
#include <errno.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/message.h"
#include "base/socket.h"
#include "base/text.h"
#include "mount/builder.h"

#define INERT (MOUNT_ATTR_NOSUID | MOUNT_ATTR_NODEV | MOUNT_ATTR_NOEXEC)

/* SETTINGS alternates keys and values (NULL for a flag), and ends with NULL. */
int source_new_filesystem(const char *type, const char *const *settings, unsigned int attributes)
{
	AUTO_CLOSE int context = fsopen(type, FSOPEN_CLOEXEC);

	if (context < 0 || fsconfig(context, FSCONFIG_SET_STRING, "source", type, 0) < 0)
		return -1;
	for (; settings && *settings; settings += 2)
		if (fsconfig(context, settings[1] ? FSCONFIG_SET_STRING : FSCONFIG_SET_FLAG,
			     settings[0], settings[1], 0) < 0)
			return -1;
	if (fsconfig(context, FSCONFIG_CMD_CREATE, NULL, NULL, 0) < 0)
		return -1;
	return fsmount(context, FSMOUNT_CLOEXEC, attributes);
}

int source_clone(int directory, const char *name)
{
	return open_tree(directory, name,
			 OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC | AT_RECURSIVE | AT_EMPTY_PATH |
				 AT_SYMLINK_NOFOLLOW);
}

int source_make_read_only(int tree, unsigned int flags)
{
	struct mount_attr attributes = {.attr_set = MOUNT_ATTR_RDONLY};

	return mount_setattr(tree, "", AT_EMPTY_PATH | flags, &attributes, sizeof(attributes));
}

int source_private_directory(struct builder *builder, mode_t mode)
{
	const char *name = builder_next_name(builder);

	return mkdirat(builder->scaffold, name, mode) < 0 ? -1
							  : source_clone(builder->scaffold, name);
}

static int generated_file(struct builder *builder, const struct mount_op *op)
{
	const char *name = builder_next_name(builder);
	AUTO_CLOSE int file =
		openat(builder->scaffold, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, op->mode);

	if (file < 0 ||
	    (op->has_fd ? fd_copy(op->fd, file) : fd_write_all(file, op->source, op->size)) < 0)
		return -1;

	AUTO_CLOSE int tree = source_clone(file, "");

	return tree < 0 || (op->read_only && source_make_read_only(tree, 0) < 0) ? -1
										 : fd_take(&tree);
}

/* It has no name on the host, so there is nothing to guard there and nothing to clean up. */
static int listening_socket(struct builder *builder)
{
	const char *name = builder_next_name(builder);
	AUTO_CLOSE int listener =
		fchdir(builder->scaffold) < 0 ? -1 : socket_listen(name, SOCK_STREAM);

	if (listener < 0 ||
	    message_send_fd(builder->links.launcher, MESSAGE_LISTENER, 0, listener) < 0)
		return -1;
	return source_clone(builder->scaffold, name);
}

int mount_open_source(const struct mount_op *op, int id_map, int *tree, struct error *err)
{
	/* The path was free of links when it was checked; one that has appeared since is refused.
	 */
	AUTO_CLOSE int source = fd_open_exact(op->source, O_PATH);
	struct mount_attr attributes = {
		.attr_set = MOUNT_ATTR_NOSUID | (op->devices ? 0 : MOUNT_ATTR_NODEV) |
			    (op->read_only || op->is_scratch ? MOUNT_ATTR_RDONLY : 0),
		/* It may come from a namespace that is not ours. */
		.propagation = op->follows_host ? 0 : MS_PRIVATE,
	};

	if (source < 0)
		return error_errno(err, "cannot share %s", op->source);
	if (id_map >= 0) {
		attributes.attr_set |= MOUNT_ATTR_IDMAP;
		attributes.userns_fd = (unsigned int)id_map;
	}
	*tree = source_clone(source, "");
	if (*tree >= 0 && mount_setattr(*tree, "", AT_EMPTY_PATH | AT_RECURSIVE, &attributes,
					sizeof(attributes)) == 0)
		return 0;
	if (id_map < 0 || (errno != EINVAL && errno != EPERM && errno != ENOSYS))
		return error_errno(err, "cannot share %s", op->source);
	error_errno(err, "cannot ID-map %s", op->source);
	return error_classify(err, ERROR_ID_MAPPING);
}

static int set_scaffold_propagation(struct builder *builder, unsigned long type, struct error *err)
{
	struct mount_attr attributes = {.propagation = type};

	if (mount_setattr(builder->scaffold, "", AT_EMPTY_PATH, &attributes, sizeof(attributes)) <
	    0)
		return error_errno(err, "cannot share /");
	return 0;
}

static int open_bind(struct builder *builder, const struct mount_op *op, int *tree,
		     struct error *err)
{
	if (op->id_mapped)
		return message_expect(builder->links.launcher, MESSAGE_TREE, tree, err);
	if (builder->links.opener >= 0)
		return message_expect(builder->links.opener, MESSAGE_TREE, tree, err);
	if (!text_equal(op->source, "/"))
		return mount_open_source(op, -1, tree, err);
	/* A recursive copy of the old root would bring the scaffold along. */
	TRY(set_scaffold_propagation(builder, MS_UNBINDABLE, err));
	TRY(mount_open_source(op, -1, tree, err));
	return set_scaffold_propagation(builder, MS_PRIVATE, err);
}

static int open_proc(int *tree, struct error *err)
{
	*tree = source_new_filesystem("proc", NULL, INERT);
	if (*tree >= 0)
		return 0;
	error_errno(err, "cannot make a new /proc");
	if (err->code == EPERM)
		error_remedy(
			err,
			"the kernel refuses that where part of /proc is covered, as in a container; add --proc=none or --proc=host, or start it with --security-opt systempaths=unconfined");
	return -err->code;
}

int source_open(struct builder *builder, const struct mount_op *op, int *tree, struct error *err)
{
	static const char *const devpts_settings[] = {"ptmxmode", "0666", "mode", "0620", NULL};

	switch (op->kind) {
	case MOUNT_BIND:
		TRY(open_bind(builder, op, tree, err));
		return op->is_scratch ? scratch_overlay(builder, op, tree, err) : 0;
	case MOUNT_OVERLAY:
		return scratch_layers(builder, op, tree, err);
	case MOUNT_PROC:
		return open_proc(tree, err);
	case MOUNT_IMPORT:
		*tree = fd_take(&builder->links.import);
		break;
	case MOUNT_LISTENER:
		*tree = listening_socket(builder);
		break;
	case MOUNT_EXPORT:
	case MOUNT_HIDDEN:
	case MOUNT_TMPFS:
		*tree = source_private_directory(builder, op->mode);
		break;
	case MOUNT_FILE:
		*tree = generated_file(builder, op);
		break;
	case MOUNT_DEVPTS:
		*tree = source_new_filesystem("devpts", devpts_settings, INERT & ~MOUNT_ATTR_NODEV);
		break;
	case MOUNT_MQUEUE:
		*tree = source_new_filesystem("mqueue", NULL,
					      builder->plan->direct.is_used ? 0 : INERT);
		break;
	default:
		errno = EINVAL;
	}
	return *tree < 0 ? error_errno(err, "cannot make %s", op->target) : 0;
}
