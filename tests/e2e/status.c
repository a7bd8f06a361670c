/* --status-fd */
#include "harness/shell.h"
#include "harness/world.h"

SUITE(status);

static void ends_with(const char *arguments, const char *query, const char *expected)
{
	prints(format("fortify exec --status-fd 3 %s 3>events &>/dev/null || true; jq -sc 'last | %s' events",
		      arguments, query),
	       expected);
}

Test(status, the_commands_own_status_can_be_told_from_ours)
{
	const char *end = "[.event, .code, .signal, .reason]";

	ends_with("sh -c 'exit 125'", end, "[\"exited\",125,null,\"exit\"]");
	ends_with("sh -c 'exit 143'", end, "[\"exited\",143,null,\"exit\"]");
	ends_with("sh -c 'kill $$'", end, "[\"exited\",null,15,\"signal\"]");
	ends_with("--timeout 0.1 sleep 99", end, "[\"exited\",null,15,\"timeout\"]");
	ends_with("--ro /nowhere true", "[.event, .status]", "[\"failed\",125]");
	ends_with("--nope true", ".error", "\"unknown option --nope\"");
	ends_with("no-such-program", "[.event, .status]", "[\"failed\",127]");
}

Test(status, a_failure_has_a_kind)
{
	succeeds("echo '{\"ro\": 1}' >bad.json; fortify exec --name work --detach sleep infinity");
	ends_with("--nope true", ".kind", "\"invalid\"");
	ends_with("-c bad.json true", ".kind", "\"invalid\"");
	ends_with("-p nope true", ".kind", "\"invalid\"");
	ends_with("--net --allow-host a.test true", ".kind", "\"invalid\"");
	ends_with("--ro /nowhere true", ".kind", "\"missing\"");
	ends_with("no-such-program", ".kind", "\"command_not_found\"");
	ends_with("--ro . ./bad.json", ".kind", "\"not_executable\"");
	ends_with("--engine landlock --hostname a true", ".kind", "\"unsupported\"");
	ends_with("--ro /root/a true", ".kind", "\"denied\"");
	ends_with("--name work true", ".kind", "\"name_taken\"");
	prints("prlimit --nofile=6 fortify exec --status-fd 3 true 3>&1 2>/dev/null | jq -r .kind || :",
	       "resources");
	succeeds("fortify kill work");
}

Test(status, a_mistake_is_reported_whatever_the_order)
{
	prints("echo '{\"ro\": 1, \"status-fd\": 3}' >bad.json\n"
	       "for words in --nope '--nope value' '--net=1' '--timeout never' '--ro-at a b -Z'; do\n"
	       "fortify exec $words --status-fd 3 true || :; done 3>events 2>/dev/null\n"
	       "fortify exec -c bad.json true 3>>events 2>/dev/null || jq -r .kind events | uniq -c | xargs",
	       "6 invalid");
	/* These belong to the command. */
	prints("for words in '--nope --' '--timeout never' '--nope=1'; do\n"
	       "fortify exec $words gpg --status-fd 3 || :; done 3>&1 2>/dev/null | wc -l",
	       "0");
}

Test(status, started_comes_first_and_names_the_sandbox)
{
	prints("fortify exec --status-fd 3 --deny-exec 'git push' sh -c 'git push; echo $FORTIFY_SANDBOX' 3>events >id 2>/dev/null & wait\n"
	       "jq -sc --arg id $(cat id) \"map(.event), map(.version), .[0].id == \\$id, .[0].pid == $!\" events",
	       "[\"started\",\"denied\",\"exited\"]\n[1,1,1]\ntrue\ntrue");
}

Test(status, usage_counts_what_the_command_left_behind_too)
{
	ends_with(
		"--rw . --ro $T/bin sh -c 'processes.py spend 80 0.3 done & until [ -e done ]; do sleep 0.1; done'",
		"[.wall_ms >= 300, .cpu_ms >= 300, .peak_memory_bytes > 80e6]", "[true,true,true]");
}

Test(status, it_is_json_whatever_a_path_holds)
{
	prints("fortify exec --status-fd 3 --ro $'a\"\\n\\xff\\e' true 3>events 2>/dev/null || true\n"
	       "python3 -m json.tool --json-lines <events | jq -r .event",
	       "failed");
}

Test(status, the_command_cannot_write_to_it)
{
	succeeds("fortify exec --keep-fd 3 sh -c 'echo >&3' 3>events");
	fails("fortify exec --status-fd 3 sh -c 'echo >&3 || echo >/proc/1/fd/3' 3>events",
	      "Bad file descriptor");
	ends_with("--keep-fd 3 true", ".error | test(\"could forge events\")", "true");
	refuses("fortify exec --status-fd 1 true", "could forge events");
	refuses("fortify exec --status-fd 3 true", "not open for writing");
}

Test(status, a_reader_that_leaves_or_stalls_holds_nothing_up)
{
	prints("for reader in leaves stalls; do\n"
	       "processes.py with_full_pipe $reader fortify exec --status-fd 9 sh -c 'sleep 0.2; exit 3'; done",
	       "3\n3");
}
