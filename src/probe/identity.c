/* Which UID --identity or --user means. */
#include <errno.h>
#include <string.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/program.h"
#include "base/text.h"
#include "probe/accounts.h"
#include "probe/probe.h"
#include "probe/resolve.h"

#define LARGEST_ID ((int64_t)UINT32_MAX - 1)

enum {
	LARGEST_SETTINGS = 1 << 20
};

/* Whether a module has the subordinate IDs. newuidmap then pays no heed to the files. */
static bool nss_has_ranges(struct arena *arena)
{
	char *rest = fd_read_file(arena, "/etc/nsswitch.conf", LARGEST_SETTINGS, NULL);

	for (char *line; (line = strsep(&rest, "\n"));) {
		if (strncasecmp(line, "subid:", strlen("subid:")) != 0)
			continue;

		const text_list words = text_split(arena, line, ": \t\r");

		if (words.count > 1)
			return !text_equal(words.items[1], "files");
	}
	return false;
}

/* getsubids prints a line "INDEX: NAME START COUNT" for each range. */
static int ask_for_range(struct facts *facts, bool of_groups, struct account *range,
			 struct error *err)
{
	const char *user = facts->caller.user;
	const char *said = NULL;

	if (program_run(&facts->arena,
			(const char *[]){"getsubids", of_groups ? "-g" : user,
					 of_groups ? user : NULL, NULL},
			&said, err) < 0 &&
	    !said)
		return error_remedy(err, "install it: apt install uidmap");

	const text_list lines = text_split(&facts->arena, said, "\n");

	LIST_EACH(line, lines) {
		const text_list words = text_split(&facts->arena, *line, " ");

		if (words.count < 4 || !text_equal(words.items[0], "0:"))
			continue;
		*range = (struct account){.fields = {user, words.items[words.count - 2],
						     words.items[words.count - 1]}};
		return 0;
	}
	error_set(err, ENOENT, "getsubids gives %s no range: %s", user, said);
	return error_remedy(
		err,
		"have one made in the service that the subid line of /etc/nsswitch.conf names");
}

static int read_range(struct facts *facts, const char *file, struct account *range,
		      struct error *err)
{
	const struct caller_facts *caller = &facts->caller;
	struct arena *arena = &facts->arena;

	*range = accounts_find(arena, file, ACCOUNT_NAME, caller->user);
	if (!range->fields[0])
		*range = accounts_find(arena, file, ACCOUNT_NAME,
				       arena_format(arena, "%u", caller->uid));
	if (range->fields[0])
		return 0;
	error_set(err, ENOENT, "%s gives %s no range", file, caller->user);
	return error_remedy(
		err,
		"as root, with a range that is free: usermod --add-subuids 100000-165535 --add-subgids 100000-165535 %s",
		text_quote(arena, caller->user));
}

static const char *source_of_range(struct facts *facts, bool of_groups)
{
	return nss_has_ranges(&facts->arena) ? "getsubids"
	       : of_groups		     ? "/etc/subgid"
					     : "/etc/subuid";
}

int probe_subordinate_range(struct facts *facts, bool of_groups, int64_t *start, int64_t *count,
			    struct error *err)
{
	const char *file = source_of_range(facts, of_groups);
	struct account range = {0};

	if (resolve_own_program(facts, "newuidmap").error == ENOENT) {
		error_set(err, ENOENT, "newuidmap is not on PATH");
		return error_remedy(err, "install it: apt install uidmap");
	}
	TRY(*file == '/' ? read_range(facts, file, &range, err)
			 : ask_for_range(facts, of_groups, &range, err));
	if (!range.fields[2] || !text_to_number(range.fields[1], LARGEST_ID, start) ||
	    !text_to_number(range.fields[2], LARGEST_ID - *start, count))
		return error_set(err, EINVAL, "the line for %s in %s is not NAME:START:COUNT",
				 facts->caller.user, file);
	return 0;
}

/* Containers use a range from its bottom, so identities count from the top of the first one. */
static int find_subordinate(struct facts *facts, bool of_groups, int64_t number, id_t *id,
			    struct error *err)
{
	int64_t start = 0;
	int64_t count = 0;

