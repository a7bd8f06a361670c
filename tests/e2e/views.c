/* In a read-only or scratch share, a hidden name has no window. See tests/scenarios/views. */
#include "harness/accounts.h"
#include "harness/kernel.h"

ROOT_SUITE(views);

static void play(const char *call)
{
	scenario("views", call);
}

Test(views, what_the_host_replaces_or_makes_later_is_never_shown)
{
	play("no_window --ro .");
}

Test(views, with_live_shares_it_is_until_the_keeper_looks)
{
	play("window_with_live_shares --ro . --live-shares");
}

Test(views, nor_in_a_scratch_share)
{
	play("no_window --scratch .");
	prints("fortify exec --scratch . --hide own sh -c 'echo mine >own; cat own'", "mine");
}

Test(views, nor_when_the_share_has_a_mount_beneath_it)
{
	as_root("mkdir mounted; mount -t tmpfs tmpfs mounted; echo text >mounted/file");
	play("no_window --ro .");
	prints("fortify exec --ro . --hide .env cat mounted/file", "text");
}

Test(views, nor_when_the_whole_host_is_shared)
{
	play("no_window --ro / --ro $T");
}

Test(views, nor_for_root)
{
	world_act_as_root();
	succeeds(
		"chown root: .; mkdir mounted; mount -t tmpfs tmpfs mounted; echo text >mounted/file");
	play("no_window --ro .");
	if (kernel_has(KERNEL_TMPFS_ID_MAPS, "--ro mounted"))
		prints("fortify exec --ro . --hide .env cat mounted/file", "text");
	else
		exits("fortify exec --ro . --hide .env cat mounted/file | grep -x text", 0,
		      "warning: the command stays the host's root");
}

Test(views, a_polling_reader_gets_nothing)
{
	play("polling_reader --ro .");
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

Test(views, the_hosts_other_changes_show)
{
	play("changes_show --ro .");
}

Test(views, also_for_an_identity)
{
	accounts_give_subuids();
	succeeds("echo -e '[safe]\\ndirectory=*' >$T/gitconfig");
	play("changes_show --ro . --ro-at $T/gitconfig /etc/gitconfig --env GIT_CONFIG_SYSTEM=/etc/gitconfig " SUBUID);
}

Test(views, a_socket_connects_once_it_is_granted)
{
	play("sockets_connect --ro .");
}

Test(views, a_granted_share_gets_one_too)
{
	play("granted_share");
}
