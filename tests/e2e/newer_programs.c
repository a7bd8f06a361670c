/* What differs in newer versions of git, glibc and xdg-dbus-proxy. */
#include "harness/console.h"
#include "harness/desktop.h"

ROOT_SUITE(newer_programs);

Test(newer_programs, git_ends_its_maintenance_before_the_sandbox_ends)
{
	world_need_built("conda");
	scenario("newer_programs", "git_ends_its_maintenance");
}

Test(newer_programs, lines_fit_a_raw_terminal_that_is_asked_with_tcgets2)
{
	succeeds("cc -shared -fPIC -o newer.so $SOURCE/tests/newer_tcgetattr.c; touch ~/notes");

	struct console *console = console_open();

	console_run(console,
		    "stty -opost; LD_PRELOAD=$PWD/newer.so fortify exec --monitor cat ~/notes",
		    "add --ro");
	cr_assert_str_eq(console_see(console, "\n"), succeeds("printf ' %s/notes\\r' ~"));
}

Test(newer_programs, the_bus_proxys_own_messages_stay_out_of_sight)
{
	as_root("mount --bind $SOURCE/build/debian13 /opt");
	desktop_start_session_bus("org.freedesktop.Notifications org.example.Secret");
	scenario("newer_programs", "the_bus_proxy_is_quiet");
}
