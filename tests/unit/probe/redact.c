/* In these files each secret is S, or hunter2 where only its looks give it away. */
#include <criterion/criterion.h>
#include <string.h>

#include "base/text.h"
#include "feature/redact/filter.h"

static struct arena arena;

static void free_arena(void)
{
	arena_free(&arena);
}

TestSuite(settings, .fini = free_arena);

/* The copy, or else the error. */
static const char *redact(const char *path, const char *text)
{
	const struct variables variables = {
		.callers = (char *[]){(char[]){"HOST=a.test"}, (char[]){"A_TOKEN=S"}, NULL},
		.given = text_split(&arena, "GIVEN_*", " ")};
	const struct settings_file file = {
		.format = format_for(path), .bytes = text, .size = strlen(text)};
	struct settings_copy copy = {0};
	struct error err;

	cr_assert_not_null(file.format, "%s", path);
	return filter_settings(&arena, &file, &variables, &copy, &err) < 0
		       ? arena_text(&arena, err.text)
		       : copy.text;
}

static void becomes(const char *path, const char *text, const char *expected)
{
	cr_expect_str_eq(redact(path, text), expected, "%s gives:\n%s", path, redact(path, text));
}

Test(settings, git)
{
	becomes("/h/.gitconfig",
		"[alias]\n\ttoken = \"!f() { echo '# a'; \\\n\tls; }; f\" # S\n[A.B] Bare ; S\n"
		"[github]\n\ttoken = S\n",
		"[alias]\n\ttoken = \"!f() { echo '# a'; \\\n\tls; }; f\"\n[A \"b\"]\n\tBare\n");
	becomes("/h/.gitconfig",
		"[url \"https://S@a.test/\"]insteadOf=a:\n[http]\nextraHeader = S\\\nS\n"
		"proxy = me:S@b:1\n[credential]\nhelper =\nhelper = \"!echo password=S\"\n"
		"[user]\nsigningKey = 0A1B2C3D4E5F6A7B\n",
		"[url \"https://a.test/\"]\n\tinsteadOf = a:\n[http]\n\tproxy = \"b:1\"\n"
		"[credential]\n\thelper = \n[user]\n\tsigningKey = 0A1B2C3D4E5F6A7B\n");
}

Test(settings, npm_and_pnpm)
{
	becomes("/h/.npmrc",
		"\xef\xbb\xbf"
		"fund=false ; old token S\r\n"
		"@acme-auth:registry=https://a.test/#S\r\n//a.test/:_authToken=S\r_auth = S\n"
		"always-auth=true\n;a=S\nhunter2\ncompany=hunter2\ninit-author-name=\"A; B\"\n",
		"fund=false\n@acme-auth:registry=https://a.test/\nalways-auth=true\n"
		"init-author-name=\"A; B\"\n");
	becomes("/h/.npmrc",
		"tag=\"a\" ; was \"S\"\nkey=\"S\"\n"
		"ca[]=\"-----BEGIN CERTIFICATE-----\\nZx81Kq0PwL4mN7vB\"\n",
		"tag=\"a\" ;\nca[]=\"-----BEGIN CERTIFICATE-----\\nZx81Kq0PwL4mN7vB\"\n");
	becomes("/h/.npmrc",
		"registry=https://me:${A_TOKEN}@${HOST}/${A_TOKEN}/\n"
		"//a/:_authToken=${A_TOKEN}\n//b/:_authToken=${GIVEN_TOKEN}\n",
		"registry=https://a.test/redacted/\n//b/:_authToken=${GIVEN_TOKEN}\n");
	becomes("/h/.config/pnpm/config.yaml",
		"_auth:\n  https://a.test/: {\"@auth\": {authToken: S}}\n"
		"registries: {\"@auth\": \"https://a.test/\"}\n",
		"_auth:\n  https://a.test/:\n    '@auth':\n      authToken: \"\"\nregistries:\n"
		"  '@auth': \"https://a.test/\"\n");
}

