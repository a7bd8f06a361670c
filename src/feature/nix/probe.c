/* The caller's Nix profiles: links in the home that lead into the store. */
#include <sys/stat.h>

#include "base/path.h"
#include "probe/probe.h"
#include "probe/resolve.h"

static void add_profile(struct facts *facts, const char *directory, const char *name)
{
	struct arena *arena = &facts->arena;
	const char *path = path_clean(arena, path_join(arena, directory, name));
	const struct host_path host = resolve_path(arena, path);
	const char *in_store = path_beneath(host.path, facts_nix_store(facts));

	if (S_ISDIR(host.mode) && in_store)
		LIST_ADD(
			arena, facts->nix_profiles,
			(struct system_path){path, host, path_join(arena, "/nix/store", in_store)});
}

void probe_nix(struct facts *facts)
{
	if (!facts_nix_store(facts))
		return;

	const char *state = facts_variable(facts, "XDG_STATE_HOME");

	add_profile(facts, facts->caller.home, ".nix-profile");
	if (state && state[0] == '/')
		add_profile(facts, state, "nix/profile");
	else
		add_profile(facts, facts->caller.home, ".local/state/nix/profile");
}
