/* The files of --share-args, on a drive of their own and under other UIDs. */
#include "harness/accounts.h"

ROOT_SUITE(documents);

static void plug_stick_in(const char *owner)
{
	as_root(format(
		"mkdir -p /run/media/stick; mount -t tmpfs -o "
		"size=1m,mode=755,uid=$(id -u %1$s),gid=$(id -g %1$s) tmpfs /run/media/stick",
		owner));
}

Test(documents, outside_the_home_there_is_room_beside_one)
{
	plug_stick_in("tester");
	scenario("documents", "saves_outside_the_home");
}

Test(documents, a_full_disk_fails_the_save)
{
	plug_stick_in("tester");
	scenario("documents", "a_full_disk_fails_the_save");
}

Test(documents, it_works_for_root)
{
	plug_stick_in("root");
	world_act_as_root();
	succeeds("chown root ~");
	scenario("documents", "each_way_saves");
	scenario("documents", "saves_outside_the_home");
}

Test(documents, it_works_for_an_identity)
{
	accounts_give_subuids();
	plug_stick_in("tester");
	scenario("documents", "saves_outside_the_home " SUBUID);
}
