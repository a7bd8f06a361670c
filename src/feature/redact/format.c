#include "feature/redact/format.h"

#include <fnmatch.h>

#include "base/pattern.h"
#include "base/text.h"

static const struct rule git_rules[] = {
	{.trust = TRUST_CA_PATH, .patterns = "http.*sslCAInfo http.*sslCAPath"},
	{.trust = TRUST_PUBLIC, .patterns = "user.signingkey *.pinnedpubkey *.sslkey *.sslcert"},
	{.trust = TRUST_LABEL,
	 .patterns =
		 "alias.* pager.* pretty.* color.* trailer.* format.headers secrets.patterns secrets.allowed"},
	{.trust = TRUST_TEXT,
	 .patterns =
		 "core.* user.* author.* committer.* include* url.* remote* branch.* submodule.* "
		 "http* credential.* init.* safe.* diff* merge* filter.* gpg.* commit.* tag.* "
		 "log.* format.* blame.* push.* fetch.* rebase.* sequence.* interactive.* "
		 "sendemail.* imap.* gc.* maintenance.* notes.* mailmap.* versionsort.* hook.* "
		 "gui* browser.* man.* web.* help.* tar.* lfs.* delta.* gitflow.*"},
	{0},
};

/* Npm, pnpm and Yarn 1 share names. */
static const struct rule npm_rules[] = {
	{.trust = TRUST_CA_PATH, .patterns = "cafile *:cafile"},
	{.trust = TRUST_SECRET, .patterns = "*:username username"},
	{.trust = TRUST_PUBLIC, .patterns = "ca ca[[]] cert *:cert"},
	{.trust = TRUST_BLANK, .patterns = "_auth.*.authToken"},
	{.trust = TRUST_LABEL, .patterns = "catalog* overrides.* allowBuilds.*"},
	{.trust = TRUST_TEXT,
	 .patterns =
		 "registries.* init[-.]* scope message tag* before call git --* user?agent *pattern* *exclude* "
		 "*dependencies* allow?scripts* script?shell node?options target_arch"},
	{0},
};

static const struct rule yarn_rules[] = {
	{.trust = TRUST_CA_PATH, .patterns = "*caFilePath"},
	/* With it and no token, Yarn would not even ask. */
	{.trust = TRUST_LOGIN, .patterns = "*npmAlwaysAuth"},
	{.trust = TRUST_PUBLIC, .patterns = "plugins.checksum"},
	{.trust = TRUST_LABEL, .patterns = "packageExtensions.* initFields.*"},
	{.trust = TRUST_TEXT, .patterns = "*"},
	{0},
};

static const struct rule bun_rules[] = {
	{.trust = TRUST_CA_PATH, .patterns = "install.cafile"},
	{.trust = TRUST_LOGIN, .patterns = "*.username"},
	{.trust = TRUST_PUBLIC, .patterns = "install.ca"},
	{.trust = TRUST_TEXT, .patterns = "install.scopes.*.*"},
	{.trust = TRUST_LABEL, .patterns = "install.scopes.*"},
	{.trust = TRUST_NONE, .patterns = "define.* *.define.*"},
	{.trust = TRUST_TEXT, .patterns = "*"},
	{0},
};

static const struct rule uv_rules[] = {
	{.trust = TRUST_LABEL, .patterns = "cache-keys* extra-build-dependencies.*"},
	{.trust = TRUST_NONE, .patterns = "extra-build-variables.* *config-settings*"},
	{.trust = TRUST_TEXT, .patterns = "*"},
	{0},
};

static const struct rule pip_rules[] = {
	{.trust = TRUST_CA_PATH, .patterns = "*.cert"},
	{.trust = TRUST_NONE, .patterns = "*config?settings"},
	{.trust = TRUST_TEXT, .patterns = "*"},
	{0},
};

static const struct rule cargo_rules[] = {
	{.trust = TRUST_CA_PATH, .patterns = "http.cainfo http.proxy-cainfo"},
	{.trust = TRUST_PUBLIC, .patterns = "*.rev net.ssh.known-hosts"},
	{.trust = TRUST_NONE, .patterns = "env.*"},
	{.trust = TRUST_LABEL, .patterns = "alias.* credential-alias.* patch.*"},
	{.trust = TRUST_TEXT, .patterns = "*"},
	{0},
};

