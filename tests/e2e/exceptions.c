/* --unhide and --unprotect. */
#include "harness/shell.h"

SUITE(exceptions);

#define RW "fortify exec --rw . "

Test(exceptions, git_diff_works_beside_a_hidden_secret)
{
	succeeds(
		"git init -q; echo a >.env.example; git add .; echo b >.env.example; echo secret >.env");
	fails("fortify exec -p ci --hide '.env*' git diff", ".env.example");
	prints("fortify exec -p ci --hide '.env*' --unhide .env.example git diff | tail -n1", "+b");
	fails("fortify exec -p ci --hide '.env*' --unhide .env.example cat .env",
	      "Permission denied");
	prints("echo '{\"unhide\": [\"**/*.example\"]}' >p.json; " RW
	       "-c p.json --hide '.env*' cat .env.example",
	       "b");
}

Test(exceptions, a_file_in_a_hidden_directory_keeps_the_rights_of_its_share)
{
	succeeds("mkdir ~/.ssh keys; echo hosts | tee ~/.ssh/{id,known_hosts} keys/{id,list}");
	prints("fortify exec -p agent --unhide '~/.ssh/known_*' cat ~/.ssh/known_hosts", "hosts");
	fails("fortify exec -p agent --unhide ~/.ssh/known_hosts cat ~/.ssh/id", "No such file");
	fails("fortify exec -p agent --unhide ~/.ssh/known_hosts touch ~/.ssh/known_hosts",
	      "Read-only");
	prints(RW "--hide keys --unhide keys/list sh -c 'echo new >keys/list'; cat keys/list",
	       "new");
	fails(RW "--hide keys --protect keys --unhide keys/list touch keys/list", "Read-only");
	fails(RW "--hide keys --protect keys --unprotect keys/list cat keys/list",
	      "Permission denied");
	succeeds(
		RW
		"--hide keys --protect keys --unprotect keys/list --unhide keys/list touch keys/list");
	fails("fortify exec --scratch . --hide keys --unhide keys/list touch keys/list",
	      "is read-only", "Read-only");
	fails("fortify exec --unhide keys/list cat $PWD/keys/list", "No such file");
}

Test(exceptions, a_part_of_what_is_protected_can_be_written)
{
	succeeds("git init -q; mkdir -p docs/out; touch docs/page");
	fails(RW "--protect docs touch docs/out/new", "Read-only");
	succeeds(RW "--protect docs --unprotect docs/out touch docs/out/new; ls docs/out/new");
	fails(RW "--protect docs --unprotect docs/out touch docs/page", "Read-only");
	fails("fortify exec --ro . --protect docs --unprotect docs/out touch docs/out/new",
	      "Read-only");
	fails(RW "--protect docs --unprotect docs/absent touch docs/absent", "stays covered");
	succeeds("fortify exec -p ci --unprotect .git/config git config a.b c");
	fails("fortify exec -p ci --unprotect .git/config touch .git/hooks/x", "refused");
}

Test(exceptions, a_link_that_a_sandbox_could_have_planted_opens_nothing)
{
	succeeds(
		"mkdir keys; echo secret | tee .env keys/README; ln -s .env .env.example; ln -s keys docs");
	fails(RW "--hide .env --unhide .env.example cat .env", "is not followed",
	      "Permission denied");
	fails(RW "--hide keys --unhide docs/README cat keys/README", "is not followed",
	      "Permission denied");
	fails(RW "--hide keys --unhide 'docs/*' cat keys/README", "is not followed",
	      "Permission denied");
	fails(RW "--hide keys --unhide 'd*/README' cat keys/README", "Permission denied");
	prints("fortify exec --ro . --hide '.env*' --unhide .env.example cat .env.example",
	       "secret");
}

Test(exceptions, what_fortify_guards_of_its_own_stays_guarded)
{
	succeeds(
		"mkdir -p ~/.config/{fortify/profiles,other}; echo {} >~/.config/fortify/profiles/a.json; fortify exec --name a true");
	fails("fortify exec --rw ~ --unprotect ~ touch ~/.config/fortify/profiles/a.json",
	      "Read-only");
	fails("fortify exec --rw ~ --protect ~/.config --unprotect '~/.config/**/a.json' touch ~/.config/fortify/profiles/a.json",
	      "Read-only");
	succeeds(
		"fortify exec --rw ~ --protect ~/.config --unprotect ~/.config/other touch ~/.config/other/a");
	fails("fortify exec --ro /var/tmp --unhide /var/tmp/fortify-$UID ls /var/tmp/fortify-$UID",
	      "Permission denied");
	exits("fortify exec --deny-exec dd --unhide /usr/bin/dd sh -c 'dd --version'", 126, "");
}
