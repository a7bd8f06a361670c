/* Profiles and launchers. */
#include "harness/accounts.h"
#include "harness/desktop.h"

SUITE(profiles);

#define OWN "mkdir -p ~/.config/fortify/profiles; cd ~/.config/fortify/profiles; "
#define LOADS(json) "printf '" json "' >p.json; fortify exec -c p.json true"

Test(profiles, lists_append_objects_merge_and_flags_come_last)
{
	succeeds(
		"mkdir sub a b; echo '{\"ro\": [\"a\"], \"env\": {\"A\": \"1\", \"B\": \"1\"}, \"hostname\": \"base\", \"net\": true}' >sub/base.json\n"
		"echo '{\"extends\": [\"./base.json\"], \"ro\": [\"b\"], \"env\": {\"B\": \"2\", \"C\": true}, \"hostname\": \"top\",\n"
		"\"command\": [\"sh\", \"-c\", \"echo $A$B$C $(hostname) $(ls $W)\"]}' >sub/top.json");
	prints("C=3 fortify exec -c sub/top.json --env W=$PWD", "123 top a b");
	prints("fortify exec --hostname flag -c sub/top.json hostname", "flag");
	succeeds("fortify explain -c sub/top.json --no-net | grep 'loopback only'");
	prints("echo '{\"hostname\": \"piped\"}' | fortify exec -c - hostname", "piped");
}

Test(profiles, a_pattern_passes_or_withholds_variables)
{
	const char *yours = "export A_1=a A_2=b A_KEY=c B=d LC_TIME=C XDG_RUNTIME_DIR=/mine;";
	const char *show = "sh -c 'echo $A_1,$A_2,$A_KEY,$B,$LC_TIME'";

	prints(format("%s fortify exec %s", yours, show), ",,,,C");
	prints(format("%s fortify exec --env 'A_*' %s", yours, show), "a,b,c,,C");
	prints(format("%s fortify exec --env A_1=x --env 'A_[0-9]' %s", yours, show), "x,b,,,C");
	succeeds(
		"echo '{\"env\": {\"B\": false, \"*\": true, \"*KEY\": false, \"LC_*\": false}}' >p.json");
	prints(format("%s fortify exec -c p.json %s", yours, show), "a,b,,,");
	prints(format("%s fortify exec -c p.json --env 'A_K*' --env B %s", yours, show),
	       "a,b,c,d,");
	prints(format("%s fortify exec --env '*' sh -c 'test -w $XDG_RUNTIME_DIR && echo $B'",
		      yours),
	       "d");
}

Test(profiles, names_resolve_to_the_users_own_first_and_cycles_are_refused)
{
	prints("fortify profile list | cut -d' ' -f1 | diff - <(basename -s .json $SOURCE/profiles/*.json | LC_ALL=C sort); echo same",
	       "same");
	succeeds(
		"for name in agent browser ci desktop permissive; do fortify exec -p $name true; done");
	succeeds(
		OWN
		"echo '{\"hostname\": \"mine\"}' >ci.json; echo '{\"extends\": [\"y\"]}' >x.json; echo '{\"extends\": [\"x\"]}' >y.json");
	prints("fortify exec -p ci hostname", "mine");
	refuses("fortify exec -p x true", "makes a cycle");
	refuses("fortify exec -p agnet true", "agent");
}

Test(profiles, mistakes_are_named_and_files_as_people_save_them_are_read)
{
	refuses(LOADS("{\"hdie\": []}"), "p.json", "hdie", "hide");
	refuses(LOADS("{\"net\": true, \"net\": false}"), "p.json", "net");
	refuses(LOADS("{\"ro\": true}"), "p.json", "\"ro\"");
	refuses(LOADS("{\"extends\": null}"), "p.json", "\"extends\"", "null");
	refuses(LOADS("{\"command\": null}"), "p.json", "\"command\"", "null");
	refuses(LOADS("{\"desktop-entry\": [1]}"), "p.json", "\"desktop-entry\"");
	refuses(LOADS("{\"desktop-entry\": \"evince\"}"), "p.json", "org.gnome.Evince.desktop");
	succeeds(LOADS("{\"desktop-entry\": [\"a.desktop\", \"b.desktop\"]}"));
	refuses(LOADS("{\"$schema\": 1}"), "p.json", "\"$schema\"");
	refuses(LOADS("{\"new-session\": true, \"force-new-session\": false}"), "p.json", "twice");
	refuses(LOADS("{}\\n x"), "p.json", "line 2");
	refuses(LOADS("{\"hostname\": \"a\\\\u0000b\"}"), "p.json", "NUL");
	refuses("printf '%.0s[' {1..70} | fortify exec -c - true", "64");
	refuses("head -c 17M /dev/zero >p.json; fortify exec -c p.json true", "16 MiB");
	succeeds(LOADS("\\xef\\xbb\\xbf// why\\r\\n{ /* so */ \"ro\": [\".\",],\\r\\n}\\r\\n"));
}