static const struct rule go_rules[] = {
	{.trust = TRUST_PUBLIC, .patterns = "GOSUMDB"},
	{.trust = TRUST_LABEL, .patterns = "GOAUTH"},
	{.trust = TRUST_TEXT, .patterns = "GO* CGO_* CC CXX AR FC GCCGO PKG_CONFIG"},
	{0},
};

static const struct rule mise_rules[] = {
	{.trust = TRUST_TEXT, .patterns = "env._.*"},
	{.trust = TRUST_NONE, .patterns = "env.* vars.* *.env.* *.vars.* *_env.*"},
	{.trust = TRUST_TEXT, .patterns = "tools.*.* tasks.*.*"},
	{.trust = TRUST_LABEL, .patterns = "tools.* tasks.* plugins.* *alias.* redactions"},
	{.trust = TRUST_TEXT, .patterns = "*"},
	{0},
};

static const struct rule maven_rules[] = {
	{.trust = TRUST_SECRET, .patterns = "*.httpHeaders *.headers"},
	{.trust = TRUST_LOGIN, .patterns = "*.username"},
	{.trust = TRUST_PUBLIC, .patterns = "*.gpg.keyname"},
	{.trust = TRUST_NONE, .patterns = "*properties.* *.configuration.*"},
	{.trust = TRUST_TEXT, .patterns = "*"},
	{0},
};

static const struct rule gradle_rules[] = {
	{.trust = TRUST_PUBLIC, .patterns = "signing.keyId signing.gnupg.keyName"},
	{.trust = TRUST_TEXT, .patterns = "org.gradle.* kotlin.* android.*"},
	{0},
};

static const struct rule conda_rules[] = {
	{.trust = TRUST_CA_PATH, .patterns = "ssl_verify verify_ssl"},
	{0},
};

/* Twine's and the AWS tools'. */
static const struct rule ini_rules[] = {
	{.trust = TRUST_CA_PATH, .patterns = "*.ca_cert *.ca_bundle"},
	{0},
};

/* Of the agents' settings, which also hold keys and start programs, only what is listed passes. */
static const struct rule claude_rules[] = {
	{.trust = TRUST_RULES, .patterns = "permissions autoMode"},
	{.trust = TRUST_LABEL,
	 .patterns =
		 "model effortLevel alwaysThinkingEnabled language outputStyle theme editorMode "
		 "tui attribution attribution.* includeCoAuthoredBy cleanupPeriodDays "
		 "skipDangerousModePermissionPrompt"},
	{.trust = TRUST_SECRET, .patterns = "*?"},
	{0},
};

static const struct rule gemini_rules[] = {
	{.trust = TRUST_RULES,
	 .patterns = "tools.core tools.allowed tools.exclude tools.confirmationRequired "
		     "security.disableYoloMode security.disableAlwaysAllow"},
	{.trust = TRUST_LABEL,
	 .patterns = "tools security security.auth security.auth.selectedType model model.name "
		     "ui ui.theme general general.vimMode general.defaultApprovalMode context "
		     "context.fileName"},
	{.trust = TRUST_SECRET, .patterns = "*?"},
	{0},
};

static const struct rule opencode_rules[] = {
	{.trust = TRUST_RULES,
	 .patterns = "permission tools share *abled_providers agent.*.permission agent.*.tools"},
	{.trust = TRUST_SECRET, .patterns = "agent.*.*"},
	{.trust = TRUST_LABEL, .patterns = "$schema model small_model instructions agent agent.*"},
	{.trust = TRUST_SECRET, .patterns = "*?"},
	{0},
};

static const struct rule copilot_rules[] = {
	{.trust = TRUST_RULES, .patterns = "allowedUrls deniedUrls"},
	{.trust = TRUST_LABEL, .patterns = "model theme defaultMode defaultPermissionMode"},
	{.trust = TRUST_SECRET, .patterns = "*?"},
	{0},
};

/* Gemini CLI's policies, and Codex's rules. */
static const struct rule policy_rules[] = {
	{.trust = TRUST_RULES, .patterns = "rule safety_checker"},
	{.trust = TRUST_SECRET, .patterns = "*?"},
	{0},
};

