#include "run/amend.h"

#include <sched.h>
#include <sys/stat.h>

#include "base/fd.h"
#include "proxy/confine.h"
#include "run/ids/maps.h"

static int become_builder(const struct spec *spec, int socket, struct error *err)
{
	umask(0);
	return confine_take_ids(&spec->ids, socket, err);
}

/* The source is opened while the helper is still the caller. */
static int add_share(const struct helper_order *order, int namespace, int socket, struct error *err)
{
	const struct spec *change = &order->spec;
	const struct mount_op *share = change->mounts.items;
	AUTO_CLOSE int source = -1;

	if (mount_is_opened_by_root(share))
		TRY(id_maps_open_source(&order->spec.ids, order->host_ids, share, &source, err));
	TRY(confine_join_owner(namespace, err));
	if (share->kind == MOUNT_SYMLINK || share->kind == MOUNT_FILE) {
		TRY(become_builder(change, socket, err));
		return share->kind == MOUNT_FILE ? mount_add_files(change, namespace, err)
						 : mount_add_links(change, namespace, err);
	}
	if (unshare(CLONE_NEWNS) < 0)
		return error_errno(err, "cannot make a mount namespace");
	if (source < 0)
		TRY(mount_open_source(share, -1, &source, err));
	TRY(become_builder(change, socket, err));
	return mount_add_share(change, source, namespace, err);
}

static int serve(struct helper_order *order, int socket, struct error *err)
{
	TRY(add_share(order, order->fd, socket, err));
	message_send(socket, HELPER_DONE, 0);
	return 0;
}

const struct inner_helper share_mounter = {
	.role = ROLE_MOUNTER, .needs_mounts = true, .serve = serve};
