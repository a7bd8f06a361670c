#include "probe/moved.h"

#include <stdlib.h>
#include <string.h>

#include "base/path.h"
#include "base/text.h"

/* Where two move one file, the one that its tool prefers comes first. */
static const struct {
	const char *name, *usual;
} variables[] = {
	{"ANTHROPIC_CONFIG_DIR", ".config/anthropic"},
	{"AWS_CONFIG_FILE", ".aws/config"},
	{"AWS_SHARED_CREDENTIALS_FILE", ".aws/credentials"},
	{"AZURE_CONFIG_DIR", ".azure"},
	{"CARGO_HOME", ".cargo"},
	{"CLAUDE_CONFIG_DIR", ".claude"},
	{"CLOUDSDK_CONFIG", ".config/gcloud"},
	{"CODEX_HOME", ".codex"},
	{"COMPOSER_HOME", ".config/composer"},
	{"DOCKER_CONFIG", ".docker"},
	{"GH_CONFIG_DIR", ".config/gh"},
	{"GIT_CONFIG_GLOBAL", ".gitconfig"},
	{"GLAB_CONFIG_DIR", ".config/glab-cli"},
	{"GNUPGHOME", ".gnupg"},
	{"GOENV", ".config/go/env"},
	{"GOOGLE_APPLICATION_CREDENTIALS", ".config/gcloud/application_default_credentials.json"},
	{"GRADLE_USER_HOME", ".gradle"},
	{"HF_HOME", ".cache/huggingface"},
	{"HUB_CONFIG", ".config/hub"},
	{"KUBECONFIG", ".kube/config"},
	{"MISE_GLOBAL_CONFIG_FILE", ".config/mise/config.toml"},
	{"NETRC", ".netrc"},
	{"NPM_CONFIG_USERCONFIG", ".npmrc"},
	{"npm_config_userconfig", ".npmrc"},
	{"PASSWORD_STORE_DIR", ".password-store"},
	{"PGPASSFILE", ".pgpass"},
	{"PIP_CONFIG_FILE", ".config/pip/pip.conf"},
	{"PNPM_CONFIG_HOME", ".config/pnpm"},
	{"PULUMI_HOME", ".pulumi"},
	{"PYX_CREDENTIALS_DIR", ".local/share/pyx/credentials"},
	{"UV_CONFIG_FILE", ".config/uv/uv.toml"},
	{"UV_CREDENTIALS_DIR", ".local/share/uv/credentials"},
	{"XDG_CACHE_HOME", ".cache"},
	{"XDG_CONFIG_HOME", ".config"},
	{"XDG_DATA_HOME", ".local/share"},
	{"XDG_STATE_HOME", ".local/state"},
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
