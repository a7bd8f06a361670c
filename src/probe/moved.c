#include "probe/moved.h"

#include <stdlib.h>
#include <string.h>

#include "base/path.h"
#include "base/text.h"

/* Where two move one file, the one that its tool prefers comes first. */
static const struct {
	const char *name, *usual;
} variables[] = {
	{.name = "ANTHROPIC_CONFIG_DIR", .usual = ".config/anthropic"},
	{.name = "ASDF_DATA_DIR", .usual = ".asdf"},
	{.name = "AWS_CONFIG_FILE", .usual = ".aws/config"},
	{.name = "AWS_SHARED_CREDENTIALS_FILE", .usual = ".aws/credentials"},
	{.name = "AZURE_CONFIG_DIR", .usual = ".azure"},
	{.name = "BUN_INSTALL", .usual = ".bun"},
	{.name = "CARGO_HOME", .usual = ".cargo"},
	{.name = "CLAUDE_CONFIG_DIR", .usual = ".claude"},
	{.name = "CLOUDSDK_CONFIG", .usual = ".config/gcloud"},
	{.name = "CODEX_HOME", .usual = ".codex"},
	{.name = "COMPOSER_HOME", .usual = ".config/composer"},
	{.name = "COPILOT_HOME", .usual = ".copilot"},
	{.name = "DOCKER_CONFIG", .usual = ".docker"},
	{.name = "FNM_DIR", .usual = ".local/share/fnm"},
	{.name = "GH_CONFIG_DIR", .usual = ".config/gh"},
	{.name = "GIT_CONFIG_GLOBAL", .usual = ".gitconfig"},
	{.name = "GLAB_CONFIG_DIR", .usual = ".config/glab-cli"},
	{.name = "GNUPGHOME", .usual = ".gnupg"},
	{.name = "GOENV", .usual = ".config/go/env"},
	{.name = "GOOGLE_APPLICATION_CREDENTIALS",
	 .usual = ".config/gcloud/application_default_credentials.json"},
	{.name = "GRADLE_USER_HOME", .usual = ".gradle"},
	{.name = "HF_HOME", .usual = ".cache/huggingface"},
	{.name = "HUB_CONFIG", .usual = ".config/hub"},
	{.name = "KUBECONFIG", .usual = ".kube/config"},
	{.name = "MISE_DATA_DIR", .usual = ".local/share/mise"},
	{.name = "MISE_GLOBAL_CONFIG_FILE", .usual = ".config/mise/config.toml"},
	{.name = "NETRC", .usual = ".netrc"},
	{.name = "NPM_CONFIG_USERCONFIG", .usual = ".npmrc"},
	{.name = "npm_config_userconfig", .usual = ".npmrc"},
	{.name = "NVM_DIR", .usual = ".nvm"},
	{.name = "PASSWORD_STORE_DIR", .usual = ".password-store"},
	{.name = "PGPASSFILE", .usual = ".pgpass"},
	{.name = "PIP_CONFIG_FILE", .usual = ".config/pip/pip.conf"},
	{.name = "PNPM_CONFIG_HOME", .usual = ".config/pnpm"},
	{.name = "PNPM_HOME", .usual = ".local/share/pnpm"},
	{.name = "PULUMI_HOME", .usual = ".pulumi"},
	{.name = "PYENV_ROOT", .usual = ".pyenv"},
	{.name = "PYX_CREDENTIALS_DIR", .usual = ".local/share/pyx/credentials"},
	{.name = "RBENV_ROOT", .usual = ".rbenv"},
	{.name = "RUSTUP_HOME", .usual = ".rustup"},
	{.name = "SDKMAN_DIR", .usual = ".sdkman"},
	{.name = "UV_CONFIG_FILE", .usual = ".config/uv/uv.toml"},
	{.name = "UV_CREDENTIALS_DIR", .usual = ".local/share/uv/credentials"},
	{.name = "VOLTA_HOME", .usual = ".volta"},
	{.name = "XDG_CACHE_HOME", .usual = ".cache"},
	{.name = "XDG_CONFIG_HOME", .usual = ".config"},
	{.name = "XDG_DATA_HOME", .usual = ".local/share"},
	{.name = "XDG_STATE_HOME", .usual = ".local/state"},
};

text_list moved_by_variables(struct arena *arena, const char *name, bool takes_parts)
{
	text_list paths = {0};

	for (size_t i = 0; i < COUNT_OF(variables); i++) {
		const char *rest = takes_parts && path_beneath(variables[i].usual, name)
					   ? ""
					   : path_beneath(name, variables[i].usual);
		const char *value = rest ? getenv(variables[i].name) : NULL;
		const bool is_list = text_equal(variables[i].name, "KUBECONFIG");
		const text_list places =
			value ? text_split(arena, value, is_list ? ":" : "") : (text_list){0};

		LIST_EACH(place, places)
			if (**place == '/')
				LIST_ADD(arena, paths,
					 path_clean(arena, path_join(arena, *place, rest)));
	}
	return paths;
}

text_list moved_for_setting(struct arena *arena, const struct setting *setting)
{
	const char *name = setting->source ? text_after(setting->text, "~/") : NULL;

	return name && *name && !strpbrk(name, "*?[\\") ? moved_by_variables(arena, name, true)
							: (text_list){0};
}
