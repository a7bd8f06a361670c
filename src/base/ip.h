/* Internet addresses of both families, as one type. */
#pragma once

#include <netinet/in.h>
#include <stdbool.h>

/* IPv4 is held as ::ffff:A.B.C.D. */
struct ip {
	uint8_t bytes[16];
};

struct ip_range {
	struct ip start;
	int bits; /* Of all 128. */
};

union ip_endpoint {
	struct sockaddr any;
	struct sockaddr_in v4;
	struct sockaddr_in6 v6;
};

struct ip_text {
	char text[INET6_ADDRSTRLEN + 2];
};

bool ip_parse(const char *text, struct ip *ip);
/* An address, or ADDRESS/BITS. */
bool ip_parse_range(const char *text, struct ip_range *range);
/* For one that is known to be well-formed. */
struct ip_range ip_range_of(const char *text);
/* IPv6 gets its brackets. */
struct ip_text ip_format(const struct ip *ip);

static inline int ip_family(const struct ip *ip)
{
	static const uint8_t mapped[12] = {[10] = 0xff, 0xff};

	return __builtin_memcmp(ip->bytes, mapped, sizeof(mapped)) == 0 ? AF_INET : AF_INET6;
}

/* No range holds an address of the other family. */
bool ip_in_range(const struct ip *ip, const struct ip_range *range);
/* "loopback", "link-local", "private" or "reserved"; NULL for a public address. */
const char *ip_class(const struct ip *ip);
bool ip_is_loopback(const struct ip *ip);
/* Whether it is 0.0.0.0 or ::. */
bool ip_is_any(const struct ip *ip);

/* Returns the size of ENDPOINT's part that is used. */
socklen_t ip_to_endpoint(const struct ip *ip, int port, union ip_endpoint *endpoint);
/* Returns the port. */
int ip_from_endpoint(const struct sockaddr *endpoint, struct ip *ip);

/* A socket that does not block, and listens if it is a stream; or -1 with errno set. */
int ip_bind(const struct ip *ip, int port, int type);
