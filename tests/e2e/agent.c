/* -p agent and --protect-git, in real checkouts. */
#include "harness/shell.h"

#define AGENT "fortify exec -p agent "

static void set_up(void)
{
	world_create();
	succeeds(
		"git config --global user.name Tester; git config --global user.email t@example.org\n"
		"git config --global protocol.file.allow always; git config --global init.defaultBranch main\n"
		"mkdir ~/src ~/.ssh ~/.aws; echo secret | tee ~/.ssh/id ~/.aws/credentials ~/.netrc ~/.bash_history ~/notes\n"
		"cd ~/src; git init -q library; git -C library commit -q --allow-empty -m first\n"
		"git init -q main; cd main; git submodule add -q ../library deep/sub\n"
		"git commit -qm first; git worktree add -q ../tree");
}

TestSuite(agent, .init = set_up, .fini = world_destroy);

static void check_checkout(const char *place)
{
	const char *agent = format("cd ~/src/%s; " AGENT, place);
	const char *state = "cd ~/src; find . -name objects -prune -o -name 'co*' -print | sort";
	const char *before = succeeds(state);

	prints(format("%ssh -ec 'echo text >file; git add file; git commit -qm edit; git gc -q; git status --short'; git log -1 --format=%%s",
		      agent),
	       "edit");
	fails(format("%sgit config core.fsmonitor evil", agent), "config");
	fails(format("%ssh -ec 'hooks=$(git rev-parse --git-path hooks); echo >$hooks/pre-commit'",
		     agent),
	      "refused");
	fails(format("%ssh -ec 'git=$(git rev-parse --git-dir); echo /tmp >$git/commondir'", agent),
	      "refused");
	fails(format("%ssh -ec 'git=$(git rev-parse --git-dir); echo >$git/config.worktree'",
		     agent),
	      "refused");
	fails(format("%smv .git moved", agent), "busy");
	fails(format("%stouch ../outside", agent), "Read-only");
	succeeds(format("%s--no-protect-git mv .git moved; mv moved .git", agent));
	cr_assert_str_eq(succeeds(format("%s | grep -v commit-graph", state)), before);
}

Test(agent, works_in_a_checkout)
{
	check_checkout("main");
}

Test(agent, works_in_a_worktree)
{
	check_checkout("tree");
}

Test(agent, works_in_a_submodule)
{
	check_checkout("main/deep/sub");
}

Test(agent, everyday_tools_work)
{
	prints("cd ~/src/main; printf 'all:\\n\\t@echo made\\n' >Makefile\n"
	       "echo '{\"scripts\": {\"test\": \"node -p 6*7\"}}' >package.json\n" AGENT
	       "sh -ec 'make; npm test --silent; test -f \"$(mktemp)\"; sleep 9 & kill -0 $!; ps -o comm= -p $! | wc -l; kill $!\n"
	       "sqlite3 db \"pragma journal_mode=wal; create table t(x); insert into t values(7); select x from t\"'",
	       "made\n42\n1\nwal\n7");
}

Test(agent, credentials_cannot_be_read_and_the_rest_of_home_can)
{
	static const char *const secrets[] = {".ssh/id", ".aws/credentials", ".netrc",
					      ".bash_history"};

	prints(AGENT "cat ~/notes", "secret");
	for (size_t i = 0; i < COUNT_OF(secrets); i++) {
		fails(format(AGENT "cat ~/%s", secrets[i]), "Permission denied");
		prints(format("fortify exec --ro ~ cat ~/%s", secrets[i]), "secret");
	}
	fails(AGENT "touch ~/notes", "Read-only");
	fails(AGENT "ls /var/lib", "No such file");
}

Test(agent, submodules_worktrees_hook_paths_and_includes_are_protected)
{
	static const char *const paths[] = {"deep/sub/.git",
					    ".git/modules/deep/sub/config",
					    ".git/modules/deep/sub/hooks/x",
					    ".git/worktrees/tree/commondir",
					    ".git/worktrees/tree/gitdir",
					    "my hooks/x",
					    "shared.cfg",
					    "absent.cfg",
					    "check.sh",
					    "from-user/x"};

	succeeds(
		"cd ~/src/main; mkdir 'my hooks' from-user; touch check.sh; ln -s ../../check.sh .git/hooks/post-merge\n"
		"git config --global core.hooksPath from-user; git config includeIf.onbranch:x.path ../shared.cfg\n"
		"printf '\\xef\\xbb\\xbf[Core] HooksPath = \"my hooks\" ; why\\r\\n[include]\\r\\npath = abs\\\\\\r\\nent.cfg' >shared.cfg");
	for (size_t i = 0; i < COUNT_OF(paths); i++)
		fails(format("cd ~/src/main; " AGENT "touch '%s'", paths[i]), "cannot touch");
	succeeds(
		"cd ~/src/main; " AGENT
		"sh -ec 'git -C deep/sub commit -q --allow-empty -m x; git submodule status; git commit -qam y'");
	for (size_t i = 0; i < COUNT_OF(paths); i++)
		succeeds(format("cd ~/src/main; " AGENT "--no-protect-git touch '%s'", paths[i]));
}

