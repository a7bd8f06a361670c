/* Where --persist keeps its paths, and what they are. A sandbox has made them, so no link is
 * followed. */
#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"
#include "feature/image/image.h"
#include "feature/stage/stage.h"
#include "feature/state/state.h"
#include "probe/probe.h"
#include "probe/resolve.h"
#include "probe/system.h"
#include "store/stage.h"
#include "store/state.h"

#define STATES "fortify/state"

struct host_path probe_states(struct facts *facts)
{
	return probe_data_path(facts, STATES);
}

static bool is_named_like_a_file(const char *name)
{
	return fnmatch("@(?*.*|*rc|*history)", name, FNM_EXTMATCH) == 0;
}

static bool is_directory(const char *kept, const struct host_path *host,
			 const struct setting *setting)
{
	AUTO_CLOSE int found = fd_open_exact(kept, O_PATH | O_NOFOLLOW);
	struct stat status;

	if (fstat(found, &status) == 0)
		return S_ISDIR(status.st_mode);
	if (option_id(setting->option) == OPTION_PERSIST_FILE)
		return false;
	if (text_equal(strrchr(setting->text, '/'), "/"))
		return true;
	return host->error ? !is_named_like_a_file(path_name(kept)) : S_ISDIR(host->mode);
}

static const char *beneath_home(struct facts *facts, const char *typed)
{
	struct arena *arena = &facts->arena;
	const char *absolute =
		path_absolute(arena, typed, facts->caller.directory, facts->caller.home);
	const char *path = absolute ? path_clean(arena, absolute) : "/";
	const char *rest = path_beneath(path, path_clean(arena, facts->caller.home));

	return rest ? rest : path_beneath(probe_system_follow(facts, path), facts->home.path);
}

static const char *name_tree(const struct policy *policy, struct facts *facts)
{
	const struct identity_facts *identity = &facts->identity;

	if (identity->method == IDS_CALLER)
		return STATE_OWN_TREE;
	if (identity->account)
		return arena_format(&facts->arena, STATE_USER_TREE "%u", identity->uid);
	return arena_format(&facts->arena, "%s%d",
			    identity->method == IDS_FSU ? STATE_FSU_TREE : STATE_IDENTITY_TREE,
			    (int)policy_get(policy, OPTION_IDENTITY)->number);
}

void probe_state(const struct policy *policy, struct facts *facts)
{
	struct state_facts *state = state_facts_to_fill(facts);
	struct arena *arena = &facts->arena;
	const char *name = policy_get(policy, OPTION_STATE)->text;

	if (policy->has_state_per_checkout) {
		state->checkout = state_find_checkout(facts);
		name = state_name_in(arena, name, state->checkout);
	}
	state->directory = probe_data_path(facts, path_join(arena, STATES, name));
	state->tree = name_tree(policy, facts);

	const char *tree = path_join(arena, state->directory.path, state->tree);

	POLICY_EACH_WITH(setting, policy, persists) {
		struct persisted path = {.setting = setting,
					 .rest = beneath_home(facts, setting->text)};

		path.is_directory =
			path.rest &&
			(!*path.rest || is_directory(path_join(arena, tree, path.rest),
						     facts_path(facts, policy, setting), setting));
		LIST_ADD(arena, state->paths, path);
	}
}

void probe_login(const struct policy *policy, struct facts *facts)
{
	POLICY_EACH(setting, policy, OPTION_PERSIST_LOGIN) {
		const size_t length = strcspn(setting->text, "#");
		const char *typed = arena_copy(&facts->arena, setting->text, length);

		LIST_ADD(&facts->arena, state_facts_to_fill(facts)->logins,
			 (struct login_part){.setting = setting,
					     .rest = beneath_home(facts, typed),
					     .key = text_after(setting->text + length, "#")});
	}
}

void probe_rescue(const struct policy *policy, struct facts *facts)
{
	if (policy_get(policy, OPTION_RESCUE) || policy_get(policy, OPTION_SHARE_ARGS) ||
	    policy_service(policy, OPTION_WAYLAND) || policy_service(policy, OPTION_X11))
		rescue_facts_to_fill(facts)->states = probe_states(facts);
}

static void hide(struct facts *facts, struct host_path states, const char *origin)
{
	LIST_ADD(&facts->arena, facts->covers,
		 (struct cover){.kind = COVER_HIDE,
				.path = states.path,
				.origin = origin,
				.mode = states.mode,
				.is_implicit = true});
}

/* Another launch may have another $XDG_DATA_HOME, most likely none. */
void probe_state_covers(const struct plan *plan, struct facts *facts)
{
	bool shares = false;

	LIST_EACH(op, plan->spec.mounts)
		shares |= op->kind == MOUNT_BIND && op->rank == RANK_ASKED;
	if (!shares)
		return;
	hide(facts, probe_states(facts), "fortify's states");
	hide(facts, probe_stages(facts), "fortify's stages");
	hide(facts, images_directory(facts), "fortify's images");
	if (!facts_variable(facts, "XDG_DATA_HOME"))
		return;
	hide(facts, resolve_typed(facts, "~/.local/share/" STATES), "fortify's states");
	hide(facts, resolve_typed(facts, "~/.local/share/" STAGES), "fortify's stages");
}
