#include "harness/desktop.h"

static void start_sway(const char *program)
{
	world_export("SWAYSOCK", succeeds("echo $T/sway.sock"));
	background("sway",
		   format("printf '%%s\\n' 'xwayland disable' 'swaybg_command -' >$T/sway.conf\n"
			  "WLR_BACKENDS=headless WLR_RENDERER=pixman WLR_LIBINPUT_NO_DEVICES=1 "
			  "exec %s -c $T/sway.conf",
			  program));
	eventually("swaymsg -t get_outputs | grep HEADLESS && test -S $XDG_RUNTIME_DIR/wayland-1");
	world_export("WAYLAND_DISPLAY", "wayland-1");
}

void desktop_start_sway(void)
{
	start_sway("sway");
}

void desktop_start_newer_sway(void)
{
	start_sway(DEBIAN_13 "/usr/bin/sway");
}

/* On Debian 12 itself, make does not fetch it. */
void desktop_start_older_sway(void)
{
	if (!*succeeds("find $SOURCE/build -maxdepth 1 -name debian12"))
		start_sway("sway");
	else
		start_sway("$SOURCE/build/debian12/lib/*-linux-*/ld-linux*.so.? --library-path "
			   "$(printf %s: $SOURCE/build/debian12/{,usr/}lib/*-linux-*) "
			   "$SOURCE/build/debian12/usr/bin/sway");
}

void desktop_start_x11(void)
{
	as_root("mkdir -m 1777 /tmp/.X11-unix");
	world_export("DISPLAY", ":7");
	world_export("XAUTHORITY", succeeds("echo $T/cookies"));
	succeeds("touch $XAUTHORITY; xauth add :7 . $(mcookie); xauth add :8 . $(mcookie)\n"
		 "xauth extract $T/server-cookie :7");
	background(
		"xvfb",
		"exec Xvfb :7 -auth $T/server-cookie -nolisten tcp -noreset -screen 0 800x600x24");
	eventually("xhost");
}

void desktop_start_bus(const char *variable, const char *address, const char *names)
{
	const char *expanded = succeeds(format("echo \"%s\"", address));

	background(
		"bus",
		format("conf=$(mktemp -p $T); echo >$conf '<busconfig><listen>%s</listen>"
		       "<auth>EXTERNAL</auth><policy context=\"default\"><allow user=\"*\"/><allow own=\"*\"/>"
		       "<allow send_destination=\"*\"/><allow receive_sender=\"*\"/></policy></busconfig>'\n"
		       "exec dbus-daemon --nofork --config-file=$conf",
		       expanded));
	world_export(variable, expanded);
	eventually(format(
		"gdbus call -a $%s -d org.freedesktop.DBus -o / -m org.freedesktop.DBus.GetId",
		variable));
	succeeds(format(
		"export DBUS_SESSION_BUS_ADDRESS=$%s\n"
		"for name in %s; do dbus-test-tool echo --name=$name & gdbus wait -e $name; done",
		variable, names));
}

void desktop_start_session_bus(const char *names)
{
	desktop_start_bus("DBUS_SESSION_BUS_ADDRESS", "unix:path=$XDG_RUNTIME_DIR/bus", names);
}

void desktop_start_pulseaudio(const char *arguments)
{
	background(
		"pulseaudio",
		format("PULSE_CONFIG=/dev/null exec pulseaudio -n --exit-idle-time=-1 --realtime=no "
		       "--high-priority=no -L 'module-null-sink sink_name=null norewinds=1' "
		       "-L \"module-native-protocol-unix %s\"",
		       arguments));
	eventually("test -S $XDG_RUNTIME_DIR/pulse/native && pactl list short sinks | grep null");
}

#define FOR_PIPEWIRE                                                                               \
	"export DBUS_{SESSION,SYSTEM}_BUS_ADDRESS=$PIPEWIRE_BUS\n"                                 \
	"export PIPEWIRE_CONFIG_DIR=$T/pipewire WIREPLUMBER_CONFIG_DIR=$T/wireplumber; exec "

void desktop_start_pipewire(void)
{
	if (!*succeeds("echo ${PIPEWIRE_BUS-}"))
		desktop_start_bus("PIPEWIRE_BUS", "unix:path=$T/pipewire-bus", "");
	/* The stock settings, without the parts that look for hardware. */
	succeeds(
		"mkdir $T/pipewire; cp /usr/share/pipewire/*.conf $T/pipewire; cp -r /usr/share/wireplumber $T\n"
		"find $T/wireplumber -name 90-enable-all.lua -exec sed -i '/monitor.enable/d' {} +");
	background("pipewire", FOR_PIPEWIRE "pipewire");
	eventually("test -S $XDG_RUNTIME_DIR/pipewire-0");
	background("wireplumber", FOR_PIPEWIRE "wireplumber");
	desktop_start_pipewire_pulse();
}

void desktop_start_pipewire_pulse(void)
{
	background("pipewire-pulse", FOR_PIPEWIRE "pipewire-pulse");
	eventually("test -S $XDG_RUNTIME_DIR/pulse/native && "
		   "pactl load-module module-null-sink sink_name=null");
	eventually("pactl get-default-sink | grep -x null");
}

void desktop_make_tone(void)
{
	succeeds("head -c 176400 /dev/urandom >tone.raw");
}

pid_t desktop_hear(const char *player)
{
	succeeds(": >$T/heard.raw");
	background("parec", "exec parec -d null.monitor --latency-msec=30 >>$T/heard.raw");
	eventually("test -s $T/heard.raw");
	prints("tr -d '\\0' <$T/heard.raw | wc -c", "0");
	pid_t playing = background("player", player);

	eventually("[ $(tr -d '\\0' <$T/heard.raw | wc -c) -gt 20000 ]");
	return playing;
}
