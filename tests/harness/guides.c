#include "harness/guides.h"

#include "harness/internet.h"
#include "harness/portals.h"
#include "harness/vendors.h"

void guides_create_world(void)
{
	world_create_as_root();
	world_allow_more_time(2);
	as_root("mount -t tmpfs -o mode=755 tmpfs /home; install -d -m 700 -o tester -g tester /home/me\n"
		"mount -t tmpfs -o mode=755 tmpfs /usr/local/bin; cp $T/bin/fortify /usr/local/bin");
	world_export("HOME", "/home/me");
	succeeds("git config --global user.name Me; git config --global user.email me@example.org\n"
		 "mkdir ~/.ssh; ssh-keygen -qN '' -t ed25519 -f ~/.ssh/id_ed25519");
}

static void follow(const char *name, const char *until)
{
	world_export("PATH", "/home/me/.local/bin:/usr/local/bin:/usr/bin:/bin");
	succeeds(format("cd; $SOURCE/tests/follow_guide.py $SOURCE/docs/%s.md %s", name,
			until ? format("'%s'", until) : ""));
}

void guides_follow_desktop(const char *until)
{
	portals_start();
	desktop_start_pulseaudio("");
	succeeds("mkdir ~/Downloads ~/Documents; touch ~/Downloads/taxes.pdf\n"
		 "$SOURCE/scripts/sample_pdf.py >~/Downloads/report.pdf");
	follow("desktop", until);
}

void guides_follow_agent(const char *until)
{
	vendors_serve();
	world_export("ANTHROPIC_API_KEY", MADE_UP_KEY);
	world_export("GITHUB_TOKEN", MADE_UP_GITHUB_TOKEN);
	follow("agents", until);
}

void guides_follow_ci(void)
{
	vendors_serve();
	internet_serve("dns", 53,
		       "dnsmasq -d -C /dev/null -R -h --local=/org/ -A /example.org/203.0.113.10");
	follow("ci", NULL);
}
