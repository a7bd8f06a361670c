/*
 * Finds a name's addresses as getaddrinfo() does under "hosts: files dns", without its modules.
 * The C library reads resolv.conf and talks to the servers. The search list is walked here, since
 * res_nsearch() takes one family at a time, and so could end at another name for each.
 */
#include <errno.h>
#include <netdb.h>
#include <resolv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "proxy/network/resolver.h"
#include "seccomp/filter.h"

#define BLANKS " \t\n\v\f\r"

enum {
	/* From the end of a record's name. */
	RECORD_LENGTH_AT = 8,
};

struct search {
	struct __res_state settings;
	int partner;
};

/* Each family has half of the room. */
static void add_address(struct resolution *found, const struct ip *ip)
{
	size_t alike = 0;

	for (size_t i = 0; i < found->count; i++)
		alike += ip_family(&found->addresses[i]) == ip_family(ip);
	if (alike < MOST_ANSWERS / 2)
		found->addresses[found->count++] = *ip;
}

static struct resolution read_hosts(FILE *hosts, const char *name)
{
	struct resolution found = {.outcome = RESOLVER_FOUND};
	char *line = NULL;
	size_t size = 0;

	while (getline(&line, &size, hosts) > 0) {
		char *rest = NULL;
		struct ip ip;

		*strchrnul(line, '#') = '\0';

		const char *address = strtok_r(line, BLANKS, &rest);

		for (const char *word = address; word && (word = strtok_r(NULL, BLANKS, &rest));)
			if (strcasecmp(word, name) == 0 && ip_parse(address, &ip))
				add_address(&found, &ip);
	}
	free(line);
	return found;
}

/* Returns where the name at NEXT ends, if FOLLOWING more bytes are there; or else NULL. */
static const uint8_t *skip_name(const uint8_t *next, const uint8_t *end, int following)
{
	const int size = dn_skipname(next, end);

	return size < 0 || end - next < size + following ? NULL : next + size;
}

/* The C library has checked that the packet repeats the one question. */
static void read_addresses(const uint8_t *packet, const uint8_t *end, ns_type type,
			   struct resolution *found)
{
	const int wanted = type == ns_t_a ? NS_INADDRSZ : NS_IN6ADDRSZ;
	const uint8_t *next = skip_name(packet + NS_HFIXEDSZ, end, NS_QFIXEDSZ);
	int size = NS_QFIXEDSZ;

	for (int left = ntohs(((const HEADER *)packet)->ancount); next && left > 0; left--) {
		const uint8_t *record = skip_name(next + size, end, NS_RRFIXEDSZ);
		struct ip ip = ip_range_of("0.0.0.0").start;

		if (!record)
			return;
		next = record + NS_RRFIXEDSZ;
		size = record[RECORD_LENGTH_AT] << 8 | record[RECORD_LENGTH_AT + 1];
		if (end - next < size)
			return;
		if ((record[0] << 8 | record[1]) != (int)type || size != wanted)
			continue;
		memcpy(ip.bytes + sizeof(ip.bytes) - size, next, (size_t)size);
		add_address(found, &ip);
	}
}

static struct resolution ask(struct search *search, const char *name, ns_type type)
{
	union {
		HEADER header;
		uint8_t bytes[NS_MAXMSG];
	} packet;
	struct resolution found = {.outcome = RESOLVER_FOUND};

	packet.header.rcode = ns_r_noerror;

	const int size =
		res_nquery(&search->settings, name, ns_c_in, type, packet.bytes, NS_MAXMSG);
	const int failure = search->settings.res_h_errno;

	if (size >= NS_HFIXEDSZ)
		read_addresses(packet.bytes, packet.bytes + MIN(size, NS_MAXMSG), type, &found);
	else if (failure == HOST_NOT_FOUND || failure == NO_DATA)
		found.outcome = RESOLVER_NO_NAME;
	else if (packet.header.rcode == ns_r_servfail)
		found.outcome = RESOLVER_SERVER_FAILURE;
	else
		found.outcome = packet.header.rcode ? RESOLVER_REFUSED : RESOLVER_NO_ANSWER;
	return found;
}

static struct resolution ask_both(struct search *search, const char *name)
{
	struct resolution v6 = {0};

	send(search->partner, name, strlen(name), MSG_NOSIGNAL);

	struct resolution found = ask(search, name, ns_t_a);

	if (recv(search->partner, &v6, sizeof(v6), 0) != sizeof(v6))
		return (struct resolution){.outcome = RESOLVER_FAILED};
	for (size_t i = 0; i < MIN(v6.count, MOST_ANSWERS); i++)
		add_address(&found, &v6.addresses[i]);
	found.outcome = MAX(found.outcome, v6.outcome);
	return found;
}

/* The order is that of resolv.conf(5). A server that is silent or refuses ends the search list. */
static struct resolution walk_domains(struct search *search, const char *name)
{
	const struct __res_state *settings = &search->settings;
	struct resolution bare = {.outcome = RESOLVER_NO_NAME};
	unsigned int dots = 0;

	for (const char *next = name; *next; next++)
		dots += *next == '.';

	bool has_asked_bare = dots >= settings->ndots;

	if (has_asked_bare && (bare = ask_both(search, name)).outcome == RESOLVER_FOUND)
		return bare;
	for (char *const *domain = settings->dnsrch; *domain; domain++) {
		char joined[NS_MAXDNAME];
		char full[HOST_LONGEST_NAME + 1];

		snprintf(joined, sizeof(joined), "%s.%s", name, *domain + (**domain == '.'));
		if (!host_normalize(joined, full))
			continue;

		struct resolution found = ask_both(search, full);

		if (strcmp(full, name) == 0)
			has_asked_bare = true;
		else
			memcpy(found.full_name, full, strlen(full));
		if (found.outcome == RESOLVER_FOUND)
			return found;
		if (found.outcome < RESOLVER_SERVER_FAILURE)
			break;
	}
	if (has_asked_bare ||
	    (dots == 0 && *settings->dnsrch && settings->options & RES_NOTLDQUERY))
		return bare;
	return ask_both(search, name);
}

static bool begin(struct search *search)
{
	struct error ignored;

	return res_ninit(&search->settings) == 0 &&
	       filter_load(FILTER_ROLES + ROLE_SEARCH, NULL, &ignored) == 0;
}

struct resolution search_hosts(const char *name)
{
	FILE *hosts = fopen(_PATH_HOSTS, "re");

	if (!hosts)
		return (struct resolution){0};

	const struct resolution listed = read_hosts(hosts, name);

	fclose(hosts);
	return listed;
}

struct resolution search_servers(const char *name, int partner)
{
	struct search search = {.partner = partner};

	return begin(&search) ? walk_domains(&search, name)
			      : (struct resolution){.outcome = RESOLVER_FAILED};
}

void search_serve_ipv6(int partner)
{
	struct search search = {.partner = partner};

	if (!begin(&search))
		return;
	for (;;) {
		char name[HOST_LONGEST_NAME + 1] = "";

		if (recv(partner, name, HOST_LONGEST_NAME, 0) <= 0)
			return;

		const struct resolution found = ask(&search, name, ns_t_aaaa);

		send(partner, &found, sizeof(found), MSG_NOSIGNAL);
	}
}
