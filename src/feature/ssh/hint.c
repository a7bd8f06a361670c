#include "feature/ssh/ssh.h"

#include <fnmatch.h>
#include <string.h>

#include "base/text.h"
#include "policy/remedy.h"

static bool applies(const struct ssh_setting *setting, const char *name)
{
	bool matches = false;

	LIST_EACH(pattern, setting->hosts) {
		const bool is_negated = **pattern == '!';

		if (fnmatch(*pattern + is_negated, name, FNM_CASEFOLD) != 0)
			continue;
		if (is_negated)
			return false;
		matches = true;
	}
	return matches;
}

/* The first value counts. */
static const char *value_for(const struct ssh_plan *ssh, const char *name, const char *keyword)
{
	LIST_EACH(setting, ssh->settings)
		if (text_equal(setting->keyword, keyword) && applies(setting, name))
			return setting->value;
	return NULL;
}

static const char *real_host(struct arena *arena, const struct ssh_plan *ssh, const char *name)
{
	const char *host = value_for(ssh, name, "hostname");
	const char *token = host ? strstr(host, "%h") : NULL;

	if (token)
		return arena_format(arena, "%.*s%s%s", (int)(token - host), host, name, token + 2);
	return host ? host : name;
}

/* What ssh dials for NAME: its host and port, or those of its first jump. */
static const char *rule_for(struct arena *arena, const struct ssh_plan *ssh, const char *name)
{
	const char *jumps = value_for(ssh, name, "proxyjump");
	const char *port = NULL;

	if (jumps && !text_equal(jumps, "none")) {
		char *first = arena_copy(arena, jumps, strcspn(jumps, ","));
		char *rest = strrchr(first, '@') ? strrchr(first, '@') + 1 : first;

		name = strsep(&rest, ":");
		port = rest;
	}
	port = port ? port : value_for(ssh, name, "port");

	const char *host = real_host(arena, ssh, name);

	return arena_format(arena, strchr(host, ':') ? "[%s]:%s" : "%s:%s", host,
			    port ? port : "22");
}

/* Where ssh has its configuration, it looks up the real host. */
static const char *alias_of(const struct ssh_plan *ssh, const char *host)
{
	LIST_EACH(setting, ssh->settings)
		if (text_equal(setting->keyword, "hostname") && setting->hosts.count > 0 &&
		    strcasecmp(setting->value, host) == 0)
			return setting->hosts.items[0];
	return NULL;
}

struct refusal ssh_hint(const struct ssh_plan *ssh, struct refusal refusal)
{
	AUTO_ARENA struct arena arena = {0};
	const char *name = refusal.subject;
	const char *alias = ssh->is_shared		       ? alias_of(ssh, name)
			    : value_for(ssh, name, "hostname") ? name
							       : NULL;

	if (!alias || strchr(name, ':') ||
	    remedy_option(&refusal.remedy) != &option_table[OPTION_ALLOW_HOST])
		return refusal;

	struct refusal hinted =
		refusal_of(refusal.kind, name, refusal.rule,
			   arena_format(&arena, "for ssh, add %s--allow-host %s; otherwise %s",
					ssh->is_shared ? "" : "--ssh-agent ",
					text_quote(&arena, rule_for(&arena, ssh, alias)),
					remedy_describe(&arena, &refusal.remedy)));

	hinted.tells_of_host = refusal.tells_of_host || !ssh->is_shared;
	return hinted;
}
