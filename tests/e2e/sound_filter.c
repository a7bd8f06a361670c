/* --pulse-mode playback and record, against both real sound servers. */
#include "harness/accounts.h"
#include "harness/desktop.h"

SUITE(sound_filter);

#define PLAY " --ro tone.raw paplay --raw $PWD/tone.raw"

#define ON_PULSEAUDIO(name)                                                                        \
	Test(sound_filter, name##_on_pulseaudio)                                                   \
	{                                                                                          \
		desktop_start_pulseaudio("");                                                      \
		scenario("sound", #name " pulseaudio");                                            \
	}
#define ON_PIPEWIRE(name)                                                                          \
	Test(sound_filter, name##_on_pipewire)                                                     \
	{                                                                                          \
		desktop_start_pipewire();                                                          \
		scenario("sound", #name " pipewire");                                              \
	}
#define ON_BOTH(name) ON_PULSEAUDIO(name) ON_PIPEWIRE(name)

/* clang-format off */
ON_BOTH(the_server_cannot_be_changed)
ON_BOTH(only_listed_commands_reach_the_server)
ON_BOTH(other_streams_cannot_be_seen_or_changed)
ON_BOTH(its_own_streams_can_be_controlled)
ON_BOTH(playback_cannot_record)
ON_BOTH(record_reaches_the_microphone_and_not_what_plays)
ON_BOTH(a_recording_stops_while_it_is_on_a_monitor)
ON_PULSEAUDIO(a_property_loads_no_module)
ON_PULSEAUDIO(a_role_mutes_no_one)
ON_PIPEWIRE(a_property_makes_no_device)
ON_PIPEWIRE(it_cannot_play_into_a_recording)
ON_PULSEAUDIO(no_stream_takes_a_device_for_itself)
ON_PULSEAUDIO(the_server_keeps_room_for_others)

Test(sound_filter, paplay_is_heard_on_pulseaudio)
/* clang-format on */
{
	desktop_start_pulseaudio("");
	desktop_make_tone();
	desktop_hear("fortify exec --pulse-mode playback" PLAY);
	prints("fortify exec --pulse-mode record" PLAY "; ls -A $XDG_RUNTIME_DIR/pulse | xargs",
	       "native pid");
}

Test(sound_filter, paplay_is_heard_on_pipewire)
{
	desktop_start_pipewire();
	desktop_make_tone();
	desktop_hear("fortify exec --pulse-mode playback" PLAY);
	succeeds("fortify exec --pulse-mode record" PLAY);
}

Test(sound_filter, a_profile_may_only_try_it)
{
	succeeds("echo '{\"try\": [\"pulse\"], \"pulse-mode\": \"playback\"}' >p.json");
	prints("fortify exec -c p.json sh -c 'echo ${PULSE_SERVER-none}'", "none");
	refuses("fortify exec --pulse-mode playback true", "--pulse-mode playback: no server at");
	desktop_start_pulseaudio("");
	succeeds("fortify exec -c p.json pactl info");
	fails("fortify exec -c p.json --pulse pactl set-sink-mute null 1", "Access denied");
	succeeds("fortify exec -c p.json --pulse-mode full pactl set-sink-mute null 1");
	fails("fortify exec -c p.json --no-pulse pactl info", "Connection refused");
	succeeds("fortify explain -c p.json | grep -E '^proxy +sound +playing only'");
}

Test(sound_filter, a_way_around_it_is_refused)
{
	const char *has_pipewire = " sh -c 'ls $XDG_RUNTIME_DIR | xargs'";

	desktop_start_pipewire();
	refuses("fortify exec --pulse-mode record --pipewire true",
		"--pipewire: PipeWire's own socket would go around --pulse-mode record");
	prints(format("fortify exec --pulse-mode record --try pipewire%s", has_pipewire), "pulse");
	prints(format("fortify exec --pulse-mode full --try pipewire%s", has_pipewire),
	       "pipewire-0 pulse");
	refuses("PULSE_SERVER=tcp:localhost fortify exec --net --pulse-mode playback true",
		"cannot be filtered");
	refuses("fortify exec --pulse --pipewire true", "add --pulse-mode full");
	for (int is_whole = 0; is_whole <= 1; is_whole++)
		prints(format("for name in pulse/native pipewire-0; do " EXEC
			      "%s --rw-at $XDG_RUNTIME_DIR /host attempt connect /host/$name; done | uniq",
			      is_whole ? "--pulse-mode full" : "--pulse"),
		       is_whole ? "ok" : "EACCES");
}

Test(sound_filter, every_short_spelling_only_plays_on_pulseaudio)
{
	desktop_start_pulseaudio("");
	scenario("sound", "every_short_spelling_only_plays pulseaudio");
}

Test(sound_filter, every_short_spelling_only_plays_on_pipewire)
{
	desktop_start_pipewire();
	scenario("sound", "every_short_spelling_only_plays pipewire");
}

Test(sound_filter, the_cookie_stays_outside)
{
	const char *show = " sh -c 'pactl info >/dev/null && tr -d \"\\0\" <$PULSE_COOKIE | wc -c'";

	desktop_start_pulseaudio("");
	prints(format("fortify exec --pulse-mode playback%s", show), "0");
	succeeds(format("[ $(fortify exec --pulse-mode full%s) -gt 200 ]", show));
	prints(format("rm ~/.config/pulse/cookie; fortify exec --pulse-mode playback%s", show),
	       "0");
}

Test(sound_filter, the_filter_shows_the_cookie_to_another_users_server)
{
	desktop_start_pulseaudio("");
	world_act_as_root();
	succeeds("fortify exec --pulse-mode playback pactl info");
	fails("rm ~/.config/pulse/cookie; fortify exec --pulse-mode playback pactl info",
	      "Access denied");
}

Test(sound_filter, its_death_is_said_and_leaves_no_way_in)
{
	desktop_start_pulseaudio("");

	const pid_t launcher = background(
		"launch", "exec fortify exec --name work --pulse-mode playback sleep 999");

	eventually("fortify enter work pactl info");
	succeeds(format("kill -KILL $(pgrep -P %d -x fortify-sound)", launcher));
	eventually(
		"grep 'the sound filter has died; the command has lost its sound' $T/launch.log");
	fails("fortify enter work pactl info", "Connection refused");
}

Test(sound_filter, it_works_under_every_other_uid_and_changes_no_acl)
{
	static const char *const ways[] = {SUBUID, SUDO, FSU};

	accounts_give_subuids();
	accounts_allow_sudo();
	accounts_install_fsu();
	desktop_start_pulseaudio("");
	for (size_t i = 0; i < COUNT_OF(ways); i++) {
		const char *launch = format("fortify exec %s --pulse-mode playback", ways[i]);

		succeeds(format("head -c 8000 /dev/zero | %s pacat --latency-msec=20", launch));
		fails(format("%s pactl load-module module-null-sink", launch), "Access denied");
		prints(format("fortify explain %s --pulse-mode playback | grep -c 'ACL.*pulse' || :",
			      ways[i]),
		       "0");
	}
}
