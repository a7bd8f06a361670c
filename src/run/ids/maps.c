#include "run/ids/maps.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sched.h>
#include <stdio.h>
#include <sys/param.h>
#include <sys/wait.h>

#include "base/fd.h"
#include "base/kernel.h"
#include "base/process.h"
#include "base/text.h"
#include "mount/mount.h"
#include "ns/protocol.h"
#include "run/ids/subuid.h"

static void add_extent(struct arena *arena, text_list *map, int64_t first, int64_t end,
		       id_t outside)
{
	if (first < end)
		LIST_ADD(arena, *map,
			 arena_format(arena, "%" PRId64 " %u %" PRId64, first, outside,
				      end - first));
}

/*
 * OWNER becomes the command's HOST ID, and the rest of the range keeps its order. If the command
 * has ANOTHER ID inside, the two trade places. A range that stays APART is not renumbered at all.
 */
static int write_range(int process, const char *name, id_t owner, id_t another, id_t host,
		       bool apart)
{
	AUTO_ARENA struct arena arena = {0};
	const int64_t low = MIN(owner, another);
	const int64_t high = MAX(owner, another);
	const int64_t gaps[][2] = {{0, low}, {low + 1, high}, {high + 1, ID_RANGE_COUNT}};
	text_list map = {0};

	add_extent(&arena, &map, owner, owner + 1L, host);
	if (apart && owner < ID_RANGE_BASE)
		add_extent(&arena, &map, ID_RANGE_BASE, ID_RANGE_BASE + ID_RANGE_COUNT - 1,
			   ID_RANGE_BASE);
	if (apart && owner != 0) /* Root's own files must have some ID, to be written to. */
		add_extent(&arena, &map, 0, 1, ID_RANGE_BASE + ID_RANGE_COUNT - 1);
	if (!apart && another != owner && owner < ID_RANGE_COUNT)
		add_extent(&arena, &map, another, another + 1L, ID_RANGE_BASE + owner);
	for (size_t i = 0; i < COUNT_OF(gaps) && !apart; i++)
		add_extent(&arena, &map, gaps[i][0], MIN(gaps[i][1], ID_RANGE_COUNT),
			   (id_t)(ID_RANGE_BASE + gaps[i][0]));
	return fd_write_file_at(process, name, text_join(&arena, &map, "\n"));
}

/* INSIDE has the command's IDs, and says whether there is a range. */
static int write_maps(pid_t pid, struct id_pair owner, const struct spec_ids *inside,
		      struct id_pair host, bool apart)
{
	char path[32];

	snprintf(path, sizeof(path), "/proc/%d", pid);
	if (!inside->has_range)
		return ids_write_maps(AT_FDCWD, path, owner, host);

	AUTO_CLOSE int process = open(path, O_PATH | O_CLOEXEC);

	if (write_range(process, "uid_map", owner.uid, inside->uid, host.uid, apart) < 0)
		return -1;
	return write_range(process, "gid_map", owner.gid, inside->gid, host.gid, apart);
}

static struct id_pair host_ids(const struct plan *plan)
{
	return (struct id_pair){.uid = plan->ids.host_uid, .gid = plan->ids.host_gid};
}

/* A namespace through which the op's owner and group appear as the sandbox's. */
struct id_map {
	int fd;
	uid_t owner;
	gid_t group;
	bool has_range, is_apart;
};

