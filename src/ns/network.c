/* The sandbox's own network: loopback and nothing else. */
#include <net/if.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include "base/fd.h"
#include "ns/init.h"

int init_make_network(bool is_there, struct error *err)
{
	struct ifreq loopback = {.ifr_name = "lo", .ifr_flags = IFF_UP};

	if (!is_there && unshare(CLONE_NEWNET) < 0) {
		error_errno(err, "cannot create a network namespace");
		return error_classify(err, ERROR_NAMESPACES);
	}

	AUTO_CLOSE int control = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);

	if (control < 0 || ioctl(control, SIOCSIFFLAGS, &loopback) < 0) {
		error_errno(err, "cannot bring loopback up");
		return error_classify(err, ERROR_NAMESPACES);
	}
	return 0;
}
