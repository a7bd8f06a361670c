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
	{.name = "extends", .formats = FENCE}, {.name = "forceNewSession", .formats = ALL},
	{.name = "filesystem.allowRead", .formats = ALL}, {.name = "filesystem.allowWrite", .formats = ALL},
	{.name = "filesystem.denyRead", .formats = ALL}, {.name = "filesystem.denyWrite", .formats = ALL},
	{.name = "filesystem.defaultDenyRead", .formats = ALL}, {.name = "filesystem.strictDenyRead", .formats = ALL},
	{.name = "filesystem.allowExecute", .formats = FENCE}, {.name = "filesystem.allowGitConfig", .formats = ALL},
	{.name = "devices.allow", .formats = FENCE}, {.name = "devices.mode", .formats = ALL},
	{.name = "command.deny", .formats = ALL}, {.name = "command.allow", .formats = ALL}, {.name = "command.useDefaults", .formats = ALL},
	{.name = "command.runtimeExecPolicy", .formats = ALL}, {.name = "command.acceptSharedBinaryCannotRuntimeDeny", .formats = ALL},
	{.name = "ssh.allowedHosts", .formats = ALL}, {.name = "ssh.deniedHosts", .formats = ALL}, {.name = "ssh.allowedCommands", .formats = ALL},
	{.name = "ssh.deniedCommands", .formats = ALL}, {.name = "ssh.allowAllCommands", .formats = ALL}, {.name = "ssh.inheritDeny", .formats = ALL},
	{.name = "network.allowedDomains", .formats = ALL}, {.name = "network.deniedDomains", .formats = ALL},
	{.name = "network.deniedResolvedAddresses", .formats = ALL}, {.name = "network.allowAllUnixSockets", .formats = ALL},
	{.name = "network.allowLocalBinding", .formats = ALL}, {.name = "network.allowLocalOutbound", .formats = FENCE},
	{.name = "network.allowLocalOutboundPorts", .formats = FENCE}, {.name = "network.defaultAction", .formats = ALL},
	{.name = "network.httpProxyPort", .formats = SRT}, {.name = "network.socksProxyPort", .formats = SRT},
	{.name = "credentials.files", .formats = ALL}, {.name = "credentials.envVars", .formats = ALL}, {.name = "credentials.preset", .formats = CLAUDE},
	{.name = "filesystem.allow", .formats = CLAUDE}, {.name = "filesystem.deny", .formats = CLAUDE}, {.name = "filesystem.ask", .formats = CLAUDE},
	{.name = "network.deny", .formats = CLAUDE}, {.name = "network.ask", .formats = CLAUDE},

	/* How the tool does its work, what it prints or asks, and other operating systems. */
	{.name = "$schema", .formats = ALL}, {.name = "enabled", .formats = ALL}, {.name = "failIfUnavailable", .formats = ALL}, {.name = "allowPty", .formats = ALL},
	{.name = "bwrapPath", .formats = ALL}, {.name = "socatPath", .formats = ALL}, {.name = "javaAgentJarPath", .formats = ALL}, {.name = "ripgrep", .formats = ALL},
	{.name = "seccomp", .formats = ALL}, {.name = "mandatoryDenySearchDepth", .formats = ALL}, {.name = "ignoreViolations", .formats = ALL},
	{.name = "autoAllowBashIfSandboxed", .formats = ALL}, {.name = "macos", .formats = ALL}, {.name = "windows", .formats = ALL},
	{.name = "allowAppleEvents", .formats = ALL}, {.name = "enableWeakerNetworkIsolation", .formats = ALL},
	{.name = "network.allowMachLookup", .formats = ALL}, {.name = "network.allowUnixSockets", .formats = SRT},
	{.name = "network.deniedDomainReasons", .formats = ALL}, {.name = "network.strictAllowlist", .formats = ALL},
	{.name = "network.allowManagedDomainsOnly", .formats = ALL}, {.name = "filesystem.allowManagedReadPathsOnly", .formats = ALL},
	{.name = "credentials.allowPlaintextInject", .formats = ALL}, {.name = "credentials.awsPairs", .formats = ALL},
	{.name = "credentials.sigv4", .formats = ALL}, {.name = "allowManagedExcludedCommandsOnly", .formats = SRT}, {.name = "limits", .formats = SRT},
	{.name = "allowNewRepositories", .formats = SRT}, {.name = "network.covers", .formats = SRT}, {.name = "network.trustGitOverSsh", .formats = SRT},

	/* Allowances. */
	{.name = "excludedCommands", .formats = ALL, .lack = "those commands run inside too"},
	{.name = "allowUnsandboxedCommands", .formats = ALL, .lack = "no command can leave the sandbox"},
	{.name = "enableWeakerNestedSandbox", .formats = ALL, .lack = "in a container, add \"proc\": \"host\""},
	{.name = "allowNestedUserNamespaces", .formats = SRT, .lack = "add \"userns\": true"},
	{.name = "network.allow", .formats = SRT, .lack = "it has no effect on Linux; name the hosts in allow-host"},
	{.name = "network.allowLocalPorts", .formats = SRT, .lack = "it has no effect on Linux; name the ports in host-port"},
	{.name = "git.safeDirectories", .formats = ALL, .lack = "set safe.directory in git's own configuration"},
	{.name = "filesystem.disabled", .formats = ALL, .lack = "the rules on files hold all the same"},
	{.name = "filesystem.wslInterop", .formats = ALL, .lack = STRICTER},
	{.name = "network.allowUnixSockets", .formats = FENCE, .lack = "name each socket in ro-try"},
	{.name = "network.httpProxyPort", .formats = FENCE, .lack = "programs need no proxy inside"},
	{.name = "network.socksProxyPort", .formats = FENCE, .lack = "programs need no proxy inside"},
	{.name = "network.upstreamProxy", .formats = ALL, .lack = "hosts that are not allowed are refused"},
	{.name = "network.tlsTerminate", .formats = ALL, .lack = "programs see each server's own certificate"},

	/* Proxies that may have rules of their own. */
	{.name = "network.parentProxy", .formats = ALL, .lack = "remove it, and give fortify that proxy in https_proxy", .forbids = true},
	{.name = "network.mitmProxy", .formats = ALL, .lack = "remove it, and the hosts that only that proxy makes safe", .forbids = true},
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
	struct text_guess guess = {.typed = name};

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
