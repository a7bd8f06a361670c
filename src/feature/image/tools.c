/* An image is hostile, so the programs that fetch and unpack it run in sandboxes. */
#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/process.h"
#include "base/search_path.h"
#include "base/status.h"
#include "feature/image/parts.h"
#include "run/run.h"
#include "store/prune.h"

#define ARCHIVE "/run/fortify/archive"
#define WORKPLACE "/run/fortify/workplace"

enum {
	PROGRESS_MS = 2000,
	LONGEST_COMPLAINT = 16 << 20,
};

/* Where skopeo looks for settings and logins: beneath what VARIABLE names, or else OTHERWISE. */
static const struct {
	const char *variable, *otherwise, *rest;
} settings[] = {
	{.variable = "REGISTRY_AUTH_FILE", .rest = ""},
	{.variable = "XDG_RUNTIME_DIR", .rest = "containers/auth.json"},
	{.variable = "XDG_CONFIG_HOME", .rest = "containers"},
	{.variable = "HOME", .otherwise = "~", .rest = ".config/containers"},
	{.variable = "DOCKER_CONFIG", .otherwise = "~/.docker", .rest = "config.json"},
	{.variable = "CONTAINERS_REGISTRIES_CONF", .rest = ""},
	{.variable = "SSL_CERT_FILE", .rest = ""},
	{.variable = "SSL_CERT_DIR", .rest = ""},
};

static void announce(const void *listener, const struct plan *plan)
{
}

static void notify(const void *listener, enum run_voice voice, const char *text)
{
}

static _Noreturn void launch(const struct policy *policy, pid_t parent, int output)
{
	const struct run_request request = {
		.policy = policy, .softest = RUN_WARNING, .announce = announce, .notify = notify};
	const int input = fd_from_bytes("", 0);
	struct run_outcome outcome;
	struct error err;

	if (prctl(PR_SET_PDEATHSIG, SIGKILL) < 0 || getppid() != parent ||
	    dup2(input, STDIN_FILENO) < 0 || dup2(output, STDOUT_FILENO) < 0 ||
	    dup2(output, STDERR_FILENO) < 0 || fd_close_others(NULL, 0) < 0)
		_exit(STATUS_SETUP);
	umask(S_IWGRP | S_IWOTH); /* For the directories that an archive does not list. */
	if (run_policy(&request, &outcome, &err) == 0)
		_exit(status_of_wait(outcome.wait_status));
	dprintf(STDERR_FILENO, "%s\n", text_of_error(&(struct arena){0}, &err));
	_exit(STATUS_SETUP);
}

/*
 * skopeo gives it as the msg of a log's entry. Returns NULL if tar has only left devices out, which
 * no sandbox can make or use.
 */
static const char *find_cause(struct arena *arena, int output)
{
	const char *said = lseek(output, 0, SEEK_SET) < 0
				   ? NULL
				   : fd_read_all(arena, output, LONGEST_COMPLAINT, NULL);
	const text_list lines = text_split(arena, said, "\n");

	LIST_EACH(line, lines)
		if (strstr(*line, "level=fatal msg="))
			return strchr(strstr(*line, " msg="), '=') + 1;
	LIST_EACH(line, lines)
		if (fnmatch("*tar: @(*: Cannot mknod: *|Removing leading *|Exiting with failure *)",
			    *line, FNM_EXTMATCH) != 0)
			return *line;
	return lines.count > 1 && strstr(lines.items[lines.count - 1], "Exiting")
		       ? NULL
		       : "it gave no reason";
}

/* Unless WORKPLACE is NULL, PROGRESS hears how that grows. */
static int run_tool(struct policy *policy, const char *workplace, struct image_progress progress,
		    struct error *err)
{
	struct arena *arena = &policy->arena;
	const char *name = policy->command.items[0];
	AUTO_CLOSE int output = fd_from_bytes("", 0);
	const pid_t parent = getpid();
	int status = 0;

	if (search_path_find(arena, name, &policy->command.items[0], err) < 0)
		return err->code == ENOENT ? error_remedy(err, "install it: apt install %s", name)
					   : -err->code;
	TRY(policy_add(policy, OPTION_RO, policy->command.items[0], NULL, err));
	TRY(policy_add(policy, OPTION_ENV, "LC_ALL=C", NULL, err));
	TRY(policy_add(policy, OPTION_PROC, "none", NULL, err));