Test(settings, yarn)
{
	becomes("/h/.yarnrc",
		"\"//a.test/:_authToken\" \"S\"\n\"@auth:registry\" \"https://S@a.test/\" # S\n"
		"--install.pure true\nenv:\n  TOKEN S\n  A 1\n",
		"\"@auth:registry\" \"https://a.test/\"\n\"--install.pure\" true\n\"env\":\n"
		"  \"A\" 1\n");
	becomes("/h/.yarnrc", "registry: https://a.test/\n_authToken: S\n",
		"registry: https://a.test/\n");
	becomes("/h/.yarnrc.yml",
		"npmScopes:\n  auth: &a\n    npmAuthIdent: |\n      S\n"
		"    npmAlwaysAuth: true\n    npmRegistryServer: https://a.test # S\n  b: *a\n"
		"npmRegistries: {//a.test: {npmAuthToken: S}}\n",
		"npmScopes:\n  auth:\n    npmRegistryServer: https://a.test\n  b:\n"
		"    npmRegistryServer: https://a.test\n");
}

Test(settings, toml)
{
	becomes("/h/.bunfig.toml",
		"[install.scopes]\n\"@org\" = { token = \"S\", url = \"https://a.test/\" }\n"
		"auth = \"https://me:S@a.test/\"\nb = { username = \"S\", password = '''\n"
		"S'''', url = \"https://b.test/\" }\n",
		"[install]\n"
		"scopes = {\"@org\" = {url = \"https://a.test/\"}, auth = \"https://a.test/\", b = {url = \"https://b.test/\"}}\n"
		"");
	becomes("/h/.cargo/config.toml",
		"[env]\nA.value = \"hunter2\"\nA.force = true\n"
		"B = { value = \"lib\", relative = true }\nC_KEY = { value = \"S\" }\n"
		"[registries.auth]\nindex = \"x\" # S\ntoken = \"\"\"\nS\"\"\"\n[alias]\n"
		"up = [\"publish\", \"--token\", \"S\"]\n",
		"[env]\nB = {value = \"lib\", relative = true}\n[registries]\n"
		"auth = {index = \"x\"}\n");
	becomes("/h/.config/mise/config.toml",
		"[tools]\n1password = \"2\"\n[env]\nOPENAI_KEY = \"S\"\nDB = \"hunter2\"\n"
		"P = \"a!S\"\nNODE_ENV = \"production\"\nQ = { value = \"S\", redact = true }\n"
		"_.path = [\"~/bin\"]\n[tasks.a]\nrun = \"TOKEN=S a\"\ndir = \"b\"\n",
		"[tools]\n1password = \"2\"\n[env]\nNODE_ENV = \"production\"\n"
		"_ = {path = [\"~/bin\"]}\n");
	becomes("/h/.config/uv/uv.toml",
		"cache-keys = [{ file = \"a\" }]\n[[index]]\nurl = \"https://me:S@a.test/\"\n"
		"[[index]]\nname = \"auth\"\nurl = \"b\"\n",
		"cache-keys = [{file = \"a\"}]\n"
		"index = [{url = \"https://a.test/\"}, {name = \"auth\", url = \"b\"}]\n");
	becomes("/a.toml",
		"at = 1979-05-27 07:32:00\n[auth]\nurl = \"https://a.test/\"\nid = \"S\"\n",
		"at = 1979-05-27 07:32:00\n[auth]\nurl = \"https://a.test/\"\n");
}

Test(settings, xml)
{
	becomes("/h/.m2/settings.xml",
		"<settings><!-- S --><server><id>auth</id><username>S</username>"
		"<password>S</password><configuration><httpHeaders><a>S</a></httpHeaders>"
		"</configuration></server><properties>"
		"<argLine>-Dapi.token=S -Xmx1g -Dpw=\"S S\" -Da=&lt;</argLine><b>hunter2</b>"
		"</properties></settings>",
		"<settings>\n  <server>\n    <id>auth</id>\n  </server>\n  <properties>\n"
		"    <argLine>-Xmx1g -Da=&#60;</argLine>\n  </properties>\n</settings>\n");
	becomes("/a.xml",
		"<a><b password=\"S\" c=\"d\"/><add key=\"Password\" value=\"S\"/>"
		"<entry key=\"token\">S</entry><secret><![CDATA[S]]></secret></a>",
		"<a>\n  <b c=\"d\"></b>\n</a>\n");
}

