#include "base/loopback.h"

#include <errno.h>
#include <linux/filter.h>
#include <netinet/tcp.h>
#include <string.h>

#include "base/fd.h"
#include "base/ip.h"

enum {
	SYN_RETRIES = 3 /* A dropped SYN gets no answer. */
};

/* For every peer of ANY's family. A socket of IPv6 takes IPv4 as a mapped address. */
static int sign(int fd, int family, const char *any, const struct loopback_key *key)
{
	struct tcp_md5sig signature = {.tcpm_flags = TCP_MD5SIG_FLAG_PREFIX,
				       .tcpm_keylen = sizeof(key->bytes)};
	const struct ip ip = ip_range_of(any).start;

	signature.tcpm_addr.ss_family = (sa_family_t)family;
	if (family == AF_INET6)
		memcpy(&((struct sockaddr_in6 *)&signature.tcpm_addr)->sin6_addr, &ip, sizeof(ip));
	memcpy(signature.tcpm_key, key->bytes, sizeof(key->bytes));
	return setsockopt(fd, IPPROTO_TCP, TCP_MD5SIG_EXT, &signature, sizeof(signature));
}

static int close_stream(int fd, int family, const struct loopback_key *key)
{
	if (sign(fd, family, "0.0.0.0", key) < 0 ||
	    (family == AF_INET6 && sign(fd, family, "::", key) < 0))
		return -1;
	return setsockopt(fd, IPPROTO_TCP, TCP_SYNCNT, &(int){SYN_RETRIES}, sizeof(int));
}

/* Linux shuts a socket down for good even as it answers ENOTCONN. */
static int close_datagrams(int fd)
{
	struct sock_filter drop = BPF_STMT(BPF_RET | BPF_K, 0);
	const struct sock_fprog program = {.len = 1, .filter = &drop};

	if ((shutdown(fd, SHUT_WR) < 0 && errno != ENOTCONN) ||
	    setsockopt(fd, SOL_SOCKET, SO_ATTACH_FILTER, &program, sizeof(program)) < 0)
		return -1;
	return setsockopt(fd, SOL_SOCKET, SO_LOCK_FILTER, &(int){1}, sizeof(int));
}

int loopback_socket(const struct loopback_key *key, int family, int type)
{
	const bool is_stream = (type & ~(SOCK_NONBLOCK | SOCK_CLOEXEC)) == SOCK_STREAM;
	AUTO_CLOSE int fd = socket(family, type | SOCK_CLOEXEC, 0);

	if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_BINDTODEVICE, "lo", sizeof("lo")) < 0 ||
	    (is_stream ? close_stream(fd, family, key) : close_datagrams(fd)) < 0)
		return -1;
	return fd_take(&fd);
}
