/* --a11y, against the real accessibility bus. tests/apps/a11y.c has GTK 4 and Qt. */
#include "harness/accessibility.h"

SUITE(a11y);

#define DIALOG " /usr/bin/python3 $SOURCE/tests/gtk_dialog.py"
#define EXEC_DIALOG "fortify exec --ro $SOURCE/tests "

Test(a11y, a_screen_reader_reads_a_dialog_and_presses_its_button)
{
	desktop_start_newer_sway();
	accessibility_start();

	const pid_t dialog = background("dialog", "exec " EXEC_DIALOG "--wayland --a11y" DIALOG);

	eventually(SCREEN_READER " | grep -x 'gtk_dialog.py: Asked'");
	succeeds(SCREEN_READER " Agree");
	cr_expect_eq(world_wait(dialog, "the dialog"), 0);
}

#define ASK "sh -c 'gdbus call -a $AT_SPI_BUS_ADDRESS \"$@\"' - "
#define READ_ROOT " -o /org/a11y/atspi/accessible/root -m org.a11y.atspi.Accessible.GetChildren"
#define PRESS_KEY                                                                                  \
	"-d org.a11y.atspi.Registry -o /org/a11y/atspi/registry/deviceeventcontroller "            \
	"-m org.a11y.atspi.DeviceEventController.GenerateKeyboardEvent 38 \"''\" 'uint32 2'"

Test(a11y, the_sandbox_reads_no_other_program_and_presses_no_key)
{
	desktop_start_x11();
	accessibility_start();
	background("dialog", "exec" DIALOG);
	eventually(SCREEN_READER " | grep -x 'gtk_dialog.py: Asked'");
	world_export("AT_SPI_BUS_ADDRESS",
		     succeeds("dbus-send --print-reply=literal --dest=org.a11y.Bus /org/a11y/bus "
			      "org.a11y.Bus.GetAddress | tr -d ' '"));
	world_export("OTHER", succeeds(ASK "-d org.a11y.atspi.Registry" READ_ROOT
					   " | grep -oE ':1.[0-9]+'"));
	succeeds(ASK "-d $OTHER" READ_ROOT "; " ASK PRESS_KEY);
	fails("fortify exec --a11y " ASK "-d $OTHER" READ_ROOT, "GDBus.Error");
	fails("fortify exec --a11y " ASK PRESS_KEY, "AccessDenied");
}

Test(a11y, without_it_gtk_has_nothing_to_warn_of)
{
	desktop_start_x11();
	accessibility_start();
	exits(EXEC_DIALOG "--x11-mode shared --dbus env -u NO_AT_BRIDGE" DIALOG " 0", 5,
	      "accessibility bus");
	prints(EXEC_DIALOG "--x11-mode shared --dbus" DIALOG " 0 2>&1 | grep -c accessibility || :",
	       "0");
}

Test(a11y, a_missing_bus_is_an_error_unless_only_tried)
{
	refuses("fortify exec --a11y true", "no session bus", "AT_SPI_BUS_ADDRESS");
	desktop_start_session_bus("");
	refuses("fortify exec --a11y true", "org.a11y.Bus", "at-spi2-core");
	prints("fortify exec --try a11y sh -c 'echo ${AT_SPI_BUS_ADDRESS-none}'", "none");
}
