/* What fortify's FUSE servers have in common. Each answers one request at a time. */
#pragma once

#define FUSE_USE_VERSION 35

#include <fuse_lowlevel.h>
#include <sys/stat.h>

#include "base/codec.h"

/* A server holds a descriptor for each file that the command has open. */
void served_raise_limits(void);
/* A session on the DEVICE of a mount that exists, or NULL. */
struct fuse_session *served_start(const struct fuse_lowlevel_ops *calls, void *owner, int device);
/* For the call "init". */
void served_negotiate(void *owner, struct fuse_conn_info *connection);

/* MEMORY, unless that is NULL: then the process ends. */
void *served_needed(void *memory) __attribute__((returns_nonnull));

/* The status of a file of the host's, as the command is to see it. */
struct stat served_status(const struct statx *status);
/* For utimensat(): what the call "setattr" asks for. */
void served_times(const struct stat *wanted, int fields, struct timespec times[2]);

void served_reply_read(fuse_req_t request, int fd, size_t size, off_t offset);
void served_reply_statfs(fuse_req_t request, int fd);
/* Whether a write through FILE goes to the end, wherever the host has moved that. */
bool served_appends(const struct fuse_file_info *file);
/* Returns a negative errno if it fails. */
ssize_t served_write(int fd, struct bytes bytes, off_t offset, bool appends);
void served_reply_write(fuse_req_t request, ssize_t written);
