/* explain, doctor and --help. */
#include "harness/shell.h"

SUITE(explain);

Test(explain, each_step_has_its_origin_and_nothing_changes)
{
	prints("fortify explain --rw . --home kept --env A=1 -- touch new | grep -v -e default -e ^note: |"
	       "sed \"s|$T||g\" | tr -s ' '; ls",
	       "host /work/kept make this directory [--home kept]\n"
	       "share /home read-write, from /work/kept [--home kept]\n"
	       "share /work read-write [--rw .]\n"
	       "env A 1 [--env A=1]\n"
	       "run touch new [command]");
}

Test(explain, json_is_valid_whatever_the_paths)
{
	prints("mkdir $'a\"\\n\\xff'; fortify explain --json --ro a* -- x '' >plan\n"
	       "python3 -m json.tool plan | jq -ac '.command, (.steps[] | select(.origin | startswith(\"--ro\")).subject[-4:])'",
	       "[\"x\",\"\"]\n\"a\\\"\\n\\ufffd\"");
}

Test(explain, a_paths_verdict_is_what_exec_does)
{
	succeeds("mkdir -p a/b; ln -s /usr a/link; touch ~/file");
	prints("rules='--rw . --ro a'\n"
	       "for path in $PWD $PWD/a/b $PWD/a/link /usr/bin /tmp ~ ~/file /srv; do\n"
	       "  said=$(fortify explain $rules --json --path $path | jq -r .access)\n"
	       "  done=$(fortify exec $rules sh -c 'if [ -w $0 ]; then echo read-write; "
	       "elif [ -e $0 ]; then echo read-only; else echo absent; fi' $path)\n"
	       "  [ $said = $done ] && echo $said\n"
	       "done | xargs",
	       "read-write read-only read-only read-only read-write read-write absent absent");
	prints("fortify explain --rw . --ro a --path a/b",
	       succeeds("echo read-only $PWD/a/b [--ro a]"));
}

Test(explain, verbose_says_the_steps_on_standard_error)
{
	prints("fortify exec -v --net echo out 2>said; grep -c '^fortify: network.*--net' said",
	       "out\n1");
}

Test(explain, doctor_gives_a_remedy_for_what_is_missing)
{
	prints("fortify doctor --json | jq -r '.ok, (.checks[] | select(.name == \"wayland\") |"
	       "[.ok, (.remedy | contains(\"WAYLAND_DISPLAY\"))] | @text)'",
	       "true\n[false,true]");
}

Test(explain, help_and_version_work_everywhere)
{
	succeeds("commands=$(fortify --help | sed -n '/^Commands:/,/^$/p' | grep -oE '^  [a-z]+')\n"
		 "for command in '' $commands; do\n"
		 "  fortify $command --help | grep '^Usage: fortify'\n"
		 "  fortify $command --version | grep -E '(^|[(])fortify [0-9]'\n"
		 "done");
	refuses("fortify --help >/dev/full", "No space left");
}

Test(explain, the_help_of_exec_fits_a_screen)
{
	succeeds(
		"fortify exec --help >short; (($(wc -l <short) < 24)); (($(wc -L <short) < 80))\n"
		"fortify exec -h | cmp short; fortify exec --help=all >all; grep -e --deny-socket all\n"
		"options=$(grep -oE -- '--[a-z][a-z-]+' short)\n"
		"for option in $options; do grep -E -- \"^  (-., )?$option[[ ]\" all; done");
	refuses("fortify exec --help=some", "--help=all");
	prints("{ fortify --help; fortify exec --help; } | grep -oP '^  fortify exec\\K( \\S+)+' >examples\n"
	       "while read -r words; do fortify explain $words >/dev/null; echo understood; done <examples | uniq -c | xargs",
	       "6 understood");
}

Test(explain, the_manual_has_every_option)
{
	prints("options=$(fortify exec --help=all | grep -oE '^  (-., )?--[a-z0-9-]+' | "
	       "grep -o -- '--.*')\n"
	       "for option in $options; do\n"
	       "  grep -qE -- \"\\`$option[ \\`]\" \"$SOURCE/docs/reference.md\" || echo $option\n"
	       "done; echo none missing",
	       "none missing");
}

Test(explain, the_callers_values_are_passed_but_never_printed)
{
	world_export("GITHUB_TOKEN", "hush-1");
	world_export("NAMED", "hush-2");
	world_export("LC_PAPER", "hush-3");
	world_export("COLORTERM", "hush-4");
	world_export("OPTIONS", "--env GITHUB_* --env NAMED --env TYPED=shown --name work");
	prints("set -f; fortify exec $OPTIONS env | grep -c hush", "4");
	prints("set -f; { fortify explain $OPTIONS; fortify explain --json $OPTIONS\n"
	       "fortify exec -v --detach $OPTIONS sleep infinity\n"
	       "fortify show work; fortify show work --json; fortify ps --json; } >said 2>&1\n"
	       "grep -c hush said || true",
	       "0");
	prints("set -f; fortify explain --json $OPTIONS | "
	       "jq -r '.steps[] | select(.subject == (\"GITHUB_TOKEN\", \"TYPED\")) | .detail + \" \" + .origin'",
	       "(yours) --env 'GITHUB_*'\nshown --env TYPED=shown");
}
