/* The "filesystem" and "devices" sections, and what each tool adds to them unasked. */
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "tool/import/importer.h"

/* No tool lets a command write these in the working directory or beneath it. */
#define STARTUP_FILES                                                                              \
	".bashrc,.bash_profile,.zshrc,.zprofile,.profile,.gitconfig,.gitmodules,.ripgreprc,.mcp.json"
#define EDITOR_DIRECTORIES ".vscode,.idea"
#define AGENT_DIRECTORIES ".claude/commands,.claude/agents"

/* What Fence still shows with defaultDenyRead, beyond fortify's own system directories. */
#define FENCE_ESSENTIALS                                                                           \
	"/sys,/run,/nix,/snap,~/bin,~/.local/bin,~/.local/pipx,~/.nvm,~/.fnm,~/.volta,~/.n,"       \
	"~/.pyenv,~/.rbenv,~/.rvm,~/.cargo/bin,~/.rustup,~/go/bin,~/.go,~/.bun/bin,~/.deno/bin"

static void protect_names(struct importer *importer, const char *directory, const char *names)
{
	const text_list list = text_split(importer->arena, names, ",");

	/* Fence covers only what exists, and so does a name with a wildcard. */
	LIST_EACH(name, list)
		LIST_ADD(importer->arena, importer->files.protected,
			 arena_format(importer->arena, "%s/%s%s", directory,
				      importer->format == IMPORT_FENCE ? "[.]" : ".", *name + 1));
}

static void add_standing_protections(struct importer *importer)
{
	protect_names(importer, "**", STARTUP_FILES "," EDITOR_DIRECTORIES);
	if (importer->format == IMPORT_FENCE) {
		protect_names(importer, "~", STARTUP_FILES);
		return;
	}
	protect_names(importer, "**", AGENT_DIRECTORIES);
	import_remark(
		importer,
		"filesystem: an absent .gitmodules is held by an empty directory while a sandbox runs, and git warns of that; \"unprotect\": [\".gitmodules\"] lifts the rule");
	if (importer->format == IMPORT_CLAUDE)
		import_claude_protections(importer);
}

/* Fence always has a /tmp of its own. The others skip a pattern for writing on Linux. */
static void drop_idle_allowances(struct importer *importer)
{
	text_list *writable = &importer->files.writable;
	size_t kept = 0;

	LIST_EACH(pattern, *writable) {
		if (importer->format == IMPORT_FENCE &&
		    text_equal(import_absolute(importer, importer->arena, *pattern), "/tmp") &&
		    !import_is_relative(*pattern))
			continue;
		if (importer->format != IMPORT_FENCE && import_has_wildcards(*pattern))
			import_remark(
				importer,
				"filesystem.allowWrite: %s is left out, since wildcards there allow nothing on Linux",
				*pattern);
		else
			writable->items[kept++] = *pattern;
	}
	writable->count = kept;
}

static void say_what_denials_add(struct importer *importer)
{
	LIST_EACH(pattern, importer->files.protected) {
		if (importer->format == IMPORT_FENCE)
			import_remark(
				importer,
				"filesystem.denyWrite: a path that is absent cannot be made either");
		else if (import_has_wildcards(*pattern))
			import_remark(
				importer,
				"filesystem.denyWrite: %s holds, though wildcards there deny nothing on Linux",
				*pattern);
	}
}

/* Fence lets a command run what is in such a directory, but not list it. */
static int add_executables(struct importer *importer, const cJSON *files)
{
	text_list paths = {0};
	struct stat status;

	TRY(import_get_paths(importer, files, "allowExecute", &paths));
	LIST_EACH(path, paths) {
		if (stat(import_absolute(importer, importer->arena, *path), &status) == 0 &&
		    S_ISDIR(status.st_mode))
			import_remark(
				importer,
				"filesystem.allowExecute: %s is left out, since it could be listed too; if that will do, name it in ro-try",
				*path);
		else
			LIST_ADD(importer->arena, importer->files.readable, *path);
	}
	return 0;
}

