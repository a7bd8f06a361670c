#include "proxy/network/routes.h"

#include <errno.h>
#include <linux/fib_rules.h>
#include <linux/rtnetlink.h>
#include <string.h>
#include <sys/socket.h>

#include "base/arena.h"
#include "base/error.h"

enum {
	LOOPBACK_INDEX = 1,
	/* Of two routes for one range, the lower metric wins. */
	METRIC_OPENED = 1,
	METRIC_HELD,
	METRIC_DEFAULT,
};

/* The routing rules, in the order in which they are tried. */
enum priority {
	PRIORITY_KERNEL, /* Its own rule, which looks local addresses up, is moved to the end. */
	PRIORITY_LOOPBACK_UDP,
	PRIORITY_OTHER_UDP,
	PRIORITY_OPENED,
	PRIORITY_HELD,
	PRIORITY_LOCAL,
};

struct request {
	struct nlmsghdr header;
	union {
		struct rtmsg route;
		struct fib_rule_hdr rule;
		struct ifaddrmsg address;
	};
	char attributes[128];
};

static struct request begin(uint16_t type, size_t size)
{
	return (struct request){
		.header = {.nlmsg_len = NLMSG_LENGTH(size),
			   .nlmsg_type = type,
			   .nlmsg_flags = NLM_F_REQUEST | NLM_F_ACK |
					  (type == RTM_DELRULE ? 0 : NLM_F_CREATE | NLM_F_EXCL)}};
}

static void put(struct request *request, uint16_t type, const void *value, size_t size)
{
	struct rtattr attribute = {.rta_len = (uint16_t)RTA_LENGTH(size), .rta_type = type};
	char *end = (char *)request + request->header.nlmsg_len;

	memcpy(mempcpy(end, &attribute, sizeof(attribute)), value, size);
	request->header.nlmsg_len += RTA_SPACE(size);
}

static void put_number(struct request *request, uint16_t type, uint32_t number)
{
	put(request, type, &number, sizeof(number));
}

/* Returns the length of the range's prefix in its own family. */
static uint8_t put_range(struct request *request, uint16_t type, struct ip_range range)
{
	size_t skipped = ip_family(&range.start) == AF_INET ? 12 : 0;

	put(request, type, range.start.bytes + skipped, sizeof(range.start) - skipped);
	return (uint8_t)(range.bits - 8 * skipped);
}

static int submit(const struct routes *routes, const struct request *request)
{
	struct {
		struct nlmsghdr header;
		struct nlmsgerr result;
	} answer = {0};

	if (send(routes->netlink, request, request->header.nlmsg_len, 0) < 0 ||
	    recv(routes->netlink, &answer, sizeof(answer), 0) < 0)
		return -errno;
	return answer.result.error == -EEXIST ? 0 : answer.result.error;
}

static struct ip_range own_address(const struct routes *routes)
{
	struct ip_range own = {.start = routes->names.start, .bits = 128};

	own.start.bytes[15] = 1;
	return own;
}

static int add_route(const struct routes *routes, const struct ip_range *range, uint8_t type,
		     uint32_t metric)
{
	struct request request = begin(RTM_NEWROUTE, sizeof(request.route));
	int family = ip_family(&range->start);

	request.route =
		(struct rtmsg){.rtm_family = (uint8_t)family,
			       .rtm_table = RT_TABLE_LOCAL,
			       .rtm_protocol = RTPROT_STATIC,
			       .rtm_type = type,
			       .rtm_scope = type == RTN_LOCAL ? RT_SCOPE_HOST : RT_SCOPE_LINK};
	request.route.rtm_dst_len = put_range(&request, RTA_DST, *range);
	put_number(&request, RTA_OIF, LOOPBACK_INDEX);
	put_number(&request, RTA_PRIORITY, metric);
	if (family == AF_INET)
		put_range(&request, RTA_PREFSRC, own_address(routes));
	return submit(routes, &request);
}