	TRY(probe_subordinate_range(facts, of_groups, &start, &count, err));
	if (number >= count) {
		error_set(err, ERANGE, "your range in %s has only %d IDs",
			  source_of_range(facts, of_groups), (int)count);
		return error_remedy(err, "choose a number below that");
	}
	*id = (id_t)(start + count - 1 - number);
	return 0;
}

static int probe_subuid(struct facts *facts, int64_t number, struct error *err)
{
	struct identity_facts *identity = &facts->identity;

	TRY(find_subordinate(facts, false, number, &identity->uid, err));
	TRY(find_subordinate(facts, true, number, &identity->gid, err));
	identity->home = probe_data_path(
		facts, arena_format(&facts->arena, "fortify/identities/%d", (int)number));
	return 0;
}

/* Only fsu can read /etc/fsurc. Given just a number, it prints the UID and changes nothing. */
static int probe_fsu(struct facts *facts, int64_t number, struct error *err)
{
	struct identity_facts *identity = &facts->identity;
	struct arena *arena = &facts->arena;
	const char *said = NULL;
	int64_t uid = 0;

	if (program_run(arena,
			(const char *[]){"fsu", arena_format(arena, "%d", (int)number), NULL},
			&said, err) < 0)
		return err->code == ENOENT
			       ? error_remedy(err, "install it: make fsu; sudo make install-fsu")
			       : -err->code;
	if (!text_to_number(said, LARGEST_ID, &uid))
		return error_set(err, EPROTO, "the fsu on PATH is not fortify's: it said \"%s\"",
				 said);
	identity->uid = identity->gid = (uid_t)uid;
	identity->home = resolve_path(arena, path_join(arena, "/var/lib/fortify", said));
	return 0;
}

/* getent knows the accounts of a directory service too, which a static program cannot look up. */
static int probe_user(struct facts *facts, const char *name, struct error *err)
{
	struct identity_facts *identity = &facts->identity;
	const char *line = NULL;
	int64_t uid = 0;
	int64_t gid = 0;

	if (program_run(&facts->arena, (const char *[]){"getent", "passwd", name, NULL}, &line,
			err) < 0 &&
	    !line)
		return -err->code;

	struct account account = accounts_parse(arena_text(&facts->arena, line));

	if (!account.fields[ACCOUNT_GID] ||
	    !text_to_number(account.fields[ACCOUNT_ID], LARGEST_ID, &uid) ||
	    !text_to_number(account.fields[ACCOUNT_GID], LARGEST_ID, &gid)) {
		error_set(err, ENOENT, "there is no such account");
		return error_remedy(err,
				    "make one with useradd, or use --identity N, which needs none");
	}
	if (uid == 0) {
		error_set(err, EPERM, "that would give the sandbox root's files");
		return error_remedy(err, "name an unprivileged account");
	}
	*identity = (struct identity_facts){.method = identity->method,
					    .uid = (uid_t)uid,
					    .gid = (gid_t)gid,
					    .account = account.fields[ACCOUNT_NAME]};
	if (identity->method != IDS_SETUID)
		identity->fortify = resolve_path(&facts->arena, "/proc/self/exe");
	TRY(program_run(&facts->arena, (const char *[]){"id", "-G", identity->account, NULL}, &line,
			err));

	text_list groups = text_split(&facts->arena, line, " ");

	LIST_EACH(group, groups)
		if (text_to_number(*group, LARGEST_ID, &gid))
			LIST_ADD(&facts->arena, identity->groups, (gid_t)gid);
	return 0;
}

int probe_identity(const struct policy *policy, struct facts *facts, struct error *err)
{
	const struct setting *number = policy_get(policy, OPTION_IDENTITY);
	const struct setting *user = policy_get(policy, OPTION_USER);
	int result = 0;

	TRY(policy_id_method(policy, &facts->identity.method, err));
	if (user && facts->caller.uid == 0 && !policy_get(policy, OPTION_METHOD))
		facts->identity.method = IDS_SETUID;
	if (user)
		result = probe_user(facts, user->text, err);
	else if (number && facts->identity.method == IDS_FSU)
		result = probe_fsu(facts, number->number, err);
	else if (number)
		result = probe_subuid(facts, number->number, err);
	return result < 0 ? error_context(err, policy_describe(&facts->arena, user ? user : number))
			  : 0;
}
