#include "policy/value.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/socket.h>

#include "base/json.h"
#include "base/path.h"
#include "base/refusal.h"
#include "base/text.h"
#include "policy/bus.h"
#include "policy/host.h"
#include "policy/policy.h"
#include "seccomp/names.h"

static int check_path(const char *path, struct error *err)
{
	if (!*path) {
		error_set(err, EINVAL, "the path is empty");
		return error_remedy(err, "name a path; the working directory is \".\"");
	}
	if (strlen(path) >= PATH_MAX) {
		error_set(err, ENAMETOOLONG, "the path is too long");
		return error_remedy(err, "use one of at most %d bytes", PATH_MAX - 1);
	}
	return 0;
}

int value_path(struct arena *arena, struct setting *setting, struct error *err)
{
	TRY(check_path(setting->text, err));
	return setting->second ? check_path(setting->second, err) : 0;
}

int value_login(struct arena *arena, struct setting *setting, struct error *err)
{
	const size_t length = strcspn(setting->text, "#");
	const char *key = text_after(setting->text + length, "#");

	TRY(check_path(arena_copy(arena, setting->text, length), err));
	if (!key || !strstr(arena_format(arena, ".%s.", key), ".."))
		return 0;
	error_set(err, EINVAL, "the key is empty, or a part of it is");
	return error_remedy(err, "write FILE, FILE#KEY or FILE#KEY.INNER");
}

int value_default_file(struct arena *arena, struct setting *setting, struct error *err)
{
	TRY(check_path(setting->text, err));
	if (text_after(setting->text, "/etc/") &&
	    text_equal(setting->text, path_clean(arena, setting->text)))
		return 0;
	error_set(err, EINVAL, "the path is not a plain one beneath /etc");
	return error_remedy(err, "elsewhere, write the file and share it with --ro-at");
}

int value_path_variable(struct arena *arena, struct setting *setting, struct error *err)
{
	if (!*setting->text || strpbrk(setting->text, "=*?["))
		return error_set(err, EINVAL, "the first value is not the name of one variable");
	return check_path(setting->second, err);
}

int value_variable(struct arena *arena, struct setting *setting, struct error *err)
{
	if (strcspn(setting->text, "=") > 0)
		return 0;
	error_set(err, EINVAL, "the variable has no name");
	return error_remedy(err, "write NAME=VALUE, or NAME to pass your own value");
}

int value_hostname(struct arena *arena, struct setting *setting, struct error *err)
{
	const char *name = setting->text;
	size_t length = strspn(name, TEXT_LETTERS TEXT_DIGITS "-._");

	if (length > 0 && length <= HOST_NAME_MAX && !name[length])
		return 0;
	error_set(err, EINVAL, "not a host name");
	return error_remedy(err, "use 1 to %d letters, digits, dots, hyphens and underscores",
			    HOST_NAME_MAX);
}

int value_descriptor(struct arena *arena, struct setting *setting, struct error *err)
{
	if (text_to_number(setting->text, INT_MAX - 1, &setting->number))
		return 0;
	error_set(err, EINVAL, "not a descriptor number");
	return error_remedy(err, "give the number of an open descriptor, such as 3");
}

text_list value_choices(struct arena *arena, const struct option *option)
{
	text_list choices = {0};

	if (option->parse == value_choice)
		return text_split(arena, option->placeholder, "|");
	for (size_t i = 0; option->parse == value_service && i < OPTION_COUNT; i++)
		if (option_table[i].is_service)
			LIST_ADD(arena, choices, option_table[i].name);
	return choices;
}

int value_choice(struct arena *arena, struct setting *setting, struct error *err)
{
	text_list choices = value_choices(arena, setting->option);
	const char **chosen = text_find(&choices, setting->text);

	if (chosen) {
		setting->number = chosen - choices.items;
		return 0;
	}
	error_set(err, EINVAL, "not one of the choices");
	return error_remedy(err, "choose from %s", text_join(arena, &choices, ", "));
}

int value_service(struct arena *arena, struct setting *setting, struct error *err)
{
	TRY(value_choice(arena, setting, err));
	setting->number = option_id(option_find(setting->text));
	return 0;
}

