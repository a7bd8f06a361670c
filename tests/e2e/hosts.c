/* --allow-host and --deny-host. */
#include "harness/accounts.h"
#include "harness/internet.h"
#include "harness/shell.h"

SUITE(hosts);

#define REFUSED "Connection refused"
#define UNKNOWN "Name or service not known"

Test(hosts, every_client_reaches_the_allowed_host_and_no_other)
{
	static const char *const clients[] = {
		"curl -sS --cacert ca.pem https://$H/page",
		"--ro $T/bin clients.py fetch https://$H/page",
		"node -e 'fetch(`https://${process.env.H}/page`).then(r => r.text()).then(t => process.stdout.write(t))'",
		"sh -c 'git clone -q https://$H/.git ~/c && cat ~/c/page'",
		"sh -c 'git clone -q $H:$PWD ~/c && cat ~/c/page'",
		"bash -c 'exec 3<>/dev/tcp/$H/80 && echo ehi >&3 && head -n1 <&3'",
		"busybox sh -c 'echo ehi | busybox nc $H 80'",
	};
	const char *launch =
		"fortify-static exec --ro . --env H --env SSL_CERT_FILE=ca.pem "
		"--env NODE_EXTRA_CA_CERTS=ca.pem --env GIT_SSL_CAINFO=$PWD/ca.pem "
		"--env GIT_SSH_COMMAND=\"ssh -qF none -i $PWD/key -o StrictHostKeyChecking=no\" "
		"--allow-host good.test --allow-host good.test:ssh";

	internet_create();
	internet_serve_https();
	internet_serve_ssh();
	succeeds("echo hi >page; git init -q; git add page\n"
		 "git -c user.name=a -c user.email=a@b commit -qm page; git update-server-info");
	for (size_t i = 0; i < COUNT_OF(clients); i++) {
		prints(format("export H=good.test; %s %s", launch, clients[i]), "hi");
		fails(format("export H=other.test; %s %s", launch, clients[i]),
		      "fortify: refused other.test (not allowed); add --allow-host other.test\n");
	}
	prints(format("export H=other.test; %s --allow-host $H %s", launch, clients[0]), "hi");
}

Test(hosts, names_match_in_any_case_and_by_whole_labels)
{
	internet_create();
	prints("fortify exec --allow-host GOOD.Test. " GREET("gOOd.tesT.", 80), "hi");
	prints("fortify exec --allow-host '*.good.test' " GREET("a.b.good.test", 80), "hi");
	fails("fortify exec --allow-host '*.good.test' " GREET("notgood.test", 80), UNKNOWN);
	fails("fortify exec --allow-host '*.good.test' " GREET("good.test", 80), UNKNOWN);
	fails("fortify exec --allow-host good.test " GREET("a.b.good.test", 80), UNKNOWN);
	prints("fortify exec --allow-host '*' " GREET("notgood.test", 80), "hi");
	prints("fortify exec --allow-host six.test " GREET("six.test", 80), "hi");
}

Test(hosts, only_the_named_ports_are_open_and_denials_win)
{
	internet_create();
	fails("fortify exec --allow-host good.test " GREET("good.test", 7), REFUSED,
	      "add --allow-host good.test:7");
	prints("fortify exec --allow-host good.test:echo " GREET("good.test", 7), "hi");
	fails("fortify exec --allow-host good.test:7 " GREET("good.test", 80), REFUSED);
	fails("fortify exec --deny-host good.test --allow-host '*:7' " GREET("good.test", 7),
	      UNKNOWN, "refused good.test (--deny-host good.test)");
	prints("fortify exec --deny-host good.test:80 --allow-host '*:7' " GREET("good.test", 7),
	       "hi");
	fails("fortify exec --deny-host 203.0.113.10 --allow-host good.test " GREET("good.test",
										    80),
	      "it resolves to 203.0.113.10:80: --deny-host 203.0.113.10");
}

Test(hosts, addresses_and_ranges_are_dialled_as_they_are)
{
	internet_create();
	fails("fortify exec --allow-host good.test " GREET("203.0.113.10", 80), REFUSED,
	      "add --allow-host 203.0.113.10:80");
	prints("fortify exec --allow-host 203.0.113.10 " GREET("203.0.113.10", 80), "hi");
	fails("fortify exec --allow-host 203.0.113.10 " GREET("203.0.113.11", 80), REFUSED);
	prints("fortify exec --allow-host 203.0.113.0/24:7 " GREET("203.0.113.11", 7), "hi");
	fails("fortify exec --allow-host 203.0.113.0/24:7 " GREET("203.0.113.11", 80), REFUSED);
	fails("fortify exec --allow-host '*' --deny-host 203.0.113.8/29 " GREET("203.0.113.11", 80),
	      REFUSED);
	prints("fortify exec --allow-host '*' " GREET("203.0.113.11", 80), "hi");
	prints("fortify exec --allow-host '[2001:db8::]/32:7' " GREET("2001:db8::10", 7), "hi");
	fails("fortify exec --allow-host '[2001:db8::11]' " GREET("2001:db8::10", 80), REFUSED,
	      "add --allow-host '[2001:db8::10]:80'");
	prints("fortify exec --allow-host '*' " GREET("2001:db8::10", 80), "hi");
	fails("fortify exec --allow-host '*' " GREET("::1", 80), REFUSED);
	fails("fortify exec --allow-host '*' " GREET("10.9.0.10", 80), REFUSED);
	prints("fortify exec --allow-host 10.0.0.0/8 " GREET("10.9.0.10", 80), "hi");
}

