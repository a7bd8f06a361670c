#include "policy/host.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

#include "base/fd.h"
#include "base/text.h"

enum {
	LARGEST_SERVICES_FILE = 16 << 20
};

/* Its number as text, or NAME if there is none. getservbyname() would load NSS modules. */
static const char *find_service(struct arena *arena, const char *name)
{
	char *rest = fd_read_file(arena, "/etc/services", LARGEST_SERVICES_FILE, NULL);

	/* openSUSE's default. */
	if (!rest)
		rest = fd_read_file(arena, "/usr/etc/services", LARGEST_SERVICES_FILE, NULL);
	for (char *line; (line = strsep(&rest, "\n"));) {
		const char *entry = strsep(&line, "#");
		const text_list words =
			text_split(arena, strstr(entry, name) ? entry : "", " \t\r");

		if (words.count >= 2 && text_equal(strchr(words.items[1], '/'), "/tcp") &&
		    text_find(&words, name))
			return arena_copy(arena, words.items[1], strcspn(words.items[1], "/"));
	}
	return name;
}

int host_parse_port(const char *text, int *port, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	const char *digits = isalpha((unsigned char)text[0]) ? find_service(&arena, text) : text;
	int64_t number = 0;

	if (!text_to_number(digits, UINT16_MAX, &number) || number == 0) {
		error_set(err, EINVAL, "\"%s\" is not a port", text);
		return error_remedy(err,
				    "give a number from 1 to 65535, or a name from /etc/services");
	}
	*port = (int)number;
	return 0;
}

bool host_normalize(const char *text, char name[HOST_LONGEST_NAME + 1])
{
	size_t size = strlen(text);
	const char *label = name;

	size -= size > 0 && text[size - 1] == '.';
	if (size > HOST_LONGEST_NAME || strspn(text, TEXT_LETTERS TEXT_DIGITS "-_.") < size)
		return false;
	for (size_t i = 0; i <= size; i++)
		name[i] = (char)(i < size ? tolower((unsigned char)text[i]) : 0);
	for (;; label += size + 1) {
		size = strcspn(label, ".");
		if (size == 0 || size > 63)
			return false;
		/* A resolver would read 127.1 or 0x7f000001 as an address. */
		if (!label[size])
			return strspn(label, TEXT_DIGITS) < size && !text_after(label, "0x");
	}
}

static int refuse_url(struct arena *arena, const char *text, struct error *err)
{
	const char *start = strstr(text, "://") ? strstr(text, "://") + 3 : text;
	const char *host = arena_copy(arena, start, strcspn(start, "/?#"));
	const char *scheme =
		arena_copy(arena, text, start == text ? 0 : (size_t)(start - text) - 3);
	const char *port = "";

	host = strrchr(host, '@') ? strrchr(host, '@') + 1 : host;
	if (start == text && strchr(text, '@')) {
		host = arena_copy(arena, host, strcspn(host, ":"));
		port = ":ssh";
	} else if (*scheme && !text_after(scheme, "http") && !text_after(scheme, "ws") &&
		   !strchr(strchr(host, ']') ? strchr(host, ']') : host, ':')) {
		port = arena_format(arena, ":%s",
				    strchr(scheme, '+') ? strchr(scheme, '+') + 1 : scheme);
	}
	error_set(err, EINVAL, "a rule names a host, not a URL");
	return error_remedy(err, "write %s",
			    text_quote(arena, arena_format(arena, "%s%s", host, port)));
}

static int parse_name(const char *host, struct host_rule *rule, struct error *err)
{
	const char *parent = text_after(host, "*.");

	rule->kind = parent ? HOST_SUBDOMAINS : HOST_NAME;
	if (host_normalize(parent ? parent : host, rule->name))
		return 0;
	error_set(err, EINVAL, "not a host name, an address or a range");
	return error_remedy(
		err, "write example.org, '*.example.org', '*', 192.0.2.0/24 or '[2001:db8::1]', "
		     "perhaps with :PORT; an international name in its xn-- form");
}

int host_rule_parse(const char *text, struct host_rule *rule, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	char *host = arena_text(&arena, text);
	char *bracket = host[0] == '[' ? strchr(host, ']') : NULL;
	char *colon = strchr(bracket ? bracket : host, ':');
	const char *slash = strchr(text, '/');

	*rule = (struct host_rule){.kind = HOST_ANY};
	if (colon && ip_parse_range(text, &rule->range)) {
		error_set(err, EINVAL, "IPv6 goes in brackets");
		return error_remedy(err, "write '[%s]'", text);
	}
	if (strchr(text, '@') || (slash && !isdigit((unsigned char)slash[1])))
		return refuse_url(&arena, text, err);
	if (colon) {
		*colon = '\0';
		TRY(host_parse_port(colon + 1, &rule->port, err));
	}
	if (bracket && strchr("/", bracket[1])) {
		memmove(bracket, bracket + 1, strlen(bracket));
		host += strchr(host, ':') != NULL;
	}
	if (text_equal(host, "*"))
		return 0;
	rule->kind = HOST_RANGE;
	return ip_parse_range(host, &rule->range) ? 0 : parse_name(host, rule, err);
}
