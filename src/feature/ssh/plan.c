/* --ssh-agent: the agent's socket, and a ~/.ssh of the sandbox's own with copies in it. */
#include <errno.h>
#include <sys/stat.h>

#include "feature/ssh/ssh.h"
#include "plan/tree.h"

/*
 * For each setting, ssh takes the first value. The caller's sockets are not there, and it cannot
 * replace a file that is a mount.
 */
#define OVERRIDES                                                                                  \
	"IdentityAgent SSH_AUTH_SOCK\nControlMaster no\nControlPath none\nUpdateHostKeys no\n"

static int share_agent(struct planner *planner, const char *origin)
{
	const char *remedy = "start ssh-agent, set SSH_AUTH_SOCK to its socket, and run ssh-add";
	const struct host_path *agent = &ssh_facts(planner->facts)->agent;
	const char *inside = planner_runtime_path(planner, "ssh-agent");

	if (!agent->path) {
		error_set(planner->err, ENOENT, "%s: SSH_AUTH_SOCK is not set", origin);
		return error_remedy(planner->err, "%s", remedy);
	}
	TRY(planner_need_server(planner, agent, origin, remedy));
	planner_share_socket(planner, agent, inside, origin);
	planner_variable(planner, "SSH_AUTH_SOCK", inside, origin);
	if (planner_has_other_uid(planner))
		planner_warn(
			planner,
			arena_format(
				planner->arena,
				"%s: OpenSSH's agent answers only its own user, and the command runs as another",
				origin));
	return 0;
}

/* What the user has put at ~/.ssh itself comes first. Returns whether it is ours. */
static bool make_directory(struct planner *planner, const char *origin)
{
	const struct host_path *directory = &ssh_facts(planner->facts)->directory;
	const mount_list tree = planner_sorted_mounts(planner);
	const char *own = path_clean(
		planner->arena, path_join(planner->arena, planner->facts->caller.home, ".ssh"));
	const struct mount_op *holder = tree_holder(&tree, own);
	const bool is_the_hosts = holder && holder->kind == MOUNT_BIND &&
				  text_equal(holder->bind.source, holder->target);
	const char *target = is_the_hosts ? directory->path : own;

	if (!S_ISDIR(directory->mode) || tree_at(&tree, target))
		return false;
	if (is_the_hosts)
		planner_repeat_links(planner, directory, origin);
	planner_mount(planner, (struct mount_op){.kind = MOUNT_TMPFS,
						 .rank = RANK_DEFAULT,
						 .target = target,
						 .origin = origin,
						 .tmpfs = {.mode = 0700, .holds_copies = true}});
	return true;
}

static void add_configuration(struct planner *planner, const char *path, const char *origin)
{
	const char *text = "";

	LIST_EACH(file, ssh_facts(planner->facts)->files)
		if (text_equal(file->inside, path))
			text = file->bytes;
	planner_file(planner, path, arena_format(planner->arena, OVERRIDES "%s", text), origin);
}

int plan_ssh_agent(struct planner *planner)
{
	const struct ssh_facts *ssh = ssh_facts(planner->facts);
	const char *origin = planner_origin(planner, OPTION_SSH_AGENT);
	struct arena *arena = planner->arena;

	*ssh_plan_to_fill(planner->plan) =
		(struct ssh_plan){.settings = ssh->settings, .is_shared = origin != NULL};
	if (!origin)
		return 0;
	if (ssh->excess)
		return error_set(planner->err, E2BIG,
				 "%s: cannot copy %s: the limits are 1,000 files, of 16 MiB each",
				 origin, ssh->excess);
	TRY(share_agent(planner, origin));

	const mount_list tree = planner_sorted_mounts(planner);
	const char *own = path_clean(arena, path_join(arena, planner->facts->caller.home, ".ssh"));
	const char *configuration = path_join(arena, own, "config");
	const bool has_directory = make_directory(planner, origin);

	if (has_directory)
		add_configuration(planner, configuration, origin);
	LIST_EACH(file, ssh->files) {
		const struct mount_op *holder = tree_holder(&tree, file->inside);
		const bool has_room = path_beneath(file->inside, own)
					      ? has_directory
					      : !holder || holder->kind == MOUNT_TMPFS;

		if (has_room && !text_equal(file->inside, configuration))
			planner_secret(planner, file->inside, file->bytes, file->size, origin);
	}
	return 0;
}
