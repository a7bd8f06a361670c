/* A name server's answer, and the hosts file. Their readers are private, so they are included. */
#include "fuzz/fuzz.h"

#define search_hosts unused_search_hosts
#define search_servers unused_search_servers
#define search_serve_ipv6 unused_search_serve_ipv6
#include "proxy/network/search.c" /* NOLINT(bugprone-suspicious-include) */

void fuzz_resolver(const struct input *input)
{
	const uint8_t *packet = (const uint8_t *)input->bytes;
	FILE *hosts = fmemopen((void *)input->bytes, input->size + 1, "r");
	struct resolution found = read_hosts(hosts, "a.test");

	fclose(hosts);
	if (input->size >= NS_HFIXEDSZ) {
		read_addresses(packet, packet + input->size, ns_t_a, &found);
		read_addresses(packet, packet + input->size, ns_t_aaaa, &found);
	}
	if (found.count > MOST_ANSWERS)
		abort();
}
