/* Detached mounts. Without an error record, a failure returns -1 and sets errno. */
#pragma once

#include <fcntl.h>
#include <sys/mount.h>

#include "base/error.h"

#define FILESYSTEM_INERT (MOUNT_ATTR_NOSUID | MOUNT_ATTR_NODEV | MOUNT_ATTR_NOEXEC)

/* SETTINGS alternates keys and values (NULL for a flag), and ends with NULL. */
int filesystem_create(const char *type, const char *const *settings, unsigned int attributes);
/* The same, with another SOURCE than its type in the table of mounts. */
int filesystem_create_named(const char *type, const char *source, const char *const *settings,
			    unsigned int attributes);
int filesystem_create_devpts(void);
int filesystem_create_proc(int *tree, struct error *err);
/* A FUSE mount, whose requests wait on the DEVICE. */
int filesystem_create_served(int *tree, int *device, struct error *err);

/* A copy of what is at NAME in DIRECTORY, with all the mounts beneath it. */
int filesystem_clone(int directory, const char *name);
/* The same for the host's PATH, which must cross no link, with these ATTRIBUTES throughout. */
int filesystem_share(const char *path, struct mount_attr attributes, int *tree, struct error *err);

int filesystem_make_read_only(int tree, unsigned int flags);
/* Mounts TREE on what the descriptor PLACE refers to. */
int filesystem_attach(int tree, int place);
