/*
 * GTK's image library, glycin, starts each of its loaders with bubblewrap, which cannot mount here.
 * It looks only in /bin and /usr/bin, and before version 2 it has no other way. So a script takes
 * bubblewrap's place, and starts the loaders as plain processes of the sandbox. Where there is a
 * /.flatpak-info, glycin goes by that; see desktop_mark_as_flatpak().
 */
#include <sys/stat.h>
#include <unistd.h>

#include "feature/desktop/desktop.h"
#include "feature/list.h"

/* Any other caller would get less confinement than it asks for, so it fails, as it would have. */
static const char script[] =
	"#!/bin/sh\n"
	"case $* in '--unshare-all --die-with-parent --chdir / '*' --tmpfs /tmp-home '*' --seccomp '*)\n"
	"	while [ \"$1\" != --seccomp ]; do shift || exit; done\n"
	"	shift 2; cd / && exec \"$@\"\n"
	"esac\n"
	"echo 'bwrap: No permissions to create a new namespace; give fortify --nest' >&2\n"
	"exit 1\n";

struct glycin_facts {
	bool uses_bwrap;
};

DECLARE_PART(facts, glycin_facts);

static int probe(const struct policy *policy, struct facts *facts, struct error *err)
{
	struct arena *arena = &facts->arena;
	struct stat status;

	LIST_EACH(entry, facts->system)
		if (text_equal(entry->inside, "/usr") && !entry->link_target && !entry->host.error)
			glycin_facts_to_fill(facts)->uses_bwrap =
				access(path_join(arena, entry->host.path, "share/glycin-loaders"),
				       F_OK) == 0 &&
				lstat(path_join(arena, entry->host.path, "bin/bwrap"), &status) ==
					0 &&
				S_ISREG(status.st_mode);
	return 0;
}

static int plan(struct planner *planner)
{
	if (glycin_facts(planner->facts)->uses_bwrap &&
	    planner->plan->engine == ENGINE_NAMESPACES && !policy_get(planner->policy, OPTION_NEST))
		planner_file(planner, "/usr/bin/bwrap", script, "glycin's image loaders")
			->file.mode = 0755;
	return 0;
}

const struct feature glycin_feature = {
	.options = FEATURE_OPTIONS(OPTION_WAYLAND, OPTION_X11),
	.probe = probe,
	.plan[PLAN_SERVICES] = plan,
};
