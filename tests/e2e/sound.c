/* --pulse, against real sound servers. */
#include "harness/desktop.h"

SUITE(sound);

#define PLAY "--ro tone.raw paplay --raw $PWD/tone.raw"

Test(sound, paplay_reaches_pulseaudio)
{
	desktop_start_pulseaudio("");
	desktop_make_tone();
	fails("fortify exec " PLAY, "Connection refused");
	desktop_hear("fortify exec --pulse " PLAY);
}

Test(sound, paplay_reaches_pipewire_pulse)
{
	desktop_start_pipewire();
	desktop_make_tone();
	desktop_hear("fortify exec --pulse " PLAY);
}

Test(sound, alsa_programs_play_whatever_the_systems_default_is)
{
	const char *play = "fortify exec --pulse --ro . --ro-at $T/conf.d /etc/alsa/conf.d ";

	desktop_start_pipewire();
	desktop_make_tone();
	succeeds("mkdir $T/conf.d");
	fails(format("%s env -u ALSA_CONFIG_PATH aplay -f cd tone.raw", play), "audio open error");
	succeeds(format("%s aplay -f cd -s 100 tone.raw; %s amixer info", play, play));
	/* As pipewire-alsa does, which cannot be installed beside PulseAudio. */
	succeeds(
		"printf '%s.!default { type pipewire }\\n' pcm ctl >$T/conf.d/99-pipewire-default.conf");
	fails(format("%s env -u ALSA_CONFIG_PATH aplay -f cd tone.raw", play), "audio open error");
	desktop_hear(format("%s aplay -f cd tone.raw", play));
	fails(format("%s arecord -d 1 /dev/null", play), "refused to record");
	succeeds(format(
		"%s sh -c 'echo \"pcm.!default { type file slave.pcm null file /tmp/own }\" >~/.asoundrc\n"
		"aplay -f cd tone.raw && test -s /tmp/own'",
		play));
}

#define IN_EACH_MODE(script) "for mode in playback record full; do " script "; done"

/* STOP ends the server, and START starts it again. */
static void outlast_a_restart(const char *stop, void (*start)(void))
{
	desktop_make_tone();
	succeeds(IN_EACH_MODE(
		"fortify exec --detach --name $mode --pulse-mode $mode --ro . sleep infinity;"
		"fortify enter $mode pactl info"));
	succeeds(stop);
	eventually("! pactl info && ! test -e $XDG_RUNTIME_DIR/pulse/pid");
	succeeds(IN_EACH_MODE("if fortify enter $mode pactl info; then false; fi"));
	start();
	desktop_hear("fortify enter full paplay --raw tone.raw");
	succeeds(IN_EACH_MODE(
		"head -c 4000 tone.raw | fortify enter $mode pacat; fortify kill $mode"));
}

static void start_pulseaudio(void)
{
	desktop_start_pulseaudio("");
}

Test(sound, it_comes_back_after_a_restart_of_pulseaudio)
{
	start_pulseaudio();
	outlast_a_restart("pactl exit", start_pulseaudio);
}

Test(sound, it_comes_back_after_a_restart_of_pipewire_pulse)
{
	desktop_start_pipewire();
	outlast_a_restart(
		"kill $(cat $XDG_RUNTIME_DIR/pulse/pid); rm -f $XDG_RUNTIME_DIR/pulse/pid",
		desktop_start_pipewire_pulse);
}

Test(sound, pulse_server_is_obeyed_in_all_its_spellings)
{
	desktop_start_pulseaudio("");
	succeeds("mv $XDG_RUNTIME_DIR/pulse/native socket");
	refuses("fortify exec --pulse true", "--pulse: no server at", "PULSE_SERVER");
	succeeds(
		"for server in $PWD/socket unix:$PWD/socket \"{id}unix:/none unix:$PWD/socket\"; do\n"
		"  PULSE_SERVER=$server fortify exec --pulse pactl info\n"
		"done");
	refuses("PULSE_SERVER=tcp:localhost fortify exec --pulse true", "--net --pulse-mode full");
	refuses("PULSE_SERVER=tcp:localhost fortify exec --pulse-mode full true", "add --net");
}

Test(sound, the_cookie_is_found_in_its_usual_places)
{
	const char *show = "fortify exec --pulse-mode full sh -c 'cat $PULSE_COOKIE'";

	desktop_start_pulseaudio("");
	prints(format("rm ~/.config/pulse/cookie; echo old >~/.pulse-cookie; %s", show), "old");
	prints(format("echo usual >~/.config/pulse/cookie; %s", show), "usual");
	prints(format("mkdir pulse; echo moved >pulse/cookie; XDG_CONFIG_HOME=$PWD %s", show),
	       "moved");
	prints(format("echo named >file; PULSE_COOKIE=$PWD/file %s", show), "named");
}

Test(sound, pw_play_reaches_pipewire_which_sees_a_sandbox)
{
	desktop_start_pipewire();
	succeeds("files.py make_noise tone.wav 3000000");
	fails("fortify exec --ro . pw-play tone.wav", "");
	desktop_hear("fortify exec --pipewire --id org.example.App --ro . pw-play tone.wav");
	succeeds("pw-dump | grep '\"pipewire.access\": \"flatpak\"'");
}
