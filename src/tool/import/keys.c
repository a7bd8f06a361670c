/* Every key of the other tools, and what becomes of it. */
#include <errno.h>
#include <string.h>

#include "base/text.h"
#include "tool/import/importer.h"

enum {
	FENCE = 1 << IMPORT_FENCE,
	CLAUDE = 1 << IMPORT_CLAUDE,
	SRT = 1 << IMPORT_SRT | CLAUDE,
	ALL = FENCE | SRT,
};

#define STRICTER "the profile is stricter without it"

struct key {
	const char *name;
	int formats;
	/* What to say if it is set. NULL if it is read, or makes no difference. */
	const char *lack;
	bool forbids; /* Then LACK is the remedy. */
};

/* clang-format off */
static const struct key keys[] = {
	/* Read elsewhere. A denial is honoured even in the file of a tool that ignores it. */
	{"extends", FENCE}, {"forceNewSession", ALL},
	{"filesystem.allowRead", ALL}, {"filesystem.allowWrite", ALL},
	{"filesystem.denyRead", ALL}, {"filesystem.denyWrite", ALL},
	{"filesystem.defaultDenyRead", ALL}, {"filesystem.strictDenyRead", ALL},
	{"filesystem.allowExecute", FENCE}, {"filesystem.allowGitConfig", ALL},
	{"devices.allow", FENCE}, {"devices.mode", ALL},
	{"command.deny", ALL}, {"command.allow", ALL}, {"command.useDefaults", ALL},
	{"command.runtimeExecPolicy", ALL}, {"command.acceptSharedBinaryCannotRuntimeDeny", ALL},
	{"ssh.allowedHosts", ALL}, {"ssh.deniedHosts", ALL}, {"ssh.allowedCommands", ALL},
	{"ssh.deniedCommands", ALL}, {"ssh.allowAllCommands", ALL}, {"ssh.inheritDeny", ALL},
	{"network.allowedDomains", ALL}, {"network.deniedDomains", ALL},
	{"network.deniedResolvedAddresses", ALL}, {"network.allowAllUnixSockets", ALL},
	{"network.allowLocalBinding", ALL}, {"network.allowLocalOutbound", FENCE},
	{"network.allowLocalOutboundPorts", FENCE}, {"network.defaultAction", ALL},
	{"network.httpProxyPort", SRT}, {"network.socksProxyPort", SRT},
	{"credentials.files", ALL}, {"credentials.envVars", ALL}, {"credentials.preset", CLAUDE},
	{"filesystem.allow", CLAUDE}, {"filesystem.deny", CLAUDE}, {"filesystem.ask", CLAUDE},
	{"network.deny", CLAUDE}, {"network.ask", CLAUDE},

	/* How the tool does its work, what it prints or asks, and other operating systems. */
	{"$schema", ALL}, {"enabled", ALL}, {"failIfUnavailable", ALL}, {"allowPty", ALL},
	{"bwrapPath", ALL}, {"socatPath", ALL}, {"javaAgentJarPath", ALL}, {"ripgrep", ALL},
	{"seccomp", ALL}, {"mandatoryDenySearchDepth", ALL}, {"ignoreViolations", ALL},
	{"autoAllowBashIfSandboxed", ALL}, {"macos", ALL}, {"windows", ALL},
	{"allowAppleEvents", ALL}, {"enableWeakerNetworkIsolation", ALL},
	{"network.allowMachLookup", ALL}, {"network.allowUnixSockets", SRT},
	{"network.deniedDomainReasons", ALL}, {"network.strictAllowlist", ALL},
	{"network.allowManagedDomainsOnly", ALL}, {"filesystem.allowManagedReadPathsOnly", ALL},
	{"credentials.allowPlaintextInject", ALL}, {"credentials.awsPairs", ALL},
	{"credentials.sigv4", ALL}, {"allowManagedExcludedCommandsOnly", SRT}, {"limits", SRT},
	{"allowNewRepositories", SRT}, {"network.covers", SRT}, {"network.trustGitOverSsh", SRT},

	/* Allowances. */
	{"excludedCommands", ALL, "those commands run inside too"},
	{"allowUnsandboxedCommands", ALL, "no command can leave the sandbox"},
	{"enableWeakerNestedSandbox", ALL, "in a container, add \"proc\": \"host\""},
	{"allowNestedUserNamespaces", SRT, "add \"userns\": true"},
	{"network.allow", SRT, "it has no effect on Linux; name the hosts in allow-host"},
	{"network.allowLocalPorts", SRT, "it has no effect on Linux; name the ports in host-port"},
	{"git.safeDirectories", ALL, "set safe.directory in git's own configuration"},
	{"filesystem.disabled", ALL, "the rules on files hold all the same"},
	{"filesystem.wslInterop", ALL, STRICTER},
	{"network.allowUnixSockets", FENCE, "name each socket in ro-try"},
	{"network.httpProxyPort", FENCE, "programs need no proxy inside"},
	{"network.socksProxyPort", FENCE, "programs need no proxy inside"},
	{"network.upstreamProxy", ALL, "hosts that are not allowed are refused"},
	{"network.tlsTerminate", ALL, "programs see each server's own certificate"},

	/* Proxies that may have rules of their own. */
	{"network.parentProxy", ALL, "remove it, and give fortify that proxy in https_proxy", true},
	{"network.mitmProxy", ALL, "remove it, and the hosts that only that proxy makes safe", true},
};
/* clang-format on */

