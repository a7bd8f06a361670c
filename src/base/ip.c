#include "base/ip.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <string.h>

#include "base/fd.h"
#include "base/text.h"

bool ip_parse(const char *text, struct ip *ip)
{
	*ip = (struct ip){.bytes = {[10] = 0xff, 0xff}};
	return inet_pton(AF_INET, text, ip->bytes + 12) == 1 ||
	       inet_pton(AF_INET6, text, ip->bytes) == 1;
}

bool ip_parse_range(const char *text, struct ip_range *range)
{
	const char *slash = strchrnul(text, '/');
	int64_t width = strchr(text, ':') ? 128 : 32;
	char address[INET6_ADDRSTRLEN + 1];
	int64_t bits = width;

	snprintf(address, sizeof(address), "%.*s", (int)(slash - text), text);
	if (!ip_parse(address, &range->start) ||
	    (*slash && !text_to_number(slash + 1, width, &bits)))
		return false;
	range->bits = (int)(128 - width + bits);
	for (int bit = range->bits; bit < 128; bit++)
		range->start.bytes[bit / 8] &= (uint8_t) ~(0x80 >> bit % 8);
	return true;
}

struct ip_range ip_range_of(const char *text)
{
	struct ip_range range = {0};

	ip_parse_range(text, &range);
	return range;
}

struct ip_text ip_format(const struct ip *ip)
{
	char bare[INET6_ADDRSTRLEN];
	struct ip_text text;

	if (ip_family(ip) == AF_INET)
		inet_ntop(AF_INET, ip->bytes + 12, text.text, sizeof(text.text));
	else
		snprintf(text.text, sizeof(text.text), "[%s]",
			 inet_ntop(AF_INET6, ip->bytes, bare, sizeof(bare)));
	return text;
}

bool ip_in_range(const struct ip *ip, const struct ip_range *range)
{
	size_t whole = (size_t)range->bits / 8;
	int rest = range->bits % 8;

	return ip_family(ip) == ip_family(&range->start) &&
	       memcmp(ip->bytes, range->start.bytes, whole) == 0 &&
	       (rest == 0 || (ip->bytes[whole] ^ range->start.bytes[whole]) >> (8 - rest) == 0);
}

static bool is_in(const struct ip *ip, const char *text)
{
	struct ip_range range = ip_range_of(text);

	return ip_in_range(ip, &range);
}

/* NAT64 and 6to4 lead to the IPv4 address that they hold. */
static struct ip unwrap(const struct ip *ip)
{
	struct ip judged = *ip;

	if (is_in(ip, "64:ff9b::/96") || is_in(ip, "2002::/16")) {
		judged = ip_range_of("0.0.0.0").start;
		memcpy(judged.bytes + 12, ip->bytes + (ip->bytes[0] ? 2 : 12), 4);
	}
	return judged;
}

/* Connecting to the unspecified address reaches loopback. */
bool ip_is_any(const struct ip *ip)
{
	const struct ip_range any = ip_range_of(ip_family(ip) == AF_INET ? "0.0.0.0" : "::");

	return ip_in_range(ip, &any);
}

bool ip_is_loopback(const struct ip *ip)
{
	const struct ip judged = unwrap(ip);

	return is_in(&judged, "127.0.0.0/8") || is_in(&judged, "0.0.0.0/8") ||
	       is_in(&judged, "::/127");
}

const char *ip_class(const struct ip *ip)
{
	static const char *const classes[][2] = {
		{"169.254.0.0/16", "link-local"},
		{"fe80::/10", "link-local"},
		{"10.0.0.0/8", "private"},
		{"172.16.0.0/12", "private"},
		{"192.168.0.0/16", "private"},
		{"100.64.0.0/10", "private"},
		{"fc00::/7", "private"},
		{"fec0::/10", "private"},
		{"64:ff9b:1::/48", "private"},
		{"192.0.0.0/24", "reserved"},
		{"198.18.0.0/15", "reserved"},
		{"224.0.0.0/3", "reserved"},
		{"::/64", "reserved"},
		{"ff00::/8", "reserved"},
	};
	const struct ip judged = unwrap(ip);

	if (ip_is_loopback(ip))
		return "loopback";
	for (size_t i = 0; i < COUNT_OF(classes); i++)
		if (is_in(&judged, classes[i][0]))
			return classes[i][1];
	return NULL;
}

socklen_t ip_to_endpoint(const struct ip *ip, int port, union ip_endpoint *endpoint)
{
	*endpoint = (union ip_endpoint){.v6 = {.sin6_family = (sa_family_t)ip_family(ip),
					       .sin6_port = htons((uint16_t)port)}};
	if (ip_family(ip) == AF_INET) {
		memcpy(&endpoint->v4.sin_addr, ip->bytes + 12, 4);
		return sizeof(endpoint->v4);
	}
	memcpy(&endpoint->v6.sin6_addr, ip->bytes, sizeof(ip->bytes));
	return sizeof(endpoint->v6);
}

int ip_from_endpoint(const struct sockaddr *endpoint, struct ip *ip)
{
	const union ip_endpoint *both = (const union ip_endpoint *)endpoint;

	*ip = (struct ip){.bytes = {[10] = 0xff, 0xff}};
	if (endpoint->sa_family == AF_INET)
		memcpy(ip->bytes + 12, &both->v4.sin_addr, 4);
	else
		memcpy(ip->bytes, &both->v6.sin6_addr, sizeof(ip->bytes));
	return ntohs(both->v4.sin_port);
}

int ip_bind(const struct ip *ip, int port, int type)
{
	AUTO_CLOSE int fd = socket(ip_family(ip), type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	union ip_endpoint endpoint;
	socklen_t size = ip_to_endpoint(ip, port, &endpoint);

	/* IPv6 does not count the addresses of a local route as bindable. */
	if (fd < 0 ||
	    (type == SOCK_STREAM &&
	     setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) < 0) ||
	    setsockopt(fd, IPPROTO_IP, IP_FREEBIND, &(int){1}, sizeof(int)) < 0 ||
	    bind(fd, &endpoint.any, size) < 0 || (type == SOCK_STREAM && listen(fd, SOMAXCONN) < 0))
		return -1;
	return fd_take(&fd);
}
