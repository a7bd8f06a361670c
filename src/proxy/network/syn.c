#include "proxy/network/syn.h"

#include <netinet/tcp.h>
#include <stdalign.h>
#include <stddef.h>
#include <string.h>

enum {
	IPV4_DESTINATION_AT = 16,
};

bool syn_receive(int observer, struct syn *syn)
{
	alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(struct in6_pktinfo))];
	struct iovec data = {.iov_base = syn->packet, .iov_len = sizeof(syn->packet) - 1};
	union ip_endpoint from = {0};
	struct msghdr header = {.msg_name = &from,
				.msg_namelen = sizeof(from),
				.msg_iov = &data,
				.msg_iovlen = 1,
				.msg_control = control,
				.msg_controllen = sizeof(control)};
	ssize_t size = recvmsg(observer, &header, 0);
	size_t start = from.any.sa_family == AF_INET ? (size_t)(syn->packet[0] & 15) * 4 : 0;

	if (size < (ssize_t)(start + sizeof(struct tcphdr)))
		return false;
	ip_from_endpoint(&from.any, &syn->from);
	syn->to = syn->from;
	if (start)
		memcpy(syn->to.bytes + 12, syn->packet + IPV4_DESTINATION_AT, 4);
	else if (CMSG_FIRSTHDR(&header))
		memcpy(&syn->to, CMSG_DATA(CMSG_FIRSTHDR(&header)), sizeof(syn->to));
	syn->segment = syn->packet + start;
	syn->size = (size_t)size - start;
	return true;
}

static uint32_t sum_words(const uint8_t *bytes, size_t size)
{
	uint32_t sum = 0;

	for (size_t i = 0; i < size; i++)
		sum += (uint32_t)bytes[i] << (i % 2 ? 0 : 8);
	return sum;
}

/* The client would send it again only after a second. Loopback had left its checksum unfinished. */
void syn_send_again(int observer, struct syn *syn)
{
	uint8_t *checksum = memset(syn->segment + offsetof(struct tcphdr, check), 0, 2);
	union ip_endpoint to;
	socklen_t size = ip_to_endpoint(&syn->to, 0, &to);
	/* The 0xffff before an IPv4 address adds nothing to such a sum. */
	uint32_t sum = sum_words(syn->from.bytes, sizeof(syn->from)) +
		       sum_words(syn->to.bytes, sizeof(syn->to)) + IPPROTO_TCP +
		       (uint32_t)syn->size + sum_words(syn->segment, syn->size);

	while (sum >> 16)
		sum = (sum & UINT16_MAX) + (sum >> 16);
	checksum[0] = (uint8_t)(~sum >> 8);
	checksum[1] = (uint8_t)~sum;
	sendto(observer, syn->segment, syn->size, 0, &to.any, size);
}