static int read_rules(struct importer *importer, const cJSON *files)
{
	struct file_rules *rules = &importer->files;
	const struct {
		const char *key;
		text_list *list;
	} lists[] = {{.key = "allowRead", .list = &rules->readable},
		     {.key = "denyRead", .list = &rules->hidden},
		     {.key = "allowWrite", .list = &rules->writable},
		     {.key = "denyWrite", .list = &rules->protected}};

	for (size_t i = 0; i < COUNT_OF(lists); i++) {
		TRY(import_get_paths(importer, files, lists[i].key, lists[i].list));
		TRY(import_respell(importer, lists[i].key, lists[i].list));
	}
	TRY(import_respell(importer, "deny", &rules->masked));
	drop_idle_allowances(importer);
	say_what_denials_add(importer);
	return 0;
}

/* An exception would lift the user's own denial of that file too. */
static int protect_git(struct importer *importer, const cJSON *files)
{
	const text_list *denied = &importer->files.protected;
	bool allows_settings = false;

	TRY(json_get_bool(files, "allowGitConfig", &allows_settings, importer->err));
	TRY(import_add(importer, OPTION_PROTECT_GIT, NULL));
	TRY(import_add(importer, OPTION_PROTECT_GIT_IN, "."));
	if (!allows_settings || importer->format == IMPORT_CLAUDE ||
	    import_rule_above(importer, ".git/config", denied, true))
		return 0;
	import_remark(
		importer,
		"filesystem.allowGitConfig: only ./.git/config can be written; name others in unprotect");
	return import_add(importer, OPTION_UNPROTECT, ".git/config");
}

int import_files(struct importer *importer, const cJSON *files)
{
	static const char *const logs[] = {[IMPORT_FENCE] = "~/.npm/_logs,~/.fence/debug",
					   [IMPORT_SRT] = "~/.npm/_logs,~/.claude/debug",
					   [IMPORT_CLAUDE] = "~/.npm/_logs"};
	struct file_rules implied = {0};
	bool denies_by_default = false;
	bool is_strict = false;

	TRY(json_get_bool(files, "defaultDenyRead", &denies_by_default, importer->err));
	TRY(json_get_bool(files, "strictDenyRead", &is_strict, importer->err));
	TRY(read_rules(importer, files));
	if (importer->format == IMPORT_FENCE && (denies_by_default || is_strict))
		TRY(add_executables(importer, files));
	if (importer->format == IMPORT_CLAUDE)
		TRY(import_claude_stores(importer));
	if (!is_strict && !importer->claude.blocks_outside_reads) {
		import_list(importer, &implied.readable,
			    denies_by_default ? FENCE_ESSENTIALS : "/,~");
		import_list(importer, &implied.writable, logs[importer->format]);
	}
	add_standing_protections(importer);
	import_remark(
		importer,
		"filesystem: git's hooks and configuration, and files such as .bashrc and .vscode, are protected at every depth, in node_modules too");
	import_remark(
		importer,
		"filesystem: /tmp, /var/tmp and $XDG_RUNTIME_DIR are the sandbox's own, unless a rule names them");
	TRY(import_shares(importer, &implied, is_strict));
	return protect_git(importer, files);
}

int import_devices(struct importer *importer, const cJSON *devices)
{
	const char *mode = NULL;
	text_list paths = {0};

	TRY(json_get_text(importer->arena, devices, "mode", &mode, importer->err));
	if (text_equal(mode, "host"))
		import_remark(importer,
			      "devices.mode: not honoured; name each device in \"device\"");
	if (importer->format == IMPORT_FENCE)
		TRY(json_get_texts(importer->arena, devices, "allow", &paths, importer->err));
	LIST_EACH(path, paths) {
		if (text_after(*path, "/dev/") && !strstr(*path, "..") && access(*path, F_OK) == 0)
			TRY(import_add(importer, OPTION_DEVICE, *path));
		else
			import_remark(
				importer,
				"devices.allow: %s is left out, since this host has no such device",
				*path);
	}
	return 0;
}
