/* Which of the host's sockets a share lets the command reach. */
#include "harness/kernel.h"
#include "harness/shell.h"

SUITE(sockets);

#define CONNECT " attempt connect ~/run/socket"

/* Returns what a connection gives where no rule allows it. */
static const char *listen_in_home(void)
{
	succeeds("mkdir ~/run; touch ~/run/file");
	background("server", "exec attempt listen ~/run/socket");
	eventually("test -S ~/run/socket");
	return kernel_has(KERNEL_SOCKET_RULE, "--ro ~") ? "EACCES" : "ok";
}

Test(sockets, beneath_a_read_only_share_they_refuse_connections)
{
	const char *refused = listen_in_home();

	prints(EXEC "--rw ~/run" CONNECT, "ok");
	prints(EXEC "--ro ~ --rw ~/run" CONNECT, "ok");
	prints(EXEC "--ro ~/run" CONNECT, refused);
	prints(EXEC "--ro-try '~/r*'" CONNECT, refused);
	prints(EXEC "--rw ~ --ro ~/run" CONNECT, refused);
	prints(EXEC "--rw ~/run --protect ~/run" CONNECT, refused);
	prints(EXEC "--ro-at ~/run /mnt attempt connect /mnt/socket", refused);
	prints(EXEC "--share-args sh -c 'attempt connect $0/socket' ~/run", refused);
	if (*refused == 'E')
		prints("for share in --rw --ro; do " EXEC "--engine landlock $share ~/run" CONNECT
		       " 2>/dev/null; done",
		       "ok\nEACCES");
}

Test(sockets, one_that_is_named_or_is_the_sandboxs_own_connects)
{
	listen_in_home();
	prints(EXEC "--ro ~/run/socket" CONNECT, "ok");
	prints(EXEC "--ro ~ --ro ~/run/socket" CONNECT, "ok");
	prints(EXEC "-p agent --ro ~/run/socket" CONNECT, "ok");
	prints(EXEC "--ro ~ sh -c 'attempt listen /tmp/own & "
		    "until [ $(attempt connect /tmp/own) = ok ]; do sleep 0.01; done; echo ok'",
	       "ok");
}

Test(sockets, hide_sockets_refuses_them_in_a_writable_share_too)
{
	const char *refused = listen_in_home();

	prints(EXEC "--rw ~ --hide-sockets ." CONNECT, "ok");
	prints(EXEC "--rw ~ --hide-sockets ~/run" CONNECT, refused);
	prints(EXEC "--rw ~/run --hide-sockets ~" CONNECT, refused);
	prints(EXEC "--rw ~ --ro ~/run/socket --hide-sockets ~" CONNECT, "ok");
}

Test(sockets, a_grant_opens_only_the_one_that_it_names)
{
	const char *refused = listen_in_home();

	background("other", "exec attempt listen ~/run/other");
	eventually("test -S ~/run/other");
	succeeds(START_WORK("") "fortify grant work --ro ~/run/socket");
	prints("fortify enter work" CONNECT, "ok");
	prints("fortify grant work --ro ~/run; fortify enter work" CONNECT, "ok");
	prints("fortify enter work attempt connect ~/run/other", refused);
	prints("fortify grant work --ro ~/run/other; fortify enter work attempt connect ~/run/other",
	       "ok");
}

Test(sockets, one_can_be_granted_in_a_share_of_any_kind)
{
	listen_in_home();
	succeeds("mkdir ~/run/inner");
	prints("for shares in '--rw ~/run --ro ~/run/inner' '--rw ~/run --hide-sockets ~/run' '--ro ~/run' '';"
	       "do for first in '--ro ~/run/socket' '--rw ~/run/socket' '--rw ~/run'; do\n"
	       "eval " EXEC "--name work --detach $shares sleep infinity >/dev/null\n"
	       "for grant in \"$first\" '--rw ~/run' '--ro ~/run/socket'; do eval fortify grant work $grant 2>/dev/null; done\n"
	       "touch ~/run/file; fortify enter work" CONNECT "; fortify kill work\n"
	       "done; done | uniq -c | xargs",
	       "12 ok");
}

Test(sockets, the_refusal_names_the_option)
{
	const char *advice = succeeds("echo add --ro ~/run/socket");

	if (*listen_in_home() != 'E')
		return;
	exits(EXEC "--monitor --ro ~" CONNECT, 0, "a socket beneath --ro", advice);
	exits(EXEC "--ro ~ sh -c false --socket=$HOME/run/socket", 1, advice);
	exits(EXEC "--ro ~ --env SERVER=unix://$HOME/run/socket false", 1, advice);
	prints(EXEC "--monitor --rw ~" CONNECT, "ok");
	prints(EXEC "--ro ~ sh -c false ~/run/file || echo quiet", "quiet");
}
