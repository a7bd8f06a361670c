/* --print, against a real cupsd. */
#include "harness/accounts.h"

ROOT_SUITE(print);

Test(print, so_does_one_from_another_uid)
{
	accounts_give_subuids();
	scenario("print", "prints_a_document " SUBUID);
}

Test(print, a_missing_server_is_an_error_unless_only_tried)
{
	refuses("fortify exec --print true", "no server at /run/cups/cups.sock", "CUPS_SERVER");
	refuses("CUPS_SERVER=printers.test fortify exec --print true", "add --net");
	prints("fortify exec --try print sh -c 'echo ${CUPS_SERVER-none}'", "none");
}