static int make_id_map(struct spec_ids inside, struct id_pair host, const struct mount_op *op,
		       struct id_map *map, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};

	/* Asking to see a directory is not asking for the private files of everyone in it. */
	inside.has_range &= !op->read_only && !op->bind.devices;

	/* So it shows on the disk what a system's other users have made. */
	const bool is_apart = inside.is_system && !op->bind.is_unpacked;

	if (map->fd >= 0 && map->owner == op->bind.owner && map->group == op->bind.group &&
	    map->has_range == inside.has_range && map->is_apart == is_apart)
		return 0;
	fd_close(&map->fd);
	map->has_range = inside.has_range;
	map->is_apart = is_apart;
	map->owner = op->bind.owner;
	map->group = op->bind.group;

	/* The child has nothing to do: its namespace stays until it is reaped. */
	pid_t child = kernel_fork(CLONE_NEWUSER);

	if (child == 0)
		_exit(0);
	if (child < 0)
		return process_refuse_namespaces(err);
	if (write_maps(child, (struct id_pair){.uid = map->owner, .gid = map->group}, &inside, host,
		       is_apart) == 0)
		map->fd =
			open(arena_format(&arena, "/proc/%d/ns/user", child), O_RDONLY | O_CLOEXEC);

	int result = map->fd < 0 ? ids_refuse_spare(err) : 0;

	waitpid(child, NULL, 0);
	return result;
}

static int open_source(const struct spec_ids *inside, struct id_pair host,
		       const struct mount_op *op, struct id_map *map, int *tree, struct error *err)
{
	if (op->bind.id_mapped) {
		TRY(make_id_map(*inside, host, op, map, err));
		return mount_open_source(op, map->fd, tree, err);
	}
	if (mount_open_source(op, -1, tree, err) == 0)
		return 0;
	/* A root that may not mount cannot ID-map either. */
	return err->code == EPERM ? error_classify(err, ERROR_ID_MAPPING) : -err->code;
}

static int send_source(const struct plan *plan, const struct mount_op *op, int socket,
		       struct id_map *map, struct error *err)
{
	AUTO_CLOSE int tree = -1;

	if (open_source(&plan->spec.ids, host_ids(plan), op, map, &tree, err) < 0)
		return error_context(err, op->origin);
	/* If init has given up, its own words are waiting on the socket. */
	if (socket < 0 || message_send_fd(socket, INIT_SOURCE, 0, tree) == 0 || errno == EPIPE ||
	    errno == ECONNRESET)
		return 0;
	return error_errno(err, "cannot hand %s to the sandbox", op->bind.source);
}

/* Init is sent what only the host's root can open, one by one. SOCKET is -1 in a rehearsal. */
static int send_roots_sources(const struct plan *plan, int socket, struct id_map *map,
			      struct error *err)
{
	LIST_EACH(op, plan->spec.mounts) {
		if (!mount_is_opened_by_root(op))
			continue;
		TRY(send_source(plan, op, socket, map, err));
		if (op->bind.layers && socket >= 0) {
			const struct mount_op second = mount_layers_of(op);

			TRY(send_source(plan, &second, socket, map, err));
		}
	}
	return 0;
}

static int open_roots_sources(const struct plan *plan, int socket, struct error *err)
{
	struct id_map map = {.fd = -1};
	int result = send_roots_sources(plan, socket, &map, err);

	fd_close(&map.fd);
	return result;
}

int id_maps_write(const struct plan *plan, pid_t init, int socket, struct error *err)
{
	if (plan->ids.method == IDS_CALLER && !plan->ids.uid_map)
		return open_roots_sources(plan, socket, err);
	if (plan->ids.method == IDS_SUBUID || plan->ids.uid_map) {
		if (subuid_map(init, &plan->ids, err) < 0)
			return error_context(err, plan->ids.origin);
	} else if (write_maps(init,
			      (struct id_pair){.uid = plan->ids.inside_uid,
					       .gid = plan->ids.inside_gid},
			      &plan->spec.ids, host_ids(plan), false) < 0) {
		return ids_refuse_spare(err);
	}
	if (message_send(socket, INIT_MAPPED, 0) < 0)
		return error_errno(err, "cannot reach the sandbox's init");
	return open_roots_sources(plan, socket, err);
}

int id_maps_open_source(const struct spec_ids *inside, struct id_pair host,
			const struct mount_op *op, int *tree, struct error *err)
{
	struct id_map map = {.fd = -1};
	int result = open_source(inside, host, op, &map, tree, err);

	fd_close(&map.fd);
	return result;
}

int id_maps_rehearse(const struct plan *plan, struct error *err)
{
	return open_roots_sources(plan, -1, err);
}
