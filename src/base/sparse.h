/* Files with holes, of which a command can make any size at no cost. */
#pragma once

#include <sys/types.h>

/* Where the next data at or after AT starts in a file of that SIZE; SIZE if there is none. */
off_t sparse_next_data(int file, off_t at, off_t size);

/* Copies SIZE bytes to an empty file, and leaves holes as they are. Sets errno. */
int sparse_copy(int from, int to, off_t size);
