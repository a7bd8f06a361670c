/* Builds the sandbox's file tree with the descriptor-based mount calls. */
#pragma once

#include "plan/plan.h"

/*
 * Builds the root from the plan and makes it the only one. Needs a mount namespace of its own and
 * a umask of 0. The sources of ID-mapped ops arrive on SOCKET, in the plan's order.
 */
int mount_build_root(const struct plan *plan, int socket, struct error *err);

/* A detached copy of a bind's source, with its flags. ID_MAP is a user namespace, or -1. */
int mount_open_source(const struct mount_op *op, int id_map, int *tree, struct error *err);
