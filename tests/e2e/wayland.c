/* --wayland, against a real sway. */
#include "harness/desktop.h"

SUITE(wayland);

Test(wayland, foot_opens_a_window)
{
	desktop_start_sway();
	desktop_start_pulseaudio("");
	fails("fortify exec foot true", "failed to connect to wayland");
	background("foot", "fortify exec --wayland --pulse -- foot -a sandboxed "
			   "-o colors.background=ff00ff sleep 600");
	eventually("swaymsg -t get_tree | grep '\"app_id\": \"sandboxed\"'");
	eventually("grim -g '300,300 1x1' -t ppm - | tail -c3 | od -An -tx1 | grep 'ff 00 ff'");
}

Test(wayland, the_display_may_be_an_absolute_path)
{
	desktop_start_sway();
	succeeds("mv $XDG_RUNTIME_DIR/wayland-1 elsewhere\n"
		 "WAYLAND_DISPLAY=$PWD/elsewhere fortify exec --wayland foot true");
}

Test(wayland, only_the_socket_is_shared)
{
	desktop_start_sway();
	prints("fortify exec --wayland sh -c 'ls -A $XDG_RUNTIME_DIR; echo $XDG_SESSION_TYPE' "
	       "2>/dev/null",
	       "wayland-1\nwayland");
}

Test(wayland, an_image_decoder_has_none_of_the_applications_rights)
{
	as_root("mkdir -p /run/more/{share/glycin-loaders,libexec/glycin-loaders/1+}\n"
		"cp /bin/sh /run/more/libexec/glycin-loaders/1+/glycin-shell\n"
		"mount -t overlay -o lowerdir=/run/more:/usr overlay /usr");
	desktop_start_sway();
	scenario("decoders", "only_the_system_is_readable");
	scenario("decoders", "only_the_system_is_readable --userns");
}

Test(wayland, a_missing_compositor_is_an_error)
{
	refuses("fortify exec --wayland true", "--wayland: no server at", "WAYLAND_DISPLAY");
	refuses("touch file; WAYLAND_DISPLAY=$PWD/file fortify exec --wayland true",
		"not a socket");
}

Test(wayland, a_stale_socket_is_an_error_unless_only_tried)
{
	succeeds(
		"timeout .2 attempt listen $XDG_RUNTIME_DIR/wayland-0 || test -S $XDG_RUNTIME_DIR/wayland-0");
	refuses("fortify exec --wayland true", "Connection refused");
	prints("fortify exec --try wayland --try pulse --try x11 --try dbus --try pipewire "
	       "sh -c 'env | grep -cE \"DISPLAY|PULSE|DBUS\"; :'",
	       "0");
}

#define CAPTURE " grim -t ppm - >shot"

Test(wayland, a_security_context_shows_windows_and_stops_capture)
{
	desktop_start_newer_sway();
	succeeds("fortify exec --wayland-mode direct" CAPTURE);
	fails("fortify exec --wayland" CAPTURE, "doesn't support");
	fails("fortify exec --wayland-mode secure" CAPTURE, "doesn't support");
	prints("fortify exec --try wayland printenv WAYLAND_DISPLAY", "wayland-1");
	background("foot",
		   "fortify exec --wayland --id org.example.App foot -a sandboxed sleep 600");
	eventually("swaymsg -t get_tree | grep '\"app_id\": \"sandboxed\"'");
}

Test(wayland, without_security_contexts_the_filter_does_the_same)
{
	desktop_start_older_sway();
	scenario("wayland_filter", "only_ordinary_globals_show --wayland");
	scenario("wayland_filter", "a_hidden_global_cannot_be_bound");
	/* Behind one filter, a second has nothing to hide. */
	prints("count='fortify explain --wayland | grep -c filter || :'\n"
	       "sh -c \"$count\"; " EXEC "--wayland sh -c \"$count\"",
	       "1\n0");
	refuses("fortify exec --wayland-mode secure true", "wp_security_context_v1",
		"--wayland-mode filtered");
}

Test(wayland, the_filter_can_be_asked_for)
{
	desktop_start_newer_sway();
	scenario("wayland_filter", "only_ordinary_globals_show --wayland-mode=filtered");
	succeeds("fortify explain --wayland-mode filtered | grep 'the Wayland filter'");
}

Test(wayland, keys_and_the_clipboard_pass_the_filter)
{
	desktop_start_older_sway();
	scenario("wayland_filter", "keys_and_the_clipboard_pass");
}

Test(wayland, the_filter_keeps_floods_and_descriptors_in_order)
{
	desktop_start_older_sway();
	scenario("wayland_filter", "floods_pass");
}

Test(wayland, clients_that_hoard_descriptors_leave_room_for_the_others)
{
	desktop_start_older_sway();
	scenario("wayland_filter", "hoarders_leave_room");
}

Test(wayland, an_input_method_passes_the_filter)
{
	desktop_start_older_sway();
	scenario("wayland_filter", "an_input_method_passes");
}

Test(wayland, the_descriptors_of_gpu_buffers_pass_the_filter)
{
	scenario("wayland_filter", "gpu_buffers_pass");
}

Test(wayland, no_share_shows_the_compositors_own_socket)
{
	const char *connect = "--rw-at $XDG_RUNTIME_DIR /host attempt connect /host/wayland-1";

	desktop_start_sway();
	prints(format(EXEC "--wayland-mode direct %s", connect), "ok");
	prints(format(EXEC "--wayland %s", connect), "EACCES");
}

Test(wayland, a_window_and_a_sound_give_neither_a_file_nor_a_recording)
{
	desktop_start_older_sway();
	desktop_start_pulseaudio("");
	desktop_hear("fortify exec --wayland --pulse -- foot -a playing "
		     "sh -c 'exec pacat </dev/urandom'");
	eventually("swaymsg -t get_tree | grep '\"app_id\": \"playing\"'");
	scenario("wayland_filter", "neither_a_file_nor_a_recording");
}

Test(wayland, fd_mode_gives_one_connection_and_no_socket)
{
	desktop_start_sway();
	succeeds("fortify exec --wayland-mode fd foot true");
	prints("fortify exec --wayland-mode fd sh -c 'ls -A $XDG_RUNTIME_DIR; echo ${WAYLAND_DISPLAY-none}'",
	       "none");
	prints("fortify exec --wayland-mode fd --no-wayland sh -c 'echo ${WAYLAND_SOCKET-none}'",
	       "none");
}
