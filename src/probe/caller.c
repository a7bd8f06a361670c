/* Who is calling, from where, with which descriptors. */
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/path.h"
#include "base/text.h"
#include "probe/accounts.h"
#include "probe/probe.h"

static const char *first_of(const char *first, const char *second, const char *last)
{
	if (first && *first)
		return first;
	return second && *second ? second : last;
}

/* Containers give "/" to a UID without an account, and nothing can be mounted there for it. */
static const char *usable_home(struct arena *arena, const char *home)
{
	const bool is_usable = home && home[0] == '/' && !text_equal(path_clean(arena, home), "/");

	/* Helpers need it after their variables are wiped. */
	return is_usable ? arena_text(arena, home) : NULL;
}

static void probe_descriptor(struct facts *facts, int number)
{
	struct stat status;
	bool is_open = fstat(number, &status) == 0;

	LIST_ADD(&facts->arena, facts->caller.descriptors,
		 (struct descriptor_facts){.number = number,
					   .is_open = is_open,
					   .is_directory = is_open && S_ISDIR(status.st_mode)});
}

static void probe_account(struct facts *facts)
{
	struct caller_facts *caller = &facts->caller;
	struct arena *arena = &facts->arena;

	facts->accounts = accounts_list(arena, "/", "passwd");
	facts->groups = accounts_list(arena, "/", "group");

	const struct named_id *found = facts_name(&facts->accounts, caller->uid);
	const struct named_id *group = facts_name(&facts->groups, caller->gid);
	const struct account user = accounts_parse(
		found ? (char *)arena_format(arena, "%s:::%s", found->name, found->rest) : NULL);

	caller->user = first_of(user.fields[ACCOUNT_NAME], facts_variable(facts, "USER"), "user");
	caller->group = group ? group->name : caller->user;
	caller->full_name = first_of(user.fields[ACCOUNT_FULL_NAME], NULL, "");
	caller->shell =
		first_of(facts_variable(facts, "SHELL"), user.fields[ACCOUNT_SHELL], "/bin/sh");
	caller->accounts_home = usable_home(arena, user.fields[ACCOUNT_HOME]);
	caller->home = first_of(usable_home(arena, facts_variable(facts, "HOME")),
				caller->accounts_home, "/home/user");
}

static void probe_groups(struct facts *facts)
{
	const int count = getgroups(0, NULL);
	gid_t *groups =
		count > 0 ? arena_alloc(&facts->arena, (size_t)count * sizeof(gid_t)) : NULL;

	for (int i = 0, found = groups ? getgroups(count, groups) : 0; i < found; i++)
		if (groups[i] != facts->caller.gid)
			LIST_ADD(&facts->arena, facts->caller.groups, groups[i]);
}

void probe_caller(const struct policy *policy, struct facts *facts)
{
	struct caller_facts *caller = &facts->caller;
	struct arena *arena = &facts->arena;
	char directory[PATH_MAX];

	caller->uid = geteuid();
	caller->gid = getegid();
	caller->environment = environ;
	caller->umask = umask(0);
	umask(caller->umask);
	probe_account(facts);
	probe_groups(facts);
	if (getcwd(directory, sizeof(directory)))
		caller->directory = arena_text(arena, directory);

	for (int number = STDIN_FILENO; number <= STDERR_FILENO; number++)
		probe_descriptor(facts, number);
	POLICY_EACH(setting, policy, OPTION_KEEP_FD)
		probe_descriptor(facts, (int)setting->number);
}