static int change_rule(const struct routes *routes, enum priority priority, struct ip_range range)
{
	struct request request = begin(priority == PRIORITY_KERNEL ? RTM_DELRULE : RTM_NEWRULE,
				       sizeof(request.rule));
	bool refuses = priority == PRIORITY_OTHER_UDP || priority == PRIORITY_HELD;

	request.rule =
		(struct fib_rule_hdr){.family = (uint8_t)ip_family(&range.start),
				      .table = refuses ? 0 : RT_TABLE_LOCAL,
				      .action = refuses ? FR_ACT_UNREACHABLE : FR_ACT_TO_TBL};
	put_number(&request, FRA_PRIORITY, priority);
	if (priority == PRIORITY_LOOPBACK_UDP || priority == PRIORITY_OTHER_UDP)
		put(&request, FRA_IP_PROTO, &(uint8_t){IPPROTO_UDP}, 1);
	if (priority == PRIORITY_LOOPBACK_UDP)
		request.rule.dst_len = put_range(&request, FRA_DST, range);
	if (priority == PRIORITY_OPENED || priority == PRIORITY_HELD)
		request.rule.src_len = put_range(&request, FRA_SRC, range);
	return submit(routes, &request);
}

int routes_make_local(const struct routes *routes, const struct ip_range *range)
{
	return ip_family(&range->start) == AF_INET
		       ? add_route(routes, range, RTN_LOCAL, METRIC_OPENED)
		       : change_rule(routes, PRIORITY_OPENED, *range);
}

/*
 * A packet on a plain route through loopback reaches raw sockets, but not TCP. IPv6 has no such
 * routes, so there the reset that would answer it is left without one.
 */
int routes_hold(const struct routes *routes, const struct ip_range *range)
{
	if (ip_family(&range->start) == AF_INET)
		return add_route(routes, range, RTN_UNICAST, METRIC_HELD);
	TRY(change_rule(routes, PRIORITY_OPENED, ip_range_of("::1")));
	if (range->bits > 0)
		return change_rule(routes, PRIORITY_HELD, *range);
	/* A rule for all sources would also stop a socket that has none yet. */
	TRY(change_rule(routes, PRIORITY_HELD, ip_range_of("::/1")));
	return change_rule(routes, PRIORITY_HELD, ip_range_of("8000::/1"));
}

static int refuse_udp(const struct routes *routes, struct ip_range loopback)
{
	static const enum priority rules[] = {PRIORITY_LOOPBACK_UDP, PRIORITY_LOCAL,
					      PRIORITY_OTHER_UDP, PRIORITY_KERNEL};

	for (size_t i = 0; i < COUNT_OF(rules); i++)
		TRY(change_rule(routes, rules[i], loopback));
	return 0;
}

int routes_set_up(const struct routes *routes)
{
	struct request request = begin(RTM_NEWADDR, sizeof(request.address));
	struct ip_range all_v4 = ip_range_of("0.0.0.0/0");
	struct ip_range all_v6 = ip_range_of("::/0");

	/* On loopback, an address makes its whole prefix local. */
	request.address = (struct ifaddrmsg){.ifa_family = AF_INET,
					     .ifa_prefixlen = (uint8_t)(routes->names.bits - 96),
					     .ifa_index = LOOPBACK_INDEX};
	put_range(&request, IFA_LOCAL, own_address(routes));
	TRY(submit(routes, &request));
	TRY(add_route(routes, &all_v4, RTN_LOCAL, METRIC_DEFAULT));
	/* These only make failures quicker or audible, and a kernel may lack IPv6 or routing rules.
	 */
	add_route(routes, &all_v6, RTN_LOCAL, METRIC_DEFAULT);
	refuse_udp(routes, ip_range_of("127.0.0.0/8"));
	refuse_udp(routes, ip_range_of("::1"));
	return 0;
}
