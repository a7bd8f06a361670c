#include "feature/outside/probe.h"

#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"
#include "feature/outside/outside.h"
#include "plan/tree.h"
#include "probe/resolve.h"

enum {
	LARGEST_FORTIFY = 256 << 20
};

static bool is_in_writable_share(struct arena *arena, const struct plan *plan, const char *path)
{
	const mount_list *ops = &plan->spec.mounts;

	LIST_EACH(op, *ops) {
		const char *rest =
			tree_writes_host(op) ? path_beneath(path, op->bind.source) : NULL;

		if (rest && tree_holder(ops, path_join(arena, op->target, rest)) == op)
			return true;
	}
	return false;
}

bool outside_is_writable(struct arena *arena, const struct plan *plan, const struct host_path *host)
{
	LIST_EACH(link, host->links)
		if (is_in_writable_share(arena, plan, link->path))
			return true;
	return resolve_is_unsure(host->error) || is_in_writable_share(arena, plan, host->path);
}

const char *outside_search_path(struct arena *arena, const struct plan *plan, const char *search)
{
	const text_list directories = text_split(arena, search ? search : "/usr/bin:/bin", ":");
	text_list kept = {0};

	LIST_EACH(directory, directories) {
		/* With "..", it could cross a share that it does not end in. */
		if (**directory != '/' || strstr(*directory, "/.."))
			continue;

		const struct host_path found = resolve_path(arena, *directory);

		if (!outside_is_writable(arena, plan, &found))
			LIST_ADD(arena, kept, *directory);
	}
	/* An empty PATH would mean the working directory. */
	return kept.count > 0 ? text_join(arena, &kept, ":") : "/dev/null";
}

struct own_program probe_own_program(const struct policy *policy, struct facts *facts)
{
	struct own_program own = {.host = resolve_path(&facts->arena, "/proc/self/exe"),
				  .may_lack_libraries =
					  getauxval(AT_BASE) != 0 && policy_system(policy)};

	if (policy_get(policy, OPTION_USER) || facts->identity.method == IDS_FSU)
		own.copy = fd_read_file(&facts->arena, "/proc/self/exe", LARGEST_FORTIFY,
					&own.copy_size);
	return own;
}

int probe_outside(const struct policy *policy, struct facts *facts, struct error *err)
{
	struct outside_facts *outside = outside_facts_to_fill(facts);

	outside->client = probe_own_program(policy, facts);
	outside->has_login_scripts =
		!policy_system(policy) && access(OUTSIDE_LOGIN_SCRIPTS, F_OK) == 0;
	return 0;
}

static struct outside_program find(struct facts *facts, const struct plan *plan, const char *search,
				   const char *name)
{
	struct outside_program found = {.name = name, .host = resolve_program(facts, search, name)};

	if (!found.host.error && (!S_ISREG(found.host.mode) || access(found.host.path, X_OK) < 0))
		found.host.error = EACCES;
	found.is_writable =
		!found.host.error && outside_is_writable(&facts->arena, plan, &found.host);
	return found;
}

/* An entry of $BROWSER with arguments is left to xdg-open, which reads that variable too. */
static void find_browser(struct facts *facts, const struct plan *plan, const char *search)
{
	const char *chosen = facts_variable(facts, "BROWSER");
	text_list names = text_split(&facts->arena, chosen, ":");

	LIST_ADD(&facts->arena, names, OUTSIDE_OPENER);
	LIST_EACH(name, names) {
		outside_facts_to_fill(facts)->browser = find(facts, plan, search, *name);
		if (!outside_facts_to_fill(facts)->browser.host.error &&
		    !outside_facts_to_fill(facts)->browser.is_writable)
			return;
	}
}

int probe_outside_programs(const struct policy *policy, const struct plan *plan,
			   struct facts *facts, struct error *err)
{

	const char *search =
		outside_search_path(&facts->arena, plan, facts_variable(facts, "PATH"));

	outside_facts_to_fill(facts)->programs.count = 0;
	POLICY_EACH(setting, policy, OPTION_RUN_OUTSIDE)
		LIST_ADD(&facts->arena, outside_facts_to_fill(facts)->programs,
			 find(facts, plan, search,
			      text_split(&facts->arena, setting->text, " \t").items[0]));
	if (policy_get(policy, OPTION_OPEN_URL))
		find_browser(facts, plan, search);
	return 0;
}
