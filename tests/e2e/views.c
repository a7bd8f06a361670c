/* In a read-only or scratch share, a hidden name has no window. See tests/scenarios/views. */
#include "harness/accounts.h"
#include "harness/kernel.h"

ROOT_SUITE(views);

Test(views, nor_in_a_scratch_share)
{
	scenario("views", "no_window --scratch .");
	prints("fortify exec --scratch . --hide own sh -c 'echo mine >own; cat own'", "mine");
}

Test(views, nor_when_the_share_has_a_mount_beneath_it)
{
	as_root("mkdir mounted; mount -t tmpfs tmpfs mounted; echo text >mounted/file");
	scenario("views", "no_window --ro .");
	prints("fortify exec --ro . --hide .env cat mounted/file", "text");
}

Test(views, nor_when_the_whole_host_is_shared)
{
	scenario("views", "no_window --ro / --ro $T");
}

Test(views, nor_for_root)
{
	world_act_as_root();
	succeeds(
		"chown root: .; mkdir mounted; mount -t tmpfs tmpfs mounted; echo text >mounted/file");
	scenario("views", "no_window --ro .");
	if (kernel_has(KERNEL_TMPFS_ID_MAPS, "--ro mounted"))
		prints("fortify exec --ro . --hide .env cat mounted/file", "text");
	else
		exits("fortify exec --ro . --hide .env cat mounted/file | grep -x text", 0,
		      "warning: the command stays the host's root");
}

Test(views, credentials_that_are_made_later_stay_hidden_from_an_agent)
{
	succeeds("mkdir ~/.config; " START_WORK("-p agent"));
	succeeds(
		"mkdir ~/.aws ~/.config/gh; echo secret | tee ~/.aws/credentials ~/.config/gh/hosts.yml ~/notes");
	eventually("fortify enter work cat ~/notes");
	fails("fortify enter work cat ~/.aws/credentials", "No such file");
	fails("fortify enter work cat ~/.config/gh/hosts.yml", "No such file");
}

Test(views, also_for_an_identity)
{
	accounts_give_subuids();
	succeeds("echo -e '[safe]\\ndirectory=*' >$T/gitconfig");
	scenario(
		"views",
		"changes_show --ro . --ro-at $T/gitconfig /etc/gitconfig --env GIT_CONFIG_SYSTEM=/etc/gitconfig " SUBUID);
}
