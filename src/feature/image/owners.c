/*
 * An image's root is the caller. Its other IDs are the caller's subordinate ones; for root, those
 * from ID_RANGE_BASE. That is so on the disk too: in the layers, and in a share until the exit.
 */
#include <errno.h>
#include <inttypes.h>

#include "base/program.h"
#include "base/text.h"
#include "feature/image/parts.h"
#include "ns/ids.h"
#include "probe/probe.h"
#include "run/ids/subuid.h"

enum {
	HIGHEST_ID = 65535,
	/* Where IDs are short, the gap lies beneath these, among which is nobody's. */
	FIRST_HIGH_ID = 50000,
	HIGH_IDS = HIGHEST_ID + 1 - FIRST_HIGH_ID,
	FEWEST_LOW_IDS = 2000,
};

/* The top of the range is left to --identity, whose homes must stay closed. */
static int make_map(struct facts *facts, bool of_groups, const char **map, struct error *err)
{
	const id_t own = of_groups ? facts->caller.gid : facts->caller.uid;
	int64_t start = 0;
	int64_t count = 0;

	TRY(probe_subordinate_range(facts, of_groups, &start, &count, err));
	count -= IDENTITY_COUNT;
	if (count < HIGH_IDS + FEWEST_LOW_IDS) {
		error_set(err, ERANGE, "your range of subordinate IDs is too small");
		return error_remedy(err, "have it made 65536 long");
	}
	*map = count >= HIGHEST_ID
		       ? arena_format(&facts->arena, "0 %u 1 1 %" PRId64 " %" PRId64, own, start,
				      count)
		       : arena_format(&facts->arena,
				      "0 %u 1 1 %" PRId64 " %" PRId64 " %d %" PRId64 " %d", own,
				      start, count - HIGH_IDS, FIRST_HIGH_ID,
				      start + count - HIGH_IDS, HIGH_IDS);
	return 0;
}

const char *owners_probe(struct facts *facts)
{
	struct identity_facts *identity = &facts->identity;
	struct error err;

	identity->is_system = true;
	if (facts->caller.uid == 0)
		return NULL;
	if (make_map(facts, false, &identity->uid_map, &err) == 0 &&
	    make_map(facts, true, &identity->gid_map, &err) == 0) {
		/* The kernel counts the processes of each UID by themselves. */
		facts->kernel.counts_processes = false;
		return NULL;
	}
	identity->uid_map = NULL;
	return text_of_error(&facts->arena, &err);
}

int owners_join(const struct image_store *store, struct error *err)
{
	return store->ids.uid_map ? subuid_join(&store->ids, err) : 0;
}

struct call {
	const struct image_store *store;
	int (*function)(const void *argument, struct error *err);
	const void *argument;
};

static int join_and_call(const void *self, struct error *err)
{
	const struct call *call = self;

	TRY(call->store->ids.uid_map ? owners_join(call->store, err) : ids_gain_access(err));
	return call->function(call->argument, err);
}

int owners_call(const struct image_store *store,
		int (*function)(const void *argument, struct error *err), const void *argument,
		struct error *err)
{
	return program_call(
		join_and_call,
		&(struct call){.store = store, .function = function, .argument = argument}, err);
}