Test(hosts, a_name_that_leads_inwards_needs_its_address_allowed_too)
{
	static const char *const cases[][3] = {{"inner.test", "10.9.0.10", "private"},
					       {"loop.test", "127.0.0.1", "loopback"},
					       {"self.test", "203.0.113.1", "this host's own"}};

	internet_create();
	world_act_as_root();
	background("near", "exec peer serve 80");
	world_act_as_user();
	eventually(GREET("127.0.0.1", 80));
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		const char *greet = format(GREET("%s", 80), cases[i][0]);

		fails(format("fortify exec --allow-host '*' %s", greet), cases[i][2],
		      format("add --allow-host %s:80", cases[i][1]));
		prints(format("fortify exec --allow-host %s --allow-host %s %s", cases[i][0],
			      cases[i][1], greet),
		       "hi");
	}
	fails("fortify exec --allow-host '*' " GREET("203.0.113.1", 80), "this host's own");
}

Test(hosts, an_allowed_name_is_asked_for_once_and_no_other_at_all)
{
	internet_create();
	internet_serve("dns", 53,
		       "dnsmasq -dq -C /dev/null -R -h --local=/dns/ -A /dns/203.0.113.10");
	prints("fortify exec -q --allow-host app.dns sh -c 'getent hosts secret.dns\n"
	       "for i in 1 2; do echo ehi | busybox nc app.dns 80; done' | xargs",
	       "hi hi");
	prints("grep -o 'query.A. [a-z.]*' $T/dns.log", "query[A] app.dns");
}

Test(hosts, each_refusal_is_said_once_and_as_text)
{
	const char *ask =
		"--allow-host good.test --ro $T/bin clients.py look_up_after_junk a.test a.test $'\\e[2J.test' 2>&1";

	prints(format("fortify exec %s", ask),
	       "fortify: refused a.test (not allowed); add --allow-host a.test\n"
	       "fortify: refused \\x1b[2J.test (not a host name)");
	prints(format("fortify exec -q %s; echo end", ask), "end");
}

Test(hosts, udp_fails_at_once_except_on_loopback)
{
	fails("fortify exec --allow-host good.test bash -c 'echo >/dev/udp/good.test/443'",
	      "Network is unreachable");
	fails("fortify exec --allow-host '*' bash -c 'echo >/dev/udp/203.0.113.10/443'",
	      "Network is unreachable");
	succeeds("fortify exec --allow-host good.test bash -c 'echo >/dev/udp/127.0.0.1/443'");
}

Test(hosts, the_rules_hold_under_another_uid_and_for_root)
{
	static const char *const ways[] = {SUBUID, SUDO, ""};

	internet_create();
	accounts_give_subuids();
	accounts_allow_sudo();
	for (size_t i = 0; i < COUNT_OF(ways); i++) {
		if (!*ways[i])
			world_act_as_root();
		prints(format("fortify exec %s --allow-host good.test " GREET("good.test", 80),
			      ways[i]),
		       "hi");
		fails(format("fortify exec %s --allow-host good.test " GREET("other.test", 80),
			     ways[i]),
		      UNKNOWN);
	}
}

Test(hosts, the_callers_proxy_is_used_and_its_password_stays_outside)
{
	internet_create();
	succeeds(
		"printf '%s\\n' 'Port 3128' 'BasicAuth me se-cret' 'LogLevel Connect' >proxy.conf");
	internet_serve("proxy", 3128, "stdbuf -oL tinyproxy -dc proxy.conf");
	world_export("https_proxy", "http://me:se%2dcret@10.9.0.10:3128/");
	prints("fortify exec --allow-host good.test " GREET("good.test", 80), "hi");
	prints("no_proxy=x.test,.other.test fortify exec --allow-host '*' " GREET("other.test", 80),
	       "hi");
	prints("grep -o 'CONNECT [a-z.:0-9]*' $T/proxy.log | grep test", "CONNECT good.test:80");
	fails("fortify exec --allow-host '*' " GREET("inner.test", 80), "private");
	fails("https_proxy=http://me:wrong@10.9.0.10:3128 fortify exec --allow-host '*' " GREET(
		      "good.test", 80),
	      "through the proxy: HTTP/1.");
	fails("fortify exec --allow-host '*' sh -c 'cat /proc/*/environ /proc/*/cmdline /etc/hosts' | "
	      "grep cret",
	      "");
	fails("fortify explain --allow-host '*' | grep cret", "");
	refuses("https_proxy=socks5://10.9.0.10 fortify exec --allow-host '*' true",
		"$https_proxy is not of the form");
}

Test(hosts, mistakes_are_named)
{
	refuses("fortify exec --allow-host https://example.org/a/b true", "write example.org\n");
	refuses("fortify exec --allow-host git@example.org:a/b.git true",
		"write example.org:ssh\n");
	refuses("fortify exec --allow-host 2001:db8::1 true", "write '[2001:db8::1]'");
	refuses("fortify exec --allow-host 'a*.org' true", "not a host name");
	refuses("fortify exec --allow-host a.org:70000 true", "is not a port");
	refuses("fortify exec --net --deny-host a.org true", "--net gives the whole network");
}

Test(hosts, a_quiet_host_is_refused_without_a_word)
{
	prints("fortify exec --allow-host good.test --quiet-host '*.Good.test' "
	       "getent hosts a.b.good.test notgood.test 2>&1 || true",
	       "fortify: refused notgood.test (not allowed); add --allow-host notgood.test");
	refuses("fortify exec --quiet-host good.test:80 true", "without a port");
	refuses("fortify exec --quiet-host 203.0.113.10 true", "takes a name");
}
