/* Where a directory's stage is, and what would be in an overlay's way. */
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include "base/fd.h"
#include "base/mount_table.h"
#include "base/path.h"
#include "base/text.h"
#include "feature/stage/stage.h"
#include "probe/probe.h"
#include "store/stage.h"

enum {
	/* A launch must not take longer in a larger tree. */
	MOST_LOOKS = 64,
	MOST_NAMED = 3,
};

struct host_path probe_stages(struct facts *facts)
{
	return probe_data_path(facts, STAGES);
}

static bool can_be_copied(const struct facts *facts, const char *path)
{
	struct stat status;

	return lstat(path, &status) < 0 ||
	       (status.st_uid == facts->caller.uid && status.st_gid == facts->caller.gid &&
		lgetxattr(path, "system.posix_acl_access", NULL, 0) <= 0 &&
		(!S_ISDIR(status.st_mode) ||
		 lgetxattr(path, "system.posix_acl_default", NULL, 0) <= 0));
}

static void find_unwritable(struct facts *facts, const char *directory)
{
	const text_list names = fd_list_directory(&facts->arena, AT_FDCWD, directory, "");
	text_list *found = &stage_facts_to_fill(facts)->unwritable;

	for (size_t i = 0; i < names.count && i < MOST_LOOKS && found->count < MOST_NAMED; i++)
		if (!can_be_copied(facts, path_join(&facts->arena, directory, names.items[i])))
			LIST_ADD(&facts->arena, *found, names.items[i]);
}

void probe_stage(const struct policy *policy, struct facts *facts)
{
	const struct setting *name = policy_get(policy, OPTION_STAGE_NAME);
	const char *directory = facts_path(facts, policy, policy_get(policy, OPTION_STAGE))->path;
	struct stage_facts *stage = stage_facts_to_fill(facts);
	struct arena *arena = &facts->arena;
	const mount_table mounts = mount_table_read(arena, AT_FDCWD, "/proc/self/mounts");
	struct stage found;
	struct error ignored;

	stage->name = name ? name->text : STAGE_DEFAULT_NAME;
	/* The launch looks again, and compares. */
	stage_for(arena, probe_stages(facts).path, directory, stage->name, &found, &ignored);
	stage->path = found.path;
	stage->layers = path_join(arena, stage->path, STAGE_LAYERS);
	LIST_EACH(entry, mounts)
		if (path_beneath(entry->path, directory) && !text_equal(entry->path, directory))
			stage->mount = entry->path;
	if (!facts->root.is_privileged)
		find_unwritable(facts, directory);
}