int value_name(struct arena *arena, struct setting *setting, struct error *err)
{
	const char *name = setting->text;
	size_t length = strspn(name, TEXT_LETTERS TEXT_DIGITS "-._");

	if (length <= 64 && !name[length] && !strchr(".-", name[0]))
		return 0;
	error_set(err, EINVAL, "not the name of a %s",
		  option_id(setting->option) == OPTION_STATE	    ? "state"
		  : option_id(setting->option) == OPTION_STAGE_NAME ? "stage"
								    : "sandbox");
	return error_remedy(
		err,
		"use 1 to 64 letters, digits, dots, hyphens and underscores, and no dot or hyphen first");
}

int value_kinds(struct arena *arena, struct setting *setting, struct error *err)
{
	text_list known = text_split(arena, REFUSAL_KINDS, ",");
	text_list kinds = text_split(arena, setting->text, ", ");
	bool is_valid = kinds.count > 0;

	LIST_EACH(kind, kinds) {
		const char **found = text_find(&known, *kind);

		is_valid &= found != NULL;
		setting->number |= found ? 1 << (found - known.items) : 0;
	}
	if (is_valid)
		return 0;
	error_set(err, EINVAL, "not a list of kinds");
	return error_remedy(err, "choose from " REFUSAL_KINDS);
}

int value_bus_name(struct arena *arena, struct setting *setting, struct error *err)
{
	return bus_check_name(setting->text, err);
}

int value_bus_policy(struct arena *arena, struct setting *setting, struct error *err)
{
	struct bus_policy *policy = arena_alloc(arena, sizeof(*policy));
	AUTO_JSON cJSON *object = NULL;

	if (setting->bus)
		return 0;
	setting->bus = policy;
	TRY(check_path(setting->text, err));
	TRY(json_read(setting->text, &object, err));
	return bus_policy_from_json(arena, object, policy, err);
}

int value_application(struct arena *arena, struct setting *setting, struct error *err)
{
	return text_equal(setting->text, POLICY_AUTO_ID)
		       ? 0
		       : bus_check_application(setting->text, err);
}

int value_identity(struct arena *arena, struct setting *setting, struct error *err)
{
	if (text_to_number(setting->text, IDENTITY_COUNT - 1, &setting->number))
		return 0;
	error_set(err, EINVAL, "not an identity");
	return error_remedy(err, "give a number from 0 to %d", IDENTITY_COUNT - 1);
}

int value_id(struct arena *arena, struct setting *setting, struct error *err)
{
	if (text_to_number(setting->text, UINT32_MAX - 1, &setting->number))
		return 0;
	error_set(err, EINVAL, "not an ID");
	return error_remedy(err, "give a number from 0 to %u, such as 1000", UINT32_MAX - 1);
}

int value_account(struct arena *arena, struct setting *setting, struct error *err)
{
	if (*setting->text && *setting->text != '-')
		return 0;
	error_set(err, EINVAL, "not the name of an account");
	return error_remedy(err, "give one that `getent passwd` lists");
}

int value_command(struct arena *arena, struct setting *setting, struct error *err)
{
	text_list words = text_split(arena, setting->text, " \t");

	if (words.count > 0 && strlen(setting->text) < PATH_MAX && !strpbrk(words.items[0], "*?") &&
	    *path_name(words.items[0]))
		return 0;
	error_set(err, EINVAL, "not a command");
	return error_remedy(
		err, "name one program, without wildcards, and perhaps its arguments: 'git push'");
}

int value_quiet_host(struct arena *arena, struct setting *setting, struct error *err)
{
	TRY(value_host(arena, setting, err));
	if (setting->host->port || setting->host->kind == HOST_RANGE)
		return error_set(err, EINVAL, "it takes a name, without a port");
	return 0;
}

int value_host(struct arena *arena, struct setting *setting, struct error *err)
{
	struct host_rule *rule = arena_alloc(arena, sizeof(*rule));

	setting->host = rule;
	TRY(host_rule_parse(setting->text, rule, err));
	rule->denies = option_id(setting->option) == OPTION_DENY_HOST;
	if (rule->denies || rule->kind != HOST_NAME || !text_equal(rule->name, "localhost"))
		return 0;
	error_set(err, EINVAL, "inside, that name is the sandbox's own loopback");
	return error_remedy(err, "write --host-port %d", rule->port ? rule->port : 80);
}

