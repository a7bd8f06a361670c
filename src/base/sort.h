/* Sorting the lists of base/arena.h. */
#pragma once

#include <stdlib.h>

/* qsort() must not be given the NULL of an empty list. */
#define LIST_SORT(list, compare)                                                                   \
	((list).count                                                                              \
		 ? qsort((list).items, (list).count, sizeof(__typeof__(*(list).items)), compare)   \
		 : (void)0)
