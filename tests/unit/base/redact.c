#include "feature/redact/secret.h"

#include <criterion/criterion.h>

#include "base/text.h"

Test(redact, a_url_loses_its_credentials_and_nothing_else)
{
	static const char *const cases[][2] = {
		{"https://me:p=w@x@host/a@b", "https://host/a@b"},
		{"a,sparse+https://token@host:8/ http://u:p@b",
		 "a,sparse+https://host:8/ http://b"},
		{"ssh://git@host/a ssh://git:word@host", "ssh://git@host/a ssh://host"},
		{"https://me:a/b#c@host/d", "https://host/d"},
		{"https://me:a\"b,c@host/d", "https://host/d"},
		{"https://a:8/@scope,https://u:p@b|direct", "https://a:8/@scope,https://b|direct"},
		{"postgres://me@db/a redis://:word@db", "postgres://me@db/a redis://db"},
		{"https://a/?token=x&b=1&sig=y#sha256=0a1b2c3d4e5f6a7b8c9d",
		 "https://a/?b=1#sha256=0a1b2c3d4e5f6a7b8c9d"},
		{"jdbc:sqlserver://db;password=x;user=me", "jdbc:sqlserver://db;user=me"},
		{"https://a1b2c3d4e5f6a7b8c9.test/Zx81Kq0PwL4mN7vB/acme/",
		 "https://a1b2c3d4e5f6a7b8c9.test/redacted/acme/"},
		{"https://a/t/0f8fad5b-d9cb-469f-a165-70867728950e/b", "https://a/t/redacted/b"},
		{"https://pkgs.dev.azure.com/0f8fad5b-d9cb-469f-a165-70867728950e/b",
		 "https://pkgs.dev.azure.com/0f8fad5b-d9cb-469f-a165-70867728950e/b"},
		{"npm:left-pad@1", "npm:left-pad@1"},
		{"proxy = me:word@proxy:3128", "proxy = proxy:3128"},
		{"git@host:a me@example.org @scope:registry=x",
		 "git@host:a me@example.org @scope:registry=x"},
	};
	AUTO_ARENA struct arena arena = {0};

	for (size_t i = 0; i < COUNT_OF(cases); i++)
		cr_expect_str_eq(redact_urls(&arena, cases[i][0]), cases[i][1]);
}

/* CASES has a "|" between its texts. */
static void expect_each(bool (*judge)(const char *), bool expected, const char *cases)
{
	AUTO_ARENA struct arena arena = {0};
	const text_list texts = text_split(&arena, cases, "|");

	LIST_EACH(text, texts)
		cr_expect_eq(judge(*text), expected, "%s", *text);
}

Test(redact, a_name_is_judged_by_its_words)
{
	expect_each(redact_names_secret, true,
		    "_authToken|_auth|OPENAI_KEY|API_KEY_PROD|apikey|smtpPass|DB_PW|npmAuthIdent|"
		    "extraHeader|GITHUB_PAT|SENTRY_DSN|clientSecret|ossrhPassword");
	expect_each(redact_names_secret, false,
		    "author|path|keyring|TOKENIZERS_PARALLELISM|token-file|credential-provider|"
		    "auth-type|bypass|keymap|defaultKeyCommand");
}

Test(redact, a_command_line_is_judged_by_what_it_gives_values_to)
{
	expect_each(
		redact_finds_secret, true,
		"a --token x|-Dapi.token=x|-Dapi.key.prod=x|echo password=\\\"x\\\"|curl -u me:x|"
		"-H 'Authorization: Bearer x'|login token hunter2|-Dpassword=$3cret|"
		"a Zx81Kq0PwL4mN7vB|ID=0a1b2c3d4e5f6a7b8c9d|ghp_hunter2hunter2hunter2");
	expect_each(
		redact_finds_secret, false,
		"a --token $TOKEN|echo password=$(pass show a)|-H \"Authorization: Bearer $T\"|"
		"docker run -u 1000:1000 -v $PWD:/src|gh auth git-credential|git@auth.example.org:a|"
		"-XX:+HeapDumpOnOutOfMemoryError -Dlog4j2.configurationFile=a|--no-auth --fast|sort --key=2 -Dauth=false|"
		"diff 4b825dc642cb6eb9a060e54bf8d69288fbee4904|https://token.example.org:8443/|"
		"/nix/store/0c7x2k9m4p1q8r5s3v6w0y2z7a4b9d1f-git/bin/git");
}

Test(redact, plain_text_is_words_and_numbers)
{
	expect_each(redact_is_plain, true,
		    "eu-west-1|production|4096m|600000|python3.12|x86_64|UTF-8|camelCase");
	expect_each(redact_is_plain, false, "hunter2|Tr0ub4dor|aBcDeFgH|4111111111111111");
}
