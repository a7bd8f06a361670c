/* Writing a file so that a reader finds all of the old one, or all of the new. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "base/error.h"

struct whole_file {
	int directory; /* For relative paths, or AT_FDCWD. */
	const char *path;
	const char *draft; /* A path beside it that nobody else writes meanwhile. */
	mode_t mode;
	bool is_synced; /* Its bytes are on the disk before it has its name. */
};

/* Returns -1 with errno set if it cannot, and then leaves no draft. */
int whole_file_write(const struct whole_file *file, const void *bytes, size_t size);
/* The same, with an error that names the path. */
int whole_file_save(const struct whole_file *file, const void *bytes, size_t size,
		    struct error *err);
