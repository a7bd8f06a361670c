/* fortify watch */
#include "harness/console.h"
#include "harness/internet.h"

static void set_up(void)
{
	world_create_as_root();
	internet_create();
}

TestSuite(watch, .init = set_up, .fini = world_destroy);

#define INSIDE "fortify enter work "
#define CHOICES "? [y]es, [n]o, [a]lways: "

static struct console *watch_on_terminal(const char *line)
{
	struct console *console = console_open();

	console_run(console, line, "Ctrl-C ends this");
	return console;
}

Test(watch, yes_no_and_always)
{
	struct console *console = watch_on_terminal("fortify watch");

	succeeds(START_WORK("--ask") "true");
	background("first", INSIDE GREET("good.test", 7) " >first");
	console_see(console, "work: allow good.test:7" CHOICES);
	console_run(console, "what", "work: allow good.test:7" CHOICES);
	console_type(console, "y\n");
	eventually("grep -x hi first");

	background("second", INSIDE GREET("other.test", 7) " 2>second");
	console_see(console, "work: allow other.test:7" CHOICES);
	console_run(console, "No", "work: refused other.test:7 (not allowed)");
	eventually("grep 'reset by peer' second");
	exits(INSIDE GREET("other.test", 7), 1, "");

	background("third", "fortify exec --ask " GREET("other.test", 80) " >third");
	console_see(console, ": allow other.test:80" CHOICES);
	console_run(console, "a", "for its profile: \"allow-host\": [\"other.test\"]");
	eventually("grep -x hi third");
}

Test(watch, an_answer_counts_only_for_the_question_that_is_shown)
{
	succeeds(START_WORK("--ask") "true");
	background("first", INSIDE GREET("good.test", 7));

	struct console *console = watch_on_terminal("fortify watch work");

	console_see(console, "good.test:7" CHOICES);
	background("second", INSIDE GREET("other.test", 7));
	eventually("fortify logs work | grep 'other.test:7 waits'");
	succeeds("fortify grant work --allow-host good.test:7");
	console_see(console, "(granted)");
	console_run(console, "y", "other.test:7" CHOICES);
	prints("fortify show work --json | jq -c '.policy.\"allow-host\"'", "[\"good.test:7\"]");
	succeeds("fortify kill work");
	console_see(console, "(ended)");
	console_see_status(console, 0);
}

Test(watch, it_does_not_ask_on_the_sandboxs_terminal)
{
	struct console *console = console_open();

	console_run(console,
		    "fortify exec --ask " GREET("good.test", 7) " </dev/null & fortify watch",
		    "(watch asks only on another terminal)");
}
