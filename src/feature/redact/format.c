#include "feature/redact/format.h"

#include <fnmatch.h>

#include "base/pattern.h"
#include "base/text.h"

static const struct rule git_rules[] = {
	{TRUST_CA_PATH, "http.*sslCAInfo http.*sslCAPath"},
	{TRUST_PUBLIC, "user.signingkey *.pinnedpubkey *.sslkey *.sslcert"},
	{TRUST_LABEL,
	 "alias.* pager.* pretty.* color.* trailer.* format.headers secrets.patterns secrets.allowed"},
	{TRUST_TEXT,
	 "core.* user.* author.* committer.* include* url.* remote* branch.* submodule.* "
	 "http* credential.* init.* safe.* diff* merge* filter.* gpg.* commit.* tag.* "
	 "log.* format.* blame.* push.* fetch.* rebase.* sequence.* interactive.* "
	 "sendemail.* imap.* gc.* maintenance.* notes.* mailmap.* versionsort.* hook.* "
	 "gui* browser.* man.* web.* help.* tar.* lfs.* delta.* gitflow.*"},
	{0},
};

/* Npm, pnpm and Yarn 1 share names. */
static const struct rule npm_rules[] = {
	{TRUST_CA_PATH, "cafile *:cafile"},
	{TRUST_SECRET, "*:username username"},
	{TRUST_PUBLIC, "ca ca[[]] cert *:cert"},
	{TRUST_BLANK, "_auth.*.authToken"},
	{TRUST_LABEL, "catalog* overrides.* allowBuilds.*"},
	{TRUST_TEXT,
	 "registries.* init[-.]* scope message tag* before call git --* user?agent *pattern* *exclude* "
	 "*dependencies* allow?scripts* script?shell node?options target_arch"},
	{0},
};

static const struct rule yarn_rules[] = {
	{TRUST_CA_PATH, "*caFilePath"},
	/* With it and no token, Yarn would not even ask. */
	{TRUST_LOGIN, "*npmAlwaysAuth"},
	{TRUST_PUBLIC, "plugins.checksum"},
	{TRUST_LABEL, "packageExtensions.* initFields.*"},
	{TRUST_TEXT, "*"},
	{0},
};

static const struct rule bun_rules[] = {
	{TRUST_CA_PATH, "install.cafile"},
	{TRUST_LOGIN, "*.username"},
	{TRUST_PUBLIC, "install.ca"},
	{TRUST_TEXT, "install.scopes.*.*"},
	{TRUST_LABEL, "install.scopes.*"},
	{TRUST_NONE, "define.* *.define.*"},
	{TRUST_TEXT, "*"},
	{0},
};

static const struct rule uv_rules[] = {
	{TRUST_LABEL, "cache-keys* extra-build-dependencies.*"},
	{TRUST_NONE, "extra-build-variables.* *config-settings*"},
	{TRUST_TEXT, "*"},
	{0},
};

static const struct rule pip_rules[] = {
	{TRUST_CA_PATH, "*.cert"},
	{TRUST_NONE, "*config?settings"},
	{TRUST_TEXT, "*"},
	{0},
};

static const struct rule cargo_rules[] = {
	{TRUST_CA_PATH, "http.cainfo http.proxy-cainfo"},
	{TRUST_PUBLIC, "*.rev net.ssh.known-hosts"},
	{TRUST_NONE, "env.*"},
	{TRUST_LABEL, "alias.* credential-alias.* patch.*"},
	{TRUST_TEXT, "*"},
	{0},
};

static const struct rule go_rules[] = {
	{TRUST_PUBLIC, "GOSUMDB"},
	{TRUST_LABEL, "GOAUTH"},
	{TRUST_TEXT, "GO* CGO_* CC CXX AR FC GCCGO PKG_CONFIG"},
	{0},
};

static const struct rule mise_rules[] = {
	{TRUST_TEXT, "env._.*"},
	{TRUST_NONE, "env.* vars.* *.env.* *.vars.* *_env.*"},
	{TRUST_TEXT, "tools.*.* tasks.*.*"},
	{TRUST_LABEL, "tools.* tasks.* plugins.* *alias.* redactions"},
	{TRUST_TEXT, "*"},
	{0},
};

static const struct rule maven_rules[] = {
	{TRUST_SECRET, "*.httpHeaders *.headers"},
	{TRUST_LOGIN, "*.username"},
	{TRUST_PUBLIC, "*.gpg.keyname"},
	{TRUST_NONE, "*properties.* *.configuration.*"},
	{TRUST_TEXT, "*"},
	{0},
};

static const struct rule gradle_rules[] = {
	{TRUST_PUBLIC, "signing.keyId signing.gnupg.keyName"},
	{TRUST_TEXT, "org.gradle.* kotlin.* android.*"},
	{0},
};

static const struct rule conda_rules[] = {
	{TRUST_CA_PATH, "ssl_verify verify_ssl"},
	{0},
};

/* Twine's and the AWS tools'. */
static const struct rule ini_rules[] = {
	{TRUST_CA_PATH, "*.ca_cert *.ca_bundle"},
	{0},
};

static const struct rule no_rules[] = {{0}};

const struct format format_git = {"*/.gitconfig */.gitconfig[-._]* *.gitconfig */git/config",
				  &syntax_git, git_rules};

static const struct format formats[] = {
	{"*npmrc */pnpm/rc */pnpm/auth.ini", &syntax_npmrc, npm_rules, .expands_variables = true},
	{"*/pnpm/config.yaml", &syntax_yaml, npm_rules, .expands_variables = true},
	{"*yarnrc", &syntax_yarnrc, npm_rules},
	{"*yarnrc.yml", &syntax_yaml, yarn_rules, .expands_variables = true, .levels_up = 1},
	{"*bunfig.toml", &syntax_toml, bun_rules},
	{"*/pip.conf */pip.ini", &syntax_ini, pip_rules},
	{"*/uv.toml", &syntax_toml, uv_rules},
	{"*cargo/config */.cargo/config.toml */cargo/config.toml", &syntax_toml, cargo_rules,
	 .levels_up = 2},
	{"*/go/env", &syntax_go, go_rules},
	{"*/mise/config*.toml */mise/conf.d/*.toml *mise.toml *mise.local.toml", &syntax_toml,
	 mise_rules},
	{"*/.m2/settings.xml", &syntax_xml, maven_rules, .expands_variables = true},
	{"*/gradle.properties", &syntax_properties, gradle_rules},
	{"*condarc", &syntax_yaml, conda_rules},
	{"*.toml", &syntax_toml, no_rules},
	{"*.yaml *.yml", &syntax_yaml, no_rules},
	{"*.xml */nuget.config", &syntax_xml, no_rules},
	{"*.properties", &syntax_properties, no_rules},
	{"*.ini *.cfg */.pypirc */.aws/config", &syntax_ini, ini_rules},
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