Test(profiles, what_show_and_template_print_loads_and_fits_the_schema)
{
	succeeds(
		"fortify profile schema >schema; fortify profile template | fortify explain -c - >plan\n"
		"steps() { fortify explain \"$@\" | grep -v '^env\\|^note' | sed 's/ *\\[.*//'; }\n"
		"for name in agent browser ci desktop permissive; do\n"
		"fortify profile show $name >p; /usr/bin/python3 -m jsonschema -i p schema\n"
		"steps -c - <p >shown; steps -p $name | diff shown -; done");
	fails("echo '{\"ro\": 1}' >p; /usr/bin/python3 -m jsonschema -i p schema", "1");
}

Test(profiles, a_sandbox_cannot_edit_the_profiles)
{
	succeeds("echo '{\"rw\": [\".\", \"~\"]}' >p.json");
	fails("fortify exec -c p.json touch p.json", "Read-only");
	fails("fortify exec -c p.json mkdir -p ~/.config/fortify/profiles", "Read-only");
	prints("fortify exec --rw . --rw ~ touch p.json ~/other; ls -A ~", "other");
}

Test(profiles, a_configuration_of_the_first_fortify_runs)
{
	accounts_allow_sudo();
	desktop_start_session_bus("org.example.Open org.example.Shut");
	succeeds(
		"mkdir -m 777 $T/data; cat >old.json <<END\n"
		"{\"id\": \"org.example.App\", \"user\": \"guest\", \"method\": \"sudo\",\n"
		"\"command\": [\"sh\", \"-c\", \"hostname; printenv A; ls /usr/share; touch /data/made; readlink /link; dbus-send --print-reply --dest=org.freedesktop.DBus / org.freedesktop.DBus.ListNames | grep -o 'org.example.[A-Za-z]*'\"],\n"
		"\"confinement\": {\"sandbox\": {\"hostname\": \"old\", \"userns\": true, \"env\": {\"A\": \"b\"},\n"
		"\"filesystem\": [{\"src\": \"/absent\"}, {\"src\": \"$T/data\", \"dst\": \"/data\", \"write\": true, \"require\": true}],\n"
		"\"symlink\": [[\"usr/bin\", \"/bin\"], [\"usr\", \"/link\"]], \"override\": [\"/usr/share\"]},\n"
		"\"session_bus\": {\"see\": null, \"talk\": [\"org.example.Open\"], \"filter\": true}, \"enablements\": 4}}\nEND");
	prints("fortify exec -c old.json; stat -c %U $T/data/made",
	       "old\nb\nusr\norg.example.Open\nguest");
}

Test(profiles, a_launcher_hands_its_arguments_on_as_they_are)
{
	world_export("HOME", succeeds("mkdir \"$T/o'd \\$h%me\"; echo $T/o*me"));
	succeeds(
		"mkdir -p ~/.config/fortify/profiles; echo '{\"ro\": [\"~\"], \"command\": [\"printf\", \"<%s>\"]}' >~/.config/fortify/profiles/printf.json\n"
		"fortify launcher add printf; desktop-file-validate ~/.local/share/applications/fortify-printf.desktop");
	prints("PATH=~/.local/bin:$PATH env printf 'a b' '$x' --net ''; echo",
	       "<a b><$x><--net><>");
	prints("fortify launcher remove printf; find ~/.local -type f | wc -l", "0");
	refuses("touch ~/.local/bin/printf; fortify launcher add printf",
		"was not made by fortify");
}
