/* What gets mounted. */
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/socket.h"
#include "mount/builder.h"

int source_open_file(struct builder *builder, const struct mount_op *op)
{
	AUTO_CLOSE int file = scaffold_file(&builder->scaffold, op->file.mode);

	if (file < 0 || fd_write_all(file, op->file.bytes, op->file.size) < 0)
		return -1;
	if (op->file.live && (futimens(file, (const struct timespec[2]){0}) < 0 ||
			      builder->links.hand_out(builder->links.context, op, file) < 0))
		return -1;

	AUTO_CLOSE int tree = filesystem_clone(file, "");

	return tree < 0 || (op->read_only && filesystem_make_read_only(tree, 0) < 0)
		       ? -1
		       : fd_take(&tree);
}

/* It has no name on the host, so there is nothing to guard there and nothing to clean up. */
int source_open_listener(struct builder *builder)
{
	const char *name = scaffold_next_name(&builder->scaffold);
	const int type = builder->current->listener.server == LISTENER_OUTSIDE ? SOCK_SEQPACKET
									       : SOCK_STREAM;
	AUTO_CLOSE int listener = fchdir(builder->scaffold.fd) < 0 ? -1 : socket_listen(name, type);

	if (listener < 0 ||
	    builder->links.hand_out(builder->links.context, builder->current, listener) < 0)
		return -1;
	return filesystem_clone(builder->scaffold.fd, name);
}

static struct mount_attr attributes_of(const struct mount_op *op)
{
	return (struct mount_attr){
		.attr_set = MOUNT_ATTR_NOSUID | (op->bind.devices ? 0 : MOUNT_ATTR_NODEV) |
			    (op->read_only || op->bind.is_scratch ? MOUNT_ATTR_RDONLY : 0),
		/* It may come from a namespace that is not ours. */
		.propagation = MS_PRIVATE,
	};
}

int mount_open_source(const struct mount_op *op, int id_map, int *tree, struct error *err)
{
	struct mount_attr attributes = attributes_of(op);

	if (id_map >= 0) {
		attributes.attr_set |= MOUNT_ATTR_IDMAP;
		attributes.userns_fd = (unsigned int)id_map;
	}
	return filesystem_share(op->bind.source, attributes, tree, err);
}

static int open_source(struct builder *builder, const struct mount_op *op, int *tree,
		       struct error *err)
{
	if (builder->links.receive_source)
		TRY(builder->links.receive_source(builder->links.context, op, tree, err));
	if (*tree >= 0)
		return 0;
	return scaffold_share(&builder->scaffold, op->bind.source, attributes_of(op), tree, err);
}

int source_open_bind(struct builder *builder, const struct mount_op *op, int *tree,
		     struct error *err)
{
	AUTO_CLOSE int layers = -1;

	TRY(open_source(builder, op, tree, err));
	if (op->bind.served_as)
		return builder->links.have_served(builder->links.context, op, tree, err);
	if (op->bind.layers) {
		const struct mount_op second = mount_layers_of(op);

		TRY(open_source(builder, &second, &layers, err));
	}
	if (op->kind == MOUNT_IMAGE)
		fd_replace(tree, overlay_create_image(builder, op, *tree, layers));
	else if (op->bind.is_scratch)
		fd_replace(tree, overlay_create(builder, op, op->target, *tree, layers));
	return *tree < 0 ? overlay_explain(op, err) : 0;
}