	const pid_t child = output < 0 ? -1 : fork();

	if (child < 0)
		return error_errno(err, "cannot run %s", name);
	if (child == 0)
		launch(policy, parent, output);
	while ((status = process_await(child, workplace ? PROGRESS_MS : -1)) < 0 && workplace)
		progress.say(progress.listener, arena_format(arena, "fetched %" PRId64 " MiB",
							     prune_measure(workplace) >> 20));

	const char *cause = status == 0 ? NULL : find_cause(arena, output);

	if (!cause)
		return 0;
	error_set(err, EIO, "%s failed: %.600s", name, cause);
	return strstr(cause, "Cannot change ownership")
		       ? error_remedy(err,
				      "that takes a longer range in /etc/subuid and /etc/subgid")
		       : -EIO;
}

static int share_logins(struct facts *facts, struct policy *policy, struct error *err)
{
	struct arena *arena = &policy->arena;
	const char *without_session =
		arena_format(arena, "/run/containers/%u/auth.json", facts->caller.uid);

	for (size_t i = 0; i < COUNT_OF(settings); i++) {
		const char *value = facts_nonempty_variable(facts, settings[i].variable);
		const char *top = value ? value : settings[i].otherwise;
		const char *path =
			top ? path_absolute(arena, path_join(arena, top, settings[i].rest), NULL,
					    facts->caller.home)
			    : NULL;

		if (!path || access(path, R_OK) < 0)
			continue;
		TRY(policy_add(policy, OPTION_RO, path, NULL, err));
		TRY(policy_add(policy, OPTION_ENV, settings[i].variable, NULL, err));
	}
	if (!facts_variable(facts, "XDG_RUNTIME_DIR") && access(without_session, R_OK) == 0)
		TRY(policy_add(
			policy, OPTION_RO_AT, without_session,
			arena_format(arena, "/run/user/%u/containers/auth.json", facts->caller.uid),
			err));
	TRY(policy_add(policy, OPTION_ENV, "*_proxy", NULL, err));
	return policy_add(policy, OPTION_ENV, "*_PROXY", NULL, err);
}

int tools_fetch(struct facts *facts, const struct reference *reference, const char *workplace,
		struct image_progress progress, struct error *err)
{
	AUTO_POLICY struct policy policy = {0};
	struct arena *arena = &policy.arena;

	policy.command = text_split(
		arena,
		"skopeo --tmpdir " WORKPLACE
		" copy --quiet --remove-signatures --dest-oci-accept-uncompressed-layers",
		" ");
	LIST_ADD(arena, policy.command,
		 reference->transport ? arena_format(arena, "%s" ARCHIVE "%s", reference->transport,
						     reference->tag)
				      : arena_format(arena, "docker://%s", reference->name));
	LIST_ADD(arena, policy.command, "oci:" WORKPLACE "/layout:image");
	TRY(policy_add(&policy, OPTION_RW_AT, workplace, WORKPLACE, err));
	if (reference->transport) {
		TRY(policy_add(&policy, OPTION_RO_AT, reference->host.path, ARCHIVE, err));
	} else {
		TRY(policy_add(&policy, OPTION_NET, NULL, NULL, err));
		TRY(share_logins(facts, &policy, err));
	}
	return run_tool(&policy, workplace, progress, err);
}

static int give_owners(const struct policy *policy, struct facts *facts, struct error *err)
{
	owners_probe(facts);
	return 0;
}

int tools_unpack(const char *archive, const char *directory, struct error *err)
{
	static const struct feature owners = {.probe = give_owners};
	AUTO_POLICY struct policy policy = {.extra_feature = &owners};

	policy.command = text_split(
		&policy.arena,
		"tar --extract --same-permissions --same-owner --numeric-owner --warning=none "
		"--file " ARCHIVE " --directory " WORKPLACE,
		" ");
	TRY(policy_add(&policy, OPTION_RO_AT, archive, ARCHIVE, err));
	TRY(policy_add(&policy, OPTION_RW_AT, directory, WORKPLACE, err));
	TRY(policy_add(&policy, OPTION_ALLOW_SETUID, NULL, NULL, err));
	return run_tool(&policy, NULL, (struct image_progress){0}, err);
}
