#include "feature/gateway/orders.h"

#include <string.h>
#include <sys/socket.h>

#include "base/fd.h"
#include "base/socket.h"

int gateway_order(const struct gateway_plan *gateway, const char *line)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
		return -1;

	AUTO_CLOSE int own = ends[0];
	AUTO_CLOSE int theirs = ends[1];

	if (fd_write_all(own, line, strlen(line)) < 0 ||
	    socket_send(gateway->orders.own_end, "\0", GATEWAY_PARCEL_SIZE, &theirs, 1) < 0)
		return -1;
	return fd_take(&own);
}
