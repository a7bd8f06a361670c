/* HTTP CONNECT, through the caller's proxy. */
#include <errno.h>
#include <string.h>
#include <sys/socket.h>

#include "base/base64.h"
#include "base/text.h"
#include "proxy/network/state.h"

enum {
	LONGEST_REPLY = 16384,
	REPLY_SECONDS = 30,
};

static void conclude(struct connection *connection)
{
	char *reply = connection->reply;
	const char *status = strchr(reply, ' ');

	reply[strcspn(reply, "\r\n")] = '\0';
	event_del(&connection->event);
	if (!text_after(reply, "HTTP/1.") || !status)
		status = "";
	if (text_after(status, " 2")) {
		forward_or_pump(connection);
	} else if (connection->listener->port == 80 &&
		   (text_after(status, " 403") || text_after(status, " 405"))) {
		connection->listener->target->is_forwarded = true;
		dial_again(connection);
	} else {
		dial_fail(connection, reply);
	}
}

/* It is read byte by byte, since the server's own first words may follow at once. */
static void on_reply(evutil_socket_t server, short events, void *argument)
{
	struct connection *connection = argument;
	ssize_t size = 0;
	char byte = 0;

	while (events & EV_READ && connection->reply_size < LONGEST_REPLY &&
	       (size = recv(server, &byte, 1, 0)) == 1) {
		if (connection->reply_size < sizeof(connection->reply) - 1)
			connection->reply[connection->reply_size] = byte;
		connection->reply_size++;
		if (byte == '\n' && connection->line_size == 0) {
			conclude(connection);
			return;
		}
		connection->line_size = byte == '\n' ? 0 : connection->line_size + (byte != '\r');
	}
	if (size >= 0 || errno != EAGAIN)
		dial_fail(connection, "it gave no proper answer");
}

const char *tunnel_credentials(struct arena *arena, const struct connection *connection)
{
	const char *credentials = connection->proxy->tunnel->credentials;

	return credentials ? arena_format(arena, "Proxy-Authorization: Basic %s\r\n",
					  base64_encode(arena, credentials, strlen(credentials)))
			   : "";
}

void tunnel_start(struct connection *connection)
{
	AUTO_ARENA struct arena arena = {0};
	const char *place = dial_describe(&arena, connection);
	const char *request = arena_format(&arena, "CONNECT %s HTTP/1.1\r\nHost: %s\r\n%s\r\n",
					   place, place, tunnel_credentials(&arena, connection));

	if (connection->listener->port == 80 && connection->listener->target->is_forwarded) {
		connection->is_forwarded = true;
		forward_start(connection);
		return;
	}
	if (send(connection->server, request, strlen(request), MSG_NOSIGNAL) !=
	    (ssize_t)strlen(request)) {
		dial_fail(connection, "it did not take the request");
		return;
	}
	event_assign(&connection->event, connection->net->base, connection->server,
		     EV_READ | EV_PERSIST, on_reply, connection);
	event_add(&connection->event, &(struct timeval){.tv_sec = REPLY_SECONDS});
}
