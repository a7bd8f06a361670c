/* fortify grant and fortify revoke, for hosts and ports. */
#include "harness/accounts.h"
#include "harness/internet.h"
#include "harness/shell.h"

static void set_up(void)
{
	world_create_as_root();
	internet_create();
}

TestSuite(network_grants, .init = set_up, .fini = world_destroy);

#define GRANT "fortify grant work --allow-host good.test:"
#define INSIDE "fortify enter work "

Test(network_grants, a_first_host_under_another_uid)
{
	accounts_give_subuids();
	scenario("network_grants", "a_first_host --identity 1");
}

Test(network_grants, names_still_work_when_the_host_replaces_its_files)
{
	as_root("rm /etc/nsswitch.conf; mv /etc/resolv.conf /run; ln -s /run/resolv.conf /etc");
	prints(START_WORK("") GRANT "7; " INSIDE GREET("good.test", 7), "hi");
	as_root("cp /etc/hosts /etc/new; mv /etc/new /etc/hosts; mv /run/resolv.conf /etc\n"
		"echo 'hosts: files dns' >/etc/nsswitch.conf");
	eventually(INSIDE GREET("good.test", 7));
}

Test(network_grants, no_file_is_made_in_the_hosts_etc)
{
	as_root("rm /etc/resolv.conf");
	refuses(START_WORK("") GRANT "7", "has no /etc/resolv.conf", "with a network rule");
}

Test(network_grants, ssh_works_after_a_first_host)
{
	internet_serve_ssh();
	as_root("mkdir -p /etc/ssh/more; echo 'StrictHostKeyChecking no' >/etc/ssh/more/own.conf\n"
		"echo 'Include more/*.conf' >/etc/ssh/ssh_config");
	prints(START_WORK("--ro .") GRANT "22; " INSIDE "ssh -qi key good.test echo hi", "hi");
}