Test(settings, pip_go_and_gradle)
{
	becomes("/h/.config/pip/pip.conf",
		"[global] ; S\nextra-index-url =\n  https://me:S@a.test/ # S\n# S\n\n"
		"  https://b.test/\npassword: S\n S\ntimeout=60\n",
		"[global]\nextra-index-url = \n\thttps://a.test/\n\t\n\thttps://b.test/\n"
		"timeout = 60\n");
	becomes("/h/.config/go/env",
		"# S\nGOPROXY=https://me:S@a.test,direct\n"
		"GOFLAGS=-mod=mod -ldflags=-X=main.token=S\n"
		"GOSUMDB=a+0a1b2c3d+Zx81Kq0PwL4mN7vB\nA_TOKEN=S\n",
		"GOPROXY=https://a.test,direct\nGOFLAGS=-mod=mod\n"
		"GOSUMDB=a+0a1b2c3d+Zx81Kq0PwL4mN7vB\n");
	becomes("/h/.gradle/gradle.properties",
		"! S\nrepoPassword S\\\n  S\norg.gradle.jvmargs : -Xmx1g \\\n  -Dapi.token=S\n"
		"name=Jos\\u00e9\n",
		"org.gradle.jvmargs=-Xmx1g\nname=Jos\\u00e9\n");
}

static const char *repeated(const char *piece, size_t count)
{
	text_list pieces = {0};

	for (size_t i = 0; i < count; i++)
		LIST_ADD(&arena, pieces, piece);
	return text_join(&arena, &pieces, "");
}

Test(settings, an_error_names_the_line_and_quotes_nothing)
{
	becomes("/.gitconfig", "[a]\npassword S\n", "line 2: expected KEY = VALUE");
	becomes("/a.toml", "a = 1\ntoken = S\n", "line 2: expected a value; a string needs quotes");
	becomes("/a.toml", "a = 1\na.b = 2\n", "line 2: a key is set twice");
	becomes("/a.ini", "\n[a]\nmachine a password S\n",
		"line 3: expected [SECTION] or KEY = VALUE");
	becomes("/a.yaml", "machine a password S\n", "line 1: expected one table of settings");
	becomes("/a.xml", "<a>\n<password>S</a>", "line 2: mismatched tag");
	becomes("/a.xml", "<!DOCTYPE a [<!ENTITY b SYSTEM 'c'>]><a>&b;</a>",
		"line 1: error in processing external entity reference");
}

Test(settings, what_would_exhaust_the_stack_or_the_memory_is_refused)
{
	const char *aliases = "a: &a [b, b]\n";

	becomes("/a.toml", arena_format(&arena, "a = %s", repeated("[", 99999)),
		"line 1: nested more than 64 deep");
	becomes("/a.yaml", repeated("[", 99999), "line 1: nested more than 64 deep");
	becomes("/a.xml", repeated("<a>", 99999), "line 1: nested more than 64 deep");
	aliases = arena_format(&arena, "%s%s", aliases, repeated("a: &a [*a, *a, *a, *a]\n", 30));
	cr_expect(strstr(redact("/a.yaml", aliases), "its aliases make it too large"));
}

Test(settings, stores_of_credentials_are_of_no_known_format)
{
	const text_list paths = text_split(
		&arena, "/.netrc /.git-credentials /.pgpass /.env /id_ed25519 /auth.json /config",
		" ");

	LIST_EACH(path, paths)
		cr_expect_null(format_for(*path), "%s", *path);
}
