#include "harness/desktop.h"

void desktop_start_sway(void)
{
	world_export("SWAYSOCK", succeeds("echo $T/sway.sock"));
	background("sway", "echo 'xwayland disable' >$T/sway.conf\n"
			   "WLR_BACKENDS=headless WLR_RENDERER=pixman WLR_LIBINPUT_NO_DEVICES=1 "
			   "exec sway -c $T/sway.conf");
	eventually("swaymsg -t get_outputs | grep HEADLESS && test -S $XDG_RUNTIME_DIR/wayland-1");
	world_export("WAYLAND_DISPLAY", "wayland-1");
}

void desktop_start_pulseaudio(const char *arguments)
{
	background("pulseaudio",
		   format("exec pulseaudio -n --exit-idle-time=-1 --realtime=no "
			  "--high-priority=no -L 'module-null-sink sink_name=null norewinds=1' "
			  "-L \"module-native-protocol-unix %s\"",
			  arguments));
	eventually("test -S $XDG_RUNTIME_DIR/pulse/native && pactl list short sinks | grep null");
}

void desktop_start_pipewire(void)
{
	background("pipewire-bus", "exec dbus-daemon --session --nofork "
				   "--address=unix:path=$T/pipewire-bus");
	eventually("test -S $T/pipewire-bus");

	const char *start = "export DBUS_SESSION_BUS_ADDRESS=unix:path=$T/pipewire-bus\n"
			    "export DBUS_SYSTEM_BUS_ADDRESS=$DBUS_SESSION_BUS_ADDRESS; exec";

	background("pipewire", format("%s pipewire", start));
	eventually("test -S $XDG_RUNTIME_DIR/pipewire-0");
	/* Its Bluetooth part insists on logind. */
	succeeds("install -D /dev/null ~/.config/wireplumber/bluetooth.lua.d/90-enable-all.lua");
	background("wireplumber", format("%s wireplumber", start));
	background("pipewire-pulse", format("%s pipewire-pulse", start));
	eventually("test -S $XDG_RUNTIME_DIR/pulse/native && "
		   "pactl load-module module-null-sink sink_name=null");
	eventually("pactl get-default-sink | grep -x null");
}

void desktop_make_tone(void)
{
	succeeds("head -c 176400 /dev/urandom >tone.raw");
}

void desktop_hear(const char *player)
{
	succeeds(": >$T/heard.raw");
	background("parec", "exec parec -d null.monitor --latency-msec=30 >>$T/heard.raw");
	eventually("test -s $T/heard.raw");
	prints("tr -d '\\0' <$T/heard.raw | wc -c", "0");
	background("player", player);
	eventually("[ $(tr -d '\\0' <$T/heard.raw | wc -c) -gt 20000 ]");
}