static const struct rule no_rules[] = {{0}};

const struct format format_git = {
	.paths = "*/.gitconfig */.gitconfig[-._]* *.gitconfig */git/config",
	.syntax = &syntax_git,
	.rules = git_rules};

static const struct format formats[] = {
	{.paths = "*npmrc */pnpm/rc */pnpm/auth.ini",
	 .syntax = &syntax_npmrc,
	 .rules = npm_rules,
	 .expands_variables = true},
	{.paths = "*/pnpm/config.yaml",
	 .syntax = &syntax_yaml,
	 .rules = npm_rules,
	 .expands_variables = true},
	{.paths = "*yarnrc", .syntax = &syntax_yarnrc, .rules = npm_rules},
	{.paths = "*yarnrc.yml",
	 .syntax = &syntax_yaml,
	 .rules = yarn_rules,
	 .expands_variables = true,
	 .levels_up = 1},
	{.paths = "*bunfig.toml", .syntax = &syntax_toml, .rules = bun_rules},
	{.paths = "*/pip.conf */pip.ini", .syntax = &syntax_ini, .rules = pip_rules},
	{.paths = "*/uv.toml", .syntax = &syntax_toml, .rules = uv_rules},
	{.paths = "*cargo/config */.cargo/config.toml */cargo/config.toml",
	 .syntax = &syntax_toml,
	 .rules = cargo_rules,
	 .levels_up = 2},
	{.paths = "*/go/env", .syntax = &syntax_go, .rules = go_rules},
	{.paths = "*/mise/config*.toml */mise/conf.d/*.toml *mise.toml *mise.local.toml",
	 .syntax = &syntax_toml,
	 .rules = mise_rules},
	{.paths = "*/.m2/settings.xml",
	 .syntax = &syntax_xml,
	 .rules = maven_rules,
	 .expands_variables = true},
	{.paths = "*/gradle.properties", .syntax = &syntax_properties, .rules = gradle_rules},
	{.paths = "*condarc", .syntax = &syntax_yaml, .rules = conda_rules},
	{.paths = "*/.claude/settings.json",
	 .syntax = &syntax_json,
	 .rules = claude_rules,
	 .is_for_rules = true},
	{.paths = "*/.codex/rules/*.rules",
	 .syntax = &syntax_starlark,
	 .rules = policy_rules,
	 .is_for_rules = true},
	{.paths = "*/.gemini/settings.json",
	 .syntax = &syntax_json,
	 .rules = gemini_rules,
	 .is_for_rules = true},
	{.paths = "*/.gemini/policies/*.toml",
	 .syntax = &syntax_toml,
	 .rules = policy_rules,
	 .is_for_rules = true},
	{.paths = "*/opencode/opencode.json */opencode/opencode.jsonc */opencode/config.json",
	 .syntax = &syntax_json,
	 .rules = opencode_rules,
	 .is_for_rules = true},
	{.paths = "*/.copilot/settings.json",
	 .syntax = &syntax_json,
	 .rules = copilot_rules,
	 .is_for_rules = true},
	{.paths = "*.toml", .syntax = &syntax_toml, .rules = no_rules},
	{.paths = "*.yaml *.yml", .syntax = &syntax_yaml, .rules = no_rules},
	{.paths = "*.xml */nuget.config", .syntax = &syntax_xml, .rules = no_rules},
	{.paths = "*.properties", .syntax = &syntax_properties, .rules = no_rules},
	{.paths = "*.ini *.cfg */.pypirc */.aws/config", .syntax = &syntax_ini, .rules = ini_rules},
};

static bool has_path(const struct format *format, const char *path)
{
	AUTO_ARENA struct arena arena = {0};
	const text_list patterns = text_split(&arena, format->paths, " ");

	return pattern_matches_any(patterns.items, patterns.count, path, FNM_CASEFOLD);
}

const struct format *format_for(const char *path)
{
	for (size_t i = 0; i < COUNT_OF(formats); i++)
		if (has_path(&formats[i], path))
			return &formats[i];
	return has_path(&format_git, path) ? &format_git : NULL;
}
