/*
 * glycin confines its decoders with bubblewrap, which cannot mount here, and in what it takes for a
 * developer's Flatpak not at all; see desktop_mark_as_flatpak(). So a script lies on each decoder
 * and confines it. Before version 2, glycin cannot do without /usr/bin/bwrap, so that is a script
 * too, which only starts them.
 */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fd.h"
#include "feature/desktop/glycin/glycin.h"
#include "feature/list.h"
#include "feature/outside/outside.h"
#include "plan/tree.h"
#include "probe/resolve.h"

#define ORIGIN "glycin's image decoders"
#define REAL_DECODERS "/run/fortify/decoders"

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
	const char *inside;    /* The directory of its decoders. */
	struct host_path host; /* The same. */
	text_list decoders;    /* Beneath it. */
	struct own_program confiner;
};

DECLARE_PART(facts, glycin_facts);

/* They lie in a directory for each version of their protocol. */
static void find_decoders(struct facts *facts, const char *system, const char *place)
{
	struct glycin_facts *glycin = glycin_facts_to_fill(facts);
	struct arena *arena = &facts->arena;
	const char *host = path_join(arena, system, place);
	const text_list versions = fd_list_directory(arena, AT_FDCWD, host, "");

	if (glycin->inside || versions.count == 0)
		return;
	glycin->inside = path_join(arena, "/usr", place);
	glycin->host = resolve_path(arena, host);
	LIST_EACH(version, versions) {
		const text_list names =
			fd_list_directory(arena, AT_FDCWD, path_join(arena, host, *version), "");

		LIST_EACH(name, names)
			LIST_ADD(arena, glycin->decoders, path_join(arena, *version, *name));
	}
}

static int probe(const struct policy *policy, struct facts *facts, struct error *err)
{
	struct glycin_facts *glycin = glycin_facts_to_fill(facts);
	struct arena *arena = &facts->arena;
	struct stat status;

	LIST_EACH(entry, facts->system) {
		const char *system = entry->host.path;

		if (!text_equal(entry->inside, "/usr") || entry->link_target || entry->host.error ||
		    access(path_join(arena, system, "share/glycin-loaders"), F_OK) < 0)
			continue;
		glycin->uses_bwrap = lstat(path_join(arena, system, "bin/bwrap"), &status) == 0 &&
				     S_ISREG(status.st_mode);
		glycin->confiner = probe_own_program(policy, facts);
		find_decoders(facts, system, "libexec/glycin-loaders");
		find_decoders(facts, system, "lib/glycin-loaders");
	}
	return 0;
}

static int confine_decoders(struct planner *planner, const struct glycin_facts *glycin)
{
	struct arena *arena = planner->arena;

	if (planner->facts->landlock_abi == 0 || glycin->confiner.may_lack_libraries) {
		planner_warn(planner,
			     arena_format(arena, ORIGIN " get no sandbox of their own, %s",
					  planner->facts->landlock_abi == 0
						  ? "since this kernel lacks Landlock"
						  : "which with --root takes the static fortify"));
		return 0;
	}
	planner_share(
		planner, &glycin->host,
		(struct mount_op){.target = REAL_DECODERS, .origin = ORIGIN, .read_only = true});
	LIST_EACH(name, glycin->decoders)
		planner_file(
			planner, path_join(arena, glycin->inside, *name),
			arena_format(arena, "#!" GLYCIN_CONFINER " " REAL_DECODERS "/%s\n", *name),
			ORIGIN)
			->file.mode = 0755;
	return plan_own_program(planner, &glycin->confiner, GLYCIN_CONFINER, ORIGIN);
}

static bool is_marked_as_flatpak(struct planner *planner)
{
	const mount_list ops = planner_sorted_mounts(planner);

	return tree_at(&ops, "/.flatpak-info");
}

/* With --nest, the real bubblewrap works. */
static int plan(struct planner *planner)
{
	const struct glycin_facts *glycin = glycin_facts(planner->facts);
	const bool nests = policy_get(planner->policy, OPTION_NEST);

	if (planner->plan->engine != ENGINE_NAMESPACES)
		return 0;
	if (glycin->uses_bwrap && !nests)
		planner_file(planner, "/usr/bin/bwrap", script, ORIGIN)->file.mode = 0755;
	return glycin->inside && (!nests || is_marked_as_flatpak(planner))
		       ? confine_decoders(planner, glycin)
		       : 0;
}

const struct feature glycin_feature = {
	.options = FEATURE_OPTIONS(OPTION_WAYLAND, OPTION_X11),
	.probe = probe,
	.plan[PLAN_SERVICES] = plan,
};
