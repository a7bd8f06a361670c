/* What the README and the manual show. */
#include "base/text.h"
#include "harness/accounts.h"
#include "harness/desktop.h"
#include "harness/internet.h"
#include "harness/shell.h"
#include "harness/world.h"

SUITE(manual);

/* Prints the blocks of that language. */
#define BLOCKS(language, files)                                                                    \
	"awk '/^```/ {inside = $0 == \"```" language "\"; next} inside' " files

/* Real programs, in a place where each has something to do and then ends. */
static void furnish(void)
{
	internet_create();
	accounts_give_subuids();
	desktop_start_newer_sway();
	desktop_start_pulseaudio("");
	desktop_start_session_bus("org.example.Echo");
	world_export("SHELL", "/bin/true");
	world_export("TOKEN", "a-made-up-token");
	succeeds(
		"mkdir ~/data ~/.ssh fixtures; touch ~/notes; printf 'all check:\\n\\ttrue\\n' >Makefile; echo '{\"scripts\": {\"start\": \"true\"}}' >package.json\n"
		"git init -q; git init -q --bare remote; git remote add origin $PWD/remote\n"
		"openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem -subj /CN=example.org");
	as_root("echo 203.0.113.10 example.org >>/etc/hosts; cp cert.pem /etc/ssl/certs/ca-certificates.crt\n"
		"echo 'export CHROMIUM_FLAGS=\"--headless --dump-dom about:blank\"' >/etc/chromium.d/zz-test");
	internet_serve("https", 443,
		       "openssl s_server -accept 443 -www -key key.pem -cert cert.pem");
}

Test(manual, every_fortify_command_that_is_shown_works)
{
	furnish();

	text_list lines = text_split(
		world_arena(),
		succeeds(BLOCKS("sh", "$SOURCE/README.md $SOURCE/docs/*.md") " | grep '^fortify '"),
		"\n");

	cr_expect_geq(lines.count, 19);
	LIST_EACH(line, lines)
		exits(*line, 0, "");
	succeeds(BLOCKS("jsonc", "$SOURCE/docs/profiles.md") " | fortify exec -c -");
	succeeds(BLOCKS(
		"jsonc",
		"$SOURCE/docs/desktop.md") " >bus.json; fortify exec --dbus-config bus.json true");
}

/* Prints each link in those pages that leads to no file or heading. */
#define BROKEN_LINKS(pages)                                                                                                                                     \
	"grep -HoP '\\]\\(\\K[^)]+' " pages " | while IFS=: read -r page link; do\n"                                                                            \
	"file=${link%#*}; target=$(dirname $page)/${file:-${page##*/}}; [ -e $target ] || echo $page: $link\n"                                                  \
	"[[ $link != *#* ]] || sed -n \"s/^#* //p\" $target | tr 'A-Z ' a-z- | tr -d \"'\\`,.\" | grep -cx -- \"${link#*#}\" >/dev/null || echo $page: $link\n" \
	"done\n"

Test(manual, every_file_and_page_that_is_named_is_there)
{
	prints("cd $SOURCE\n" BROKEN_LINKS(
		       "*.md docs/*.md") "names=$(grep -ohP '`\\K[a-z_0-9/]+\\.[ch](?=`)' docs/architecture.md CONTRIBUTING.md)\n"
					 "for name in $names; do find src tests/apps | grep -c \"$name$\" >/dev/null || echo $name; done; echo checked",
	       "checked");
}

Test(manual, so_is_every_link_of_the_installed_manual)
{
	prints("make -s -o all -C $SOURCE PREFIX=$PWD install; cd share/doc/fortify\n" BROKEN_LINKS(
		       "*.md") "ls guide-*.md | wc -l",
	       "3");
}
