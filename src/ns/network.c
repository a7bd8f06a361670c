#include "ns/network.h"

#include <linux/filter.h>
#include <linux/netlink.h>
#include <net/if.h>
#include <netinet/in.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/fd.h"
#include "ns/protocol.h"

int network_raise_loopback(struct error *err)
{
	struct ifreq loopback = {.ifr_name = "lo", .ifr_flags = IFF_UP};
	AUTO_CLOSE int control = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);

	if (control < 0 || ioctl(control, SIOCSIFFLAGS, &loopback) < 0) {
		error_errno(err, "cannot bring loopback up");
		return error_classify(err, ERROR_NAMESPACES);
	}
	return 0;
}

void network_allow_low_ports_and_ping(int proc, gid_t gid)
{
	char groups[32];

	snprintf(groups, sizeof(groups), "%u %u", gid, gid);
	if (fd_write_file_at(proc, "sys/net/ipv4/ip_unprivileged_port_start", "0") == 0)
		fd_write_file_at(proc, "sys/net/ipv4/ping_group_range", groups);
}

int network_create(struct error *err)
{
	if (unshare(CLONE_NEWNET) == 0)
		return network_raise_loopback(err);
	error_errno(err, "cannot create a network namespace");
	return error_classify(err, ERROR_NAMESPACES);
}

/* A refusal has the flags RST and ACK, and the sequence number 0. IPv6 is shown no IP header. */
static int observe_resets(int family)
{
	struct sock_filter steps[] = {
		BPF_STMT(BPF_LDX | BPF_B | BPF_MSH, 0),
		BPF_STMT(BPF_LD | BPF_B | BPF_IND, 13),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, 0x14, 0, 3),
		BPF_STMT(BPF_LD | BPF_W | BPF_IND, 4),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, 0, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, 64),
		BPF_STMT(BPF_RET | BPF_K, 0),
	};
	const struct sock_fprog program = {.len = COUNT_OF(steps), .filter = steps};
	AUTO_CLOSE int fd = socket(family, SOCK_RAW | SOCK_CLOEXEC, IPPROTO_TCP);

	if (family == AF_INET6)
		steps[0] = (struct sock_filter)BPF_STMT(BPF_LDX | BPF_IMM, 0);
	return fd < 0 || setsockopt(fd, SOL_SOCKET, SO_ATTACH_FILTER, &program, sizeof(program)) < 0
		       ? -1
		       : fd_take(&fd);
}

void network_show_loopback(int launcher)
{
	message_give_fd(launcher, INIT_LOOPBACK, LOOPBACK_SERVERS,
			socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_SOCK_DIAG));
	message_give_fd(launcher, INIT_LOOPBACK, LOOPBACK_RESETS_4, observe_resets(AF_INET));
	message_give_fd(launcher, INIT_LOOPBACK, LOOPBACK_RESETS_6, observe_resets(AF_INET6));
}

int network_name_host(const char *name, struct error *err)
{
	if (name && sethostname(name, strlen(name)) < 0)
		return error_errno(err, "cannot set the host name");
	return 0;
}
