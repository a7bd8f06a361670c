/* The ID maps that take a privilege which init lacks, and the mounts that only root can open. */
#pragma once

#include "ns/ids.h"
#include "plan/plan.h"

/* Writes INIT's maps if the plan leaves that to its parent, and then sends it those mounts. */
int id_maps_write(const struct plan *plan, pid_t init, int socket, struct error *err);

/* Whether they can be made. Changes nothing. */
int id_maps_rehearse(const struct plan *plan, struct error *err);

/* The source of one such mount, for a command that has these IDs on the HOST. */
int id_maps_open_source(const struct spec_ids *inside, struct id_pair host,
			const struct mount_op *op, int *tree, struct error *err);
