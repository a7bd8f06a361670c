#include "feature/stage/risks.h"

#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>

static const char *const git_settings[] = {"config",	      "config.worktree", "commondir",
					   "gitdir",	      "hooks",		 "info/attributes",
					   "git-rebase-todo", "sequencer/todo",	 NULL};
static const char *const git_history[] = {"objects/info/*alternates", "refs/replace", "info/grafts",
					  "shallow", NULL};
static const char *const other_settings[] = {
	".gitattributes", ".gitmodules",    ".githooks",       ".npmrc",	 ".yarnrc*",
	".pnpmfile.cjs",  ".cargo/config*", "rust-toolchain*", ".tool-versions", NULL};
static const char *const ci[] = {".github/workflows",
				 ".github/actions",
				 ".gitlab-ci.yml",
				 ".circleci",
				 ".buildkite",
				 ".forgejo",
				 ".gitea",
				 ".travis.yml",
				 "azure-pipelines.yml",
				 "Jenkinsfile",
				 NULL};
static const char *const build[] = {"package.json",
				    "Makefile",
				    "GNUmakefile",
				    "*.mk",
				    "CMakeLists.txt",
				    "*.cmake",
				    "meson.build",
				    "configure.ac",
				    "Makefile.am",
				    "justfile",
				    "Taskfile.yml",
				    "setup.py",
				    "pyproject.toml",
				    "conftest.py",
				    "tox.ini",
				    "noxfile.py",
				    "*.pth",
				    "sitecustomize.py",
				    "Cargo.toml",
				    "build.rs",
				    "Gemfile",
				    "Rakefile",
				    "pom.xml",
				    "*.gradle",
				    "*.gradle.kts",
				    "Dockerfile",
				    "compose.y*ml",
				    "docker-compose.y*ml",
				    "flake.nix",
				    "shell.nix",
				    NULL};

/* A link can also stand for the directory that a pattern starts with. */
static bool starts_like(const char *path, const char *pattern, bool is_link)
{
	const size_t length = strlen(path);

	return fnmatch(pattern, path, FNM_PATHNAME | FNM_LEADING_DIR | FNM_CASEFOLD) == 0 ||
	       (is_link && strncasecmp(pattern, path, length) == 0 && pattern[length] == '/');
}

static bool has_part(const char *path, const char *const *patterns, bool is_link)
{
	for (const char *rest = path; rest; rest = strchr(rest, '/')) {
		rest += *rest == '/';
		for (const char *const *pattern = patterns; pattern && *pattern; pattern++)
			if (starts_like(rest, *pattern, is_link))
				return true;
	}
	return false;
}

size_t risk_git_prefix(const char *path)
{
	for (const char *rest = path; rest; rest = strchr(rest, '/')) {
		rest += *rest == '/';
		if (starts_like(rest, ".git", false))
			return (size_t)(rest - path) + strlen(".git");
	}
	return 0;
}

/* REST is the path in the git directory. Those of submodules and worktrees lie in there too. */
static enum risk risk_in_git(const struct change *change, const char *rest)
{
	const mode_t mode = change->staged.mode;

	if (S_ISLNK(mode) || (!*rest && !S_ISDIR(mode)))
		return RISK_GIT_SETTINGS;
	if (S_ISDIR(mode) || fnmatch("*/hooks/*.sample", rest, 0) == 0)
		return RISK_NONE;
	if (has_part(rest, git_settings, false))
		return RISK_GIT_SETTINGS;
	return has_part(rest, git_history, false) ||
			       (change->letter == 'M' && fnmatch("*/objects/*", rest, 0) == 0 &&
				!strstr(rest, "/objects/info/"))
		       ? RISK_GIT_HISTORY
		       : RISK_NONE;
}

enum risk risk_of(const struct change *change, const text_list *tool_settings)
{
	const char *path = change->path;
	const mode_t mode = change->staged.mode;
	const size_t git_prefix = risk_git_prefix(path);

	if (git_prefix)
		return risk_in_git(change, path + git_prefix);
	if (!S_ISREG(mode) && !S_ISLNK(mode))
		return RISK_NONE;
	if (has_part(path, tool_settings->items, S_ISLNK(mode)) ||
	    has_part(path, other_settings, S_ISLNK(mode)))
		return RISK_TOOL_SETTINGS;
	if (has_part(path, ci, S_ISLNK(mode)))
		return RISK_CI;
	if (has_part(beneath_name(path), build, false))
		return RISK_BUILD;
	return S_ISREG(mode) && mode & (S_IXUSR | S_IXGRP | S_IXOTH) ? RISK_EXECUTABLE : RISK_NONE;
}