static bool says_nothing(const cJSON *value)
{
	return cJSON_IsNull(value) || cJSON_IsFalse(value) ||
	       ((cJSON_IsArray(value) || cJSON_IsObject(value)) && !value->child);
}

static bool sounds_like_an_allowance(const char *name)
{
	return !strstr(name, "Only") &&
	       (text_after(name, "allow") || text_after(name, "enable") ||
		text_after(name, "ignore") || text_after(name, "autoAllow"));
}

static int refuse(struct importer *importer, const char *name, const char *remedy)
{
	error_set(importer->err, ENOTSUP, "\"%s\" may forbid something, and cannot be honoured",
		  name);
	return error_remedy(importer->err, "%s", remedy);
}

static int judge_key(struct importer *importer, const char *name, const cJSON *value)
{
	struct text_guess guess = {name};

	if (says_nothing(value))
		return 0;
	for (const struct key *key = keys; key < keys + COUNT_OF(keys); key++) {
		if (!(key->formats & 1 << importer->format))
			continue;
		text_guess_consider(&guess, key->name);
		if (!text_equal(key->name, name))
			continue;
		if (key->forbids)
			return refuse(importer, name, key->lack);
		if (key->lack)
			import_remark(importer, "%s: not honoured; %s", name, key->lack);
		return 0;
	}
	if (!sounds_like_an_allowance(value->string))
		return refuse(importer, name,
			      guess.nearest ? arena_format(importer->arena, "did you mean \"%s\"?",
							   guess.nearest)
					    : "remove it if you can do without it");
	import_remark(importer, "%s: not honoured; " STRICTER, name);
	return 0;
}

static bool is_section(const cJSON *value)
{
	for (size_t i = 0; cJSON_IsObject(value) && i < COUNT_OF(keys); i++) {
		const char *rest = text_after(keys[i].name, value->string);

		if (rest && *rest == '.')
			return true;
	}
	return false;
}

int import_judge_keys(struct importer *importer, const cJSON *settings)
{
	for (const cJSON *value = settings ? settings->child : NULL; value; value = value->next) {
		if (strchr(value->string, '.'))
			return json_refuse_key(value->string, NULL, importer->err);
		if (!is_section(value)) {
			TRY(judge_key(importer, value->string, value));
			continue;
		}
		for (const cJSON *inner = value->child; inner; inner = inner->next)
			TRY(judge_key(importer,
				      arena_format(importer->arena, "%s.%s", value->string,
						   inner->string),
				      inner));
	}
	return 0;
}
