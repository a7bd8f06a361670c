/* What the README and the manual show. */
#include "harness/accounts.h"
#include "harness/desktop.h"
#include "harness/internet.h"
#include "harness/shell.h"
#include "harness/world.h"

SUITE(manual);

/* The servers and the programs that the commands use. The agents and PostgreSQL are stand-ins. */
static void furnish(void)
{
	world_allow_more_time(3);
	internet_create();
	accounts_give_subuids();
	desktop_start_newer_sway();
	desktop_start_pulseaudio("");
	desktop_start_session_bus("org.example.Echo");
	world_export("SHELL", "/bin/true");
	world_export("TOKEN", "a-made-up-token");
	succeeds(
		"openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem -subj /CN=example.org");
	as_root("echo 203.0.113.10 example.org >>/etc/hosts; cp cert.pem /etc/ssl/certs/ca-certificates.crt\n"
		"echo 'case $* in *--headless*) ;; *) CHROMIUM_FLAGS=\"--headless --dump-dom about:blank\"; esac' >/etc/chromium.d/zz-test\n"
		"install -d -o tester /run/postgresql; mount -t tmpfs -o uid=tester,mode=755 tmpfs /usr/local/bin");
	internet_serve("https", 443,
		       "openssl s_server -accept 443 -www -key key.pem -cert cert.pem");
}

Test(manual, every_fortify_command_that_is_shown_works)
{
	furnish();
	scenario("manual", "every_command_works");
}

/* Prints each link in those pages that leads to no file or heading. */
#define BROKEN_LINKS(pages)                                                                                                                                     \
	"grep -HoP '\\]\\(\\K[^)]+' " pages " | while IFS=: read -r page link; do\n"                                                                            \
	"file=${link%#*}; target=$(dirname $page)/${file:-${page##*/}}; [ -e $target ] || echo $page: $link\n"                                                  \
	"[[ $link != *#* ]] || sed -n \"s/^#* //p\" $target | tr 'A-Z ' a-z- | tr -d \"'\\`,.\" | grep -cx -- \"${link#*#}\" >/dev/null || echo $page: $link\n" \
	"done\n"

#define NOTES "$(find src profiles tests -name '*.md')"

Test(manual, every_file_and_page_that_is_named_is_there)
{
	prints("cd $SOURCE\n" BROKEN_LINKS("*.md docs/*.md " NOTES) "echo checked", "checked");
	prints("cd $SOURCE; names=$(grep -ohP '`\\K[a-z_0-9/]+\\.[ch](?=`)' CONTRIBUTING.md docs/*.md " NOTES
	       ")\n"
	       "for name in $names; do find src tests/apps | grep -c \"$name$\" >/dev/null || echo $name; done; echo checked",
	       "checked");
}

Test(manual, so_is_every_link_of_the_installed_manual)
{
	prints("make -s -o all -C $SOURCE PREFIX=$PWD install; cd share/doc/fortify\n" BROKEN_LINKS(
		       "*.md " NOTES) "ls README.md src/README.md | wc -l",
	       "2");
}
