#include "ops/x11.h"

#include <errno.h>

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#include <xcb/xcb.h>

#include "base/clock.h"
#include "base/fd.h"
#include "base/socket.h"
#include "ops/xauth.h"

enum {
	PATIENCE_SECONDS = 3
};

/* libxcb has no timeout, so a child cuts the line if the server takes too long. */
struct watchdog {
	pid_t pid;
	int64_t deadline;
};

static struct watchdog start_watchdog(int fd)
{
	struct watchdog watchdog = {.deadline = clock_milliseconds() + PATIENCE_SECONDS * 1000};

	watchdog.pid = fork();
	if (watchdog.pid != 0)
		return watchdog;
	fd_close_others(&fd, 1);
	sleep(PATIENCE_SECONDS);
	_exit(shutdown(fd, SHUT_RDWR));
}

static int stop_watchdog(struct watchdog watchdog, struct error *err)
{
	if (watchdog.pid > 0 && kill(watchdog.pid, SIGKILL) == 0)
		waitpid(watchdog.pid, NULL, 0);
	if (clock_until(watchdog.deadline) > 0)
		return 0;
	return error_set(err, ETIMEDOUT, "the X server has not answered in %d seconds",
			 PATIENCE_SECONDS);
}

int x11_connect(struct x11 *x11, const char *socket, int display, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	size_t size = 0;
	const char *cookie = xauth_find_cookie(&arena, display, &size);
	xcb_auth_info_t proof = {.namelen = strlen(XAUTH_SCHEME),
				 .name = (char *)XAUTH_SCHEME,
				 .datalen = (int)size,
				 .data = (char *)cookie};
	int fd = socket_connect(socket, SOCK_STREAM | SOCK_NONBLOCK);

	if (fd < 0)
		return error_errno(err, "cannot connect to %s", socket);

	struct watchdog watchdog = start_watchdog(fd);

	x11->connection = xcb_connect_to_fd(fd, cookie ? &proof : NULL);
	TRY(stop_watchdog(watchdog, err));
	if (!xcb_connection_has_error(x11->connection))
		return 0;
	error_set(err, EACCES, "the X server at %s does not let you in", socket);
	return error_remedy(err, "set XAUTHORITY to the file with its cookie");
}

void x11_disconnect(struct x11 *x11)
{
	xcb_disconnect(x11->connection);
	x11->connection = NULL;
}

struct address {
	char bytes[32];
	int size;
};

static struct address address_of(uid_t uid)
{
	struct address address;

	address.size = snprintf(address.bytes, sizeof(address.bytes), "localuser%c#%u", '\0', uid);
	return address;
}

int x11_admits(struct x11 *x11, uid_t uid, bool *admits, struct error *err)
{
	xcb_connection_t *connection = x11->connection;
	struct watchdog watchdog = start_watchdog(xcb_get_file_descriptor(connection));
	xcb_list_hosts_reply_t *hosts =
		xcb_list_hosts_reply(connection, xcb_list_hosts(connection), NULL);
	struct address wanted = address_of(uid);

	int result = stop_watchdog(watchdog, err);

	if (!hosts)
		return result < 0 ? result
				  : error_set(err, EIO, "cannot read the X server's list of hosts");
	*admits = false;
	for (xcb_host_iterator_t host = xcb_list_hosts_hosts_iterator(hosts); host.rem;
	     xcb_host_next(&host))
		*admits |=
			host.data->family == XCB_FAMILY_SERVER_INTERPRETED &&
			host.data->address_len == wanted.size &&
			memcmp(xcb_host_address(host.data), wanted.bytes, (size_t)wanted.size) == 0;
	free(hosts);
	return 0;
}

int x11_admit(struct x11 *x11, uid_t uid, bool admit, struct error *err)
{
	xcb_connection_t *connection = x11->connection;
	struct watchdog watchdog = start_watchdog(xcb_get_file_descriptor(connection));
	struct address address = address_of(uid);
	xcb_generic_error_t *refusal = xcb_request_check(
		connection, xcb_change_hosts_checked(
				    connection, admit ? XCB_HOST_MODE_INSERT : XCB_HOST_MODE_DELETE,
				    XCB_FAMILY_SERVER_INTERPRETED, (uint16_t)address.size,
				    (uint8_t *)address.bytes));
	bool failed = refusal || xcb_connection_has_error(connection);

	free(refusal);
	TRY(stop_watchdog(watchdog, err));
	return failed ? error_set(err, EACCES, "the X server refuses to change its list of hosts")
		      : 0;
}
