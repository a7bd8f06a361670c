/* A filter of system calls cannot say which socket connect() may reach, so this process does. */
#include "proxy/dialer.h"

#include <fcntl.h>
#include <sys/socket.h>

#include "base/fd.h"
#include "base/message.h"
#include "base/socket.h"

enum dialer_message {
	DIALER_DIAL = 1,
	DIALER_DIALLED, /* With a connection, unless the server is gone. */
};

static const struct message_rule answers[] = {
	{.type = DIALER_DIALLED, .phases = PHASE_ONLY, .fd = FD_MAYBE}, {0}};

/* By its path each time, since the server may have been restarted; but never through a link. */
static int dial(const struct service_filter *filter)
{
	AUTO_CLOSE int opened = filter->server ? fd_open_exact(filter->server, O_PATH) : -1;
	const int file = filter->server ? opened : filter->server_file;
	AUTO_CLOSE int connection = file < 0 ? -1 : socket_connect(fd_link(file).path, SOCK_STREAM);

	/* Each message then carries our UID, for which PulseAudio asks no cookie. */
	if (connection < 0 ||
	    setsockopt(connection, SOL_SOCKET, SO_PASSCRED, &(int){1}, sizeof(int)) < 0)
		return -1;
	return fd_take(&connection);
}

static int serve_filter(void *service, int filter, struct error *err)
{
	for (;;) {
		TRY(message_expect(filter, DIALER_DIAL, NULL, err));

		AUTO_CLOSE int connection = dial(service);

		if (connection < 0 || message_send_fd(filter, DIALER_DIALLED, 0, connection) < 0)
			message_send(filter, DIALER_DIALLED, 0);
	}
}

int dialer_start_with_filter(struct service_filter filter, enum role_id role, helper_step *serve,
			     struct helpers *helpers, int *socket, struct error *err)
{
	AUTO_CLOSE int dialer = -1;

	if (fcntl(filter.listener, F_SETFL, O_NONBLOCK) < 0)
		return error_errno(err, "cannot listen");
	TRY(helper_start(&(struct helper_job){.role = ROLE_DIALER,
					      .serve = serve_filter,
					      .argument = &filter,
					      .kept = &filter.server_file,
					      .kept_count = !filter.server,
					      .group = helpers},
			 &dialer, err));
	filter.dialer = dialer;
	TRY(helper_start(&(struct helper_job){.role = role,
					      .serve = serve,
					      .argument = &filter,
					      .kept = (int[]){filter.listener, dialer},
					      .kept_count = 2,
					      .group = helpers},
			 socket, err));
	return 0;
}

int dialer_ask(int socket, int *connection, struct error *err)
{
	struct message answer;

	message_send(socket, DIALER_DIAL, 0);
	TRY(message_receive(socket, answers, PHASE_ONLY, &answer, err));
	*connection = answer.fd;
	return 0;
}
