#include "proxy/outside/url.h"

#include <criterion/criterion.h>
#include <string.h>

Test(url, the_host_is_the_one_that_a_browser_would_visit)
{
	static const struct {
		const char *text, *host;
		int port;
	} cases[] = {
		{.text = "https://a.test", .host = "a.test", .port = 443},
		{.text = "HTTPS://A.Test./x", .host = "a.test", .port = 443},
		{.text = "https://a.test:8443?x=b.test", .host = "a.test", .port = 8443},
		{.text = "https://a.test#@b.test", .host = "a.test", .port = 443},
		{.text = "https://a.test/@b.test:1", .host = "a.test", .port = 443},
		{.text = "http://a.test"},
		{.text = "file:///etc/passwd"},
		{.text = "--flag"},
		{.text = " https://a.test"},
		{.text = "https:a.test"},
		{.text = "https:///a.test"},
		{.text = "https://a.test@b.test"},
		{.text = "https://a.test:443@b.test"},
		{.text = "https://b.test\\.a.test"},
		{.text = "https://b.test%2f.a.test"},
		{.text = "https://a.test/x y"},
		{.text = "https://a.test/\n"},
		{.text = "https://a.test/`x`"},
		{.text = "https://a.test/\xc3\xa9"},
		{.text = "https://a.test:"},
		{.text = "https://a.test:0"},
		{.text = "https://a.test:65979"},
		{.text = "https://127.0.0.1"},
		{.text = "https://0x7f000001"},
		{.text = "https://[::1]"},
	};
	AUTO_ARENA struct arena arena = {0};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct url url = {0};
		const char *fault = url_parse(&arena, cases[i].text, &url);

		cr_expect_eq(!fault, !!cases[i].host, "%s", cases[i].text);
		cr_expect(fault || (strcmp(url.host, cases[i].host) == 0 &&
				    url.port == cases[i].port),
			  "%s", cases[i].text);
	}
}

Test(url, only_an_unprivileged_port_of_loopback_is_a_redirect)
{
	static const struct {
		const char *rest;
		int port;
	} cases[] = {
		{.rest = "?a=b&redirect_uri=http%3A%2F%2Flocalhost%3A1455%2Fauth%2Fcallback&c=d",
		 .port = 1455},
		{.rest = "?redirect_uri=http://127.0.0.1:40000", .port = 40000},
		{.rest = "?redirect_uri=http%3a%2f%2f%5B::1%5D:1024/#x", .port = 1024},
		{.rest = "?redirect_uri=http://localhost:1023/"},
		{.rest = "?redirect_uri=http://localhost/"},
		{.rest = "?redirect_uri=http://localhost:70000/"},
		{.rest = "?redirect_uri=http://localhost:2000@b.test/"},
		{.rest = "?redirect_uri=http://localhost.b.test:2000/"},
		{.rest = "?redirect_uri=https://b.test:2000/"},
		{.rest = "?other_redirect_uri=http://localhost:2000/"},
		{.rest = "#?redirect_uri=http://localhost:2000/"},
		{.rest = "?redirect_uri=%"},
	};
	AUTO_ARENA struct arena arena = {0};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct url url = {0};

		cr_expect_null(url_parse(
			&arena, arena_format(&arena, "https://a.test/%s", cases[i].rest), &url));
		cr_expect_eq(url.redirect_port, cases[i].port, "%s", cases[i].rest);
	}
}
