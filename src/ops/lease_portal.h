/* The file that tells portals which process a sandbox is. DIRECTORY is its HOST_PORTAL_INSTANCE. */
#pragma once

#include <sys/types.h>

#include "base/error.h"

int lease_describe_instance(const char *directory, pid_t process, struct error *err);

/* Keeps what the file says now, so that the second can put that back even while the lease ends. */
int lease_save_instance(const char *directory, struct error *err);
int lease_restore_instance(const char *directory, struct error *err);
