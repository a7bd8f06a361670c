/* What not everyone may read in /etc. It is hidden from a command that stays root. */
#include <errno.h>
#include <fts.h>
#include <sys/stat.h>

#include "base/text.h"
#include "plan/tree.h"
#include "probe/probe.h"

static bool is_public(const struct stat *status)
{
	const mode_t needed = S_ISDIR(status->st_mode) ? S_IROTH | S_IXOTH : S_IROTH;

	return (status->st_mode & needed) == needed;
}

void probe_roots_secrets(const struct plan *plan, struct facts *facts)
{
	if (!facts->root.is_privileged || plan->ids.host_uid != 0)
		return;

	const struct mount_op *etc = tree_holder(&plan->spec.mounts, "/etc");

	if (!etc || etc->kind != MOUNT_BIND || !etc->read_only ||
	    !text_equal(etc->bind.source, etc->target))
		return;

	FTS *walk = fts_open((char *[]){(char *)"/etc", NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);

	for (FTSENT *entry; walk && (entry = fts_read(walk));) {
		if ((entry->fts_info != FTS_D && entry->fts_info != FTS_F) ||
		    is_public(entry->fts_statp) ||
		    tree_holder(&plan->spec.mounts, entry->fts_path) != etc ||
		    tree_at(&plan->spec.mounts, entry->fts_path))
			continue;
		fts_set(walk, entry, FTS_SKIP);
		LIST_ADD(&facts->arena, facts->covers,
			 (struct cover){.kind = COVER_HIDE,
					.path = arena_text(&facts->arena, entry->fts_path),
					.origin = ORIGIN_DEFAULT,
					.mode = entry->fts_statp->st_mode,
					.is_optional = true,
					.is_implicit = true,
					.cause = CAUSE_DEFAULT});
	}
	if (walk)
		fts_close(walk);
	else
		probe_doubt(facts, "/etc", errno);
}
