/* --open-url and --run-outside. */
#include "harness/accounts.h"
#include "harness/console.h"

ROOT_SUITE(outside);

Test(outside, a_login_gets_its_redirect_under_every_network)
{
	scenario("outside", "logs_in");
	scenario("outside", "logs_in --allow-host a.test");
	scenario("outside", "logs_in --publish 1455");
	scenario("outside", "logs_in --net");
}

Test(outside, both_work_under_another_uid_and_for_root)
{
	accounts_give_subuids();
	accounts_allow_sudo();
	scenario("outside", "logs_in " SUBUID);
	scenario("outside", "logs_in " SUDO);
	prints("test $(fortify exec -q " SUBUID " --run-outside id id -u) = $UID; echo same",
	       "same");
	world_act_as_root();
	prints("fortify exec -q --run-outside 'grep -o ^root: /etc/shadow' grep -o ^root: /etc/shadow",
	       "root:");
}

Test(outside, at_a_terminal_it_reads_stops_and_is_interrupted)
{
	struct console *console = console_open();

	console_run(console, "fortify exec -q --run-outside sh sh -c 'echo u\\p; sed -u s/i/o/'",
		    "up\r\n");
	console_run(console, "hi", "ho\r\n");
	console_type(console, CTRL_Z);
	console_see(console, "Stopped");
	console_see(console, PROMPT);
	console_run(console, "fg", "s/i/o/");
	console_run(console, "tip", "top\r\n");
	console_type(console, CTRL_C);
	console_see_status(console, 130);
}

Test(outside, the_judge_is_confined)
{
	const pid_t launcher =
		background("launch", "exec fortify exec --run-outside sleep sleep 999");

	eventually(format("pgrep -x sleep -P $(pgrep -x fortify-run -P %d)", launcher));
	prints(format("grep -E '^(CapEff|NoNewPrivs|Seccomp):' /proc/$(pgrep -x fortify-judge -P $(pgrep -x fortify-run -P %d))/status | cut -f2 | xargs",
		      launcher),
	       "0000000000000000 1 2");
}

Test(outside, mistakes_are_named_and_explain_shows_the_rest)
{
	refuses("fortify exec --run-outside 'nonesuch x' true", "cannot run nonesuch on the host");
	refuses("fortify exec --run-outside /etc/passwd true", "Permission denied");
	refuses("fortify exec --run-outside 'g* x' true", "not a command");
	refuses("fortify exec --open-url https://a.test/login true", "write a.test");
	refuses("fortify exec --open-url 192.0.2.1 true", "by its host's name");
	refuses("fortify exec --engine landlock --open-url a.test --run-outside id true",
		"cannot enforce --open-url a.test, --run-outside id");
	prints("echo '{\"open-url\": [\"a.test\"], \"run-outside\": [\"id -u\"]}' | BROWSER=true fortify explain -c - |"
	       "awk '/^(open|outside) / {print $1, $2}' | xargs",
	       "outside /usr/bin/id open https://a.test");
	prints("BROWSER=true fortify explain --json --allow-host b.test --open-url '*.a.test' --relay-range 11.255.0.0/18 |"
	       "jq -r '.steps[] | select(.action == \"open\" or .action == \"names\").subject' | sort",
	       "11.255.0.0/18\nhttps://*.a.test");
	prints("fortify explain | grep -c /run/fortify || true", "0");
}
