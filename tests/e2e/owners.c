/* --uid and --gid, chown, and the names of accounts. */
#include "harness/accounts.h"
#include "harness/desktop.h"

SUITE(owners);

Test(owners, the_ids_can_be_chosen_by_every_caller)
{
	accounts_give_subuids();
	accounts_allow_sudo();
	scenario("owners", "the_ids_can_be_chosen");
	scenario("owners", "the_ids_can_be_chosen " SUBUID);
	scenario("owners", "the_ids_can_be_chosen " SUDO);
	world_act_as_root();
	scenario("owners", "the_ids_can_be_chosen");
	scenario("owners", "the_ids_can_be_chosen --user guest");
}

Test(owners, an_id_that_cannot_work_is_refused)
{
	refuses("fortify exec --uid postgres true", "not an ID");
	refuses("fortify exec --gid 4294967295 true", "not an ID");
	prints("fortify exec --uid 4294967294 id -u", "4294967294");
	desktop_start_session_bus("");
	refuses("fortify exec --uid 7 --dbus true", "the bus turns away", "--uid 7");
	succeeds(
		"fortify exec --gid 7 --dbus dbus-send --print-reply --dest=org.freedesktop.DBus / "
		"org.freedesktop.DBus.GetId");
}
