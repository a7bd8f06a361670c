/* A module for the subid line of nsswitch.conf, which gives the account "tester" its ranges. */
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum {
	FOUND,
	UNKNOWN_USER,
	KIND_UID = 1,
	COUNT = 1000,
};

struct range {
	unsigned long start, count;
};

int shadow_subid_has_range(const char *owner, unsigned long start, unsigned long count, int kind,
			   bool *has);
int shadow_subid_list_owner_ranges(const char *owner, int kind, struct range **ranges, int *count);
int shadow_subid_find_subid_owners(unsigned long id, int kind, unsigned int **owners, int *count);
void shadow_subid_free(void *memory);

static unsigned long start_of(int kind)
{
	return kind == KIND_UID ? 700000 : 800000;
}

int shadow_subid_has_range(const char *owner, unsigned long start, unsigned long count, int kind,
			   bool *has)
{
	*has = strcmp(owner, "tester") == 0 && start >= start_of(kind) &&
	       start + count <= start_of(kind) + COUNT;
	return FOUND;
}

int shadow_subid_list_owner_ranges(const char *owner, int kind, struct range **ranges, int *count)
{
	*count = 0;
	*ranges = strcmp(owner, "tester") == 0 ? malloc(sizeof(**ranges)) : NULL;
	if (!*ranges)
		return UNKNOWN_USER;
	(*ranges)[(*count)++] = (struct range){.start = start_of(kind), .count = COUNT};
	return FOUND;
}

int shadow_subid_find_subid_owners(unsigned long id, int kind, unsigned int **owners, int *count)
{
	*owners = NULL;
	*count = 0;
	return FOUND;
}

void shadow_subid_free(void *memory)
{
	free(memory);
}