Test(agent, no_repository_can_be_planted_where_the_hosts_git_would_look)
{
	fails("cd ~/src/tree; " AGENT "git init -q deep/sub", "refused");
	fails("cd ~/src/main/deep; " AGENT "git init -q", "Read-only");
	succeeds("cd ~/src/main/deep; " AGENT "git log; " AGENT "--no-protect-git git init -q");
}

Test(agent, a_git_file_that_points_at_another_repository_does_not_open_it)
{
	fails("cp ~/src/tree/.git .; " AGENT "touch ~/src/main/.git/x", "does not point back",
	      "Read-only");
	fails("echo gitdir: ~/src/main/.git >.git; " AGENT "touch ~/src/main/.git/x",
	      "does not point back", "Read-only");
	succeeds("cd ~/src/tree; " AGENT "touch ~/src/main/.git/info/exclude");
}

Test(agent, outside_a_repository_nothing_is_made)
{
	prints(AGENT "sh -c 'ls -A; git init -q; git config user.name me; git config user.name'",
	       "me");
}

Test(agent, the_hosts_git_works_beside_it)
{
	background(
		"box",
		"cd ~/src/main; exec " AGENT
		"sh -c 'echo up; until grep -q new .git/config; do sleep 0.05; done; echo seen'");
	eventually("grep up $T/box.log");
	succeeds(
		"cd ~/src/main; changes=$(git status --short); [ -z \"$changes\" ]; git submodule update; git fsck; git config user.name new");
	eventually("grep seen $T/box.log");
}

#define HOSTS_VIEW                                                                                 \
	"git rev-parse --is-bare-repository --show-toplevel 2>&1 || true; git status --short 2>&1 || true"

static void looks_the_same_beside_a_sandbox(const char *layout)
{
	const char *before = succeeds(format("rm -rf ./* .git; %s; " HOSTS_VIEW, layout));

	succeeds("fortify exec -p ci --name work --detach sleep 999");
	cr_expect_str_eq(succeeds(HOSTS_VIEW), before, "%s", layout);
	succeeds("fortify kill work");
}

Test(agent, no_layout_looks_different_to_the_hosts_git)
{
	looks_the_same_beside_a_sandbox(
		"git init -q; mkdir src; git config core.worktree ../src; touch src/a; git add -A; git commit -qm a");
	looks_the_same_beside_a_sandbox("git init -q; git config core.bare true");
	looks_the_same_beside_a_sandbox(
		"git init -q; git config core.bare true; git config extensions.worktreeConfig true");
	fails("fortify exec -p ci touch .git/commondir", "refused");
	looks_the_same_beside_a_sandbox("git init -q; echo ' bare' >>.git/config");
	looks_the_same_beside_a_sandbox("git init -q --bare .bare; echo gitdir: .bare >.git");
}

Test(agent, placeholders_can_be_read_whatever_the_umask)
{
	succeeds("git init -q; git config include.path ../local.cfg; umask 077\n"
		 "fortify exec -p ci --protect deep/absent --name work --detach sleep 999");
	prints("stat -c %a local.cfg deep deep/absent | xargs", "644 755 755");
	prints("echo '# secret' >>local.cfg; touch deep/mine; fortify kill work; stat -c %a local.cfg deep | xargs",
	       "600 700");
}

static void is_guarded(const char *before, const char *path)
{
	fails(format("%s; " AGENT "touch %s", before, path), "cannot touch");
	succeeds(format("%s; " AGENT "--no-protect-git touch %s", before, path));
}

Test(agent, every_spelling_of_a_path_is_understood)
{
	succeeds(
		"cd ~/src/main; mkdir a b c d e; mkdir -p prefix/{bin,hooks}; cp /usr/bin/git prefix/bin");
	is_guarded("cd ~/src/main; git config core.hooksPath ':(optional)a'", "a/x");
	is_guarded("cd ~/src/main; git config core.hooksPath \"~daemon/../..$PWD/b\"", "b/x");
	is_guarded("cd ~/src/main; git config core.hooksPath \"%(prefix)/$PWD/c\"", "c/x");
	is_guarded(
		"cd ~/src/main; git config core.hooksPath '%(prefix)/hooks'; PATH=$PWD/prefix/bin:$PATH",
		"prefix/hooks/x");
	is_guarded("cd ~/src/main; git config include.path \"~daemon/../..$PWD/d/file\"", "d/file");
	is_guarded(
		"cd ~/src/main; export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=core.hookspath GIT_CONFIG_VALUE_0=e",
		"e/x");
	refuses("cd ~/src/main; git config core.hooksPath '~no-such-user/x'; " AGENT "true",
		"~no-such-user");
}

Test(agent, repositories_without_a_checkout_are_protected)
{
	succeeds("git init -q --bare bare; git init -q --bare named");
	is_guarded("cd bare", "hooks/update");
	is_guarded("cd bare", "config");
	is_guarded("export GIT_DIR=named", "named/hooks/update");
	prints("cd bare; " AGENT "git rev-parse --is-bare-repository 2>/dev/null", "true");
}