int value_relay_range(struct arena *arena, struct setting *setting, struct error *err)
{
	static const char *const unusable[] = {"0.0.0.0/8", "127.0.0.0/8", "224.0.0.0/3"};
	struct ip_range range;
	const char *cause = NULL;

	if (!ip_parse_range(setting->text, &range) || ip_family(&range.start) != AF_INET ||
	    range.bits < 96 + 8 || range.bits > 96 + 18)
		cause = "it takes an IPv4 range, from /8 to /18";
	for (size_t i = 0; !cause && i < COUNT_OF(unusable); i++) {
		const struct ip_range other = ip_range_of(unusable[i]);

		if (ip_in_range(&range.start, &other))
			cause = arena_format(arena, "no server can have an address in %s",
					     unusable[i]);
	}
	if (!cause)
		return 0;
	error_set(err, EINVAL, "%s", cause);
	return error_remedy(err, "write --relay-range 11.255.0.0/18");
}

int value_site(struct arena *arena, struct setting *setting, struct error *err)
{
	struct host_rule *rule = arena_alloc(arena, sizeof(*rule));

	setting->host = rule;
	TRY(host_rule_parse(setting->text, rule, err));
	if (rule->kind != HOST_RANGE)
		return 0;
	error_set(err, EINVAL, "a URL is opened only by its host's name");
	return error_remedy(err, "write example.org or '*.example.org', perhaps with :PORT");
}

int value_port(struct arena *arena, struct setting *setting, struct error *err)
{
	const char *text = setting->text;
	const char *colon = option_id(setting->option) == OPTION_PUBLISH ? strchr(text, ':') : NULL;
	int outside = 0;
	int inside = 0;

	TRY(host_parse_port(colon ? arena_copy(arena, text, (size_t)(colon - text)) : text,
			    &outside, err));
	TRY(host_parse_port(colon ? colon + 1 : text, &inside, err));
	setting->number = (int64_t)outside << 16 | inside;
	return 0;
}

int value_system_call(struct arena *arena, struct setting *setting, struct error *err)
{
	setting->number = call_number(setting->text);
	if (setting->number != CALL_UNKNOWN)
		return 0;
	if (text_equal(setting->text, "TIOCSTI") || text_equal(setting->text, "TIOCLINUX"))
		return error_set(err, EPERM,
				 "that request of ioctl is always refused, and cannot be allowed");
	error_set(err, EINVAL, "there is no such system call");
	return error_remedy(err, "man 2 syscalls lists them");
}

int value_socket_family(struct arena *arena, struct setting *setting, struct error *err)
{
	static const char *const names[] = {[AF_UNIX] = "unix",	      [AF_INET] = "inet",
					    [AF_INET6] = "inet6",     [AF_KEY] = "key",
					    [AF_NETLINK] = "netlink", [AF_PACKET] = "packet",
					    [AF_RDS] = "rds",	      [AF_CAN] = "can",
					    [AF_TIPC] = "tipc",	      [AF_BLUETOOTH] = "bluetooth",
					    [AF_ALG] = "alg",	      [AF_NFC] = "nfc",
					    [AF_VSOCK] = "vsock",     [AF_QIPCRTR] = "qipcrtr",
					    [AF_SMC] = "smc",	      [AF_XDP] = "xdp"};
	const char *name = setting->text + (strncasecmp(setting->text, "AF_", 3) == 0 ? 3 : 0);
	text_list known = {0};

	if (text_to_number(name, 63, &setting->number))
		return 0;
	for (setting->number = 0; setting->number < (int64_t)COUNT_OF(names); setting->number++) {
		if (names[setting->number] && strcasecmp(names[setting->number], name) == 0)
			return 0;
		if (names[setting->number])
			LIST_ADD(arena, known, names[setting->number]);
	}
	error_set(err, EINVAL, "not a family of sockets");
	return error_remedy(err, "give its number, or one of %s", text_join(arena, &known, ", "));
}
