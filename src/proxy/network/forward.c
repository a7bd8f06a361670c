/*
 * Plain HTTP through a proxy that refuses CONNECT to port 80. It gets one request a connection,
 * with the whole URL, as programs outside send it. Such a request from a client of front.c
 * becomes an ordinary one in the same way.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#include "base/text.h"
#include "proxy/network/state.h"

/* Takes no byte past the empty line. Returns the head once it is whole, or sets errno. */
static char *read_head(struct arena *arena, int from, struct head *head)
{
	if (!head->bytes && !(head->bytes = malloc(LONGEST_HEAD)))
		return NULL;
	for (errno = EPROTO; head->size < LONGEST_HEAD;) {
		char *byte = head->bytes + head->size;

		if (recv(from, byte, 1, 0) != 1 || !*byte)
			return NULL;
		if (++head->size < strlen("\r\n\r\n") || memcmp(byte - 3, "\r\n\r\n", 4) != 0)
			continue;

		char *whole = arena_copy(arena, head->bytes, head->size);

		forward_free(head);
		return whole;
	}
	return NULL;
}

void forward_free(struct head *head)
{
	free(head->bytes);
	*head = (struct head){0};
}

/* Max-Forwards would have the proxy itself answer, with the request and so its password. */
static bool is_for_proxy(const char *line)
{
	static const char *const starts[] = {
		"connection:", "keep-alive:", "max-forwards:", "proxy-", "upgrade:"};

	for (size_t i = 0; i < COUNT_OF(starts); i++)
		if (strncasecmp(line, starts[i], strlen(starts[i])) == 0)
			return true;
	return false;
}

/*
 * The proxy must find the same lines as the check of names has. A folded line could also join our
 * own "Connection: close", and so undo it.
 */
static bool has_plain_lines(const char *head)
{
	for (char separator = ' '; strcmp(head, "\r\n") != 0; separator = ':') {
		const size_t name = strspn(head, HTTP_TOKEN);

		if (name == 0 || head[name] != separator)
			return false;
		head = text_after(head + strcspn(head, "\r\n"), "\r\n");
		if (!head)
			return false;
	}
	return true;
}

/* After "close", RFC 9112 forbids the proxy to take another request. */
static const char *rewrite(struct arena *arena, const struct connection *connection,
			   const char *head)
{
	const text_list lines = text_split(arena, head, "\r\n");
	const text_list words = text_split(arena, lines.count ? lines.items[0] : "", " \t\v\f");
	text_list kept = {0};

	const char *path = words.count == 3 ? words.items[1] : "";

	if (connection->listener->is_plain && text_after(path, "http://"))
		path = strchrnul(text_after(path, "http://"), '/');
	if (!has_plain_lines(head) || *path != '/' || !text_after(words.items[2], "HTTP/1.") ||
	    strcasecmp(words.items[0], "CONNECT") == 0 || strcasecmp(words.items[0], "TRACE") == 0)
		return NULL;

	const char *place = dial_describe(arena, connection);

	if (connection->is_forwarded)
		path = arena_format(arena, "http://%.*s%s", (int)(strlen(place) - strlen(":80")),
				    place, path);
	LIST_ADD(arena, kept,
		 arena_format(arena, "%s %s %s\r\n%sConnection: close", words.items[0], path,
			      words.items[2],
			      connection->is_forwarded ? tunnel_credentials(arena, connection)
						       : ""));
	for (size_t i = 1; i < lines.count; i++)
		if (!is_for_proxy(lines.items[i]))
			LIST_ADD(arena, kept, lines.items[i]);
	LIST_ADD(arena, kept, "\r\n");
	return text_join(arena, &kept, "\r\n");
}

static bool send_whole(int to, const char *text)
{
	return send(to, text, strlen(text), MSG_NOSIGNAL) == (ssize_t)strlen(text);
}

static void on_request(evutil_socket_t client, short events, void *argument)
{
	AUTO_ARENA struct arena arena = {0};
	struct connection *connection = argument;
	const char *head = read_head(&arena, client, &connection->head);

	if (!head && errno == EAGAIN)
		return;
	if (!head && connection->head.size == 0) {
		dial_end(connection, true);
		return;
	}

	const char *request = head ? rewrite(&arena, connection, head) : NULL;
	const uint64_t cleared = request && names_are_checked(connection)
					 ? names_clear(connection, head, strlen(head))
					 : UINT64_MAX;

	if (cleared == 0) {
		dial_end(connection, false);
	} else if (!request) {
		dial_fail(connection,
			  connection->is_forwarded
				  ? "it refuses CONNECT, and this is no ordinary HTTP request"
				  : "this is no ordinary HTTP request");
	} else if (!send_whole(connection->server, request)) {
		dial_fail(connection, "it did not take the request");
	} else {
		event_del(&connection->event);
		pump_start(connection);
		connection->flows[0].cleared = cleared - strlen(head);
		connection->flows[1].cleared = connection->is_forwarded ? 0 : UINT64_MAX;
	}
}

void forward_start(struct connection *connection)
{
	event_assign(&connection->event, connection->net->base, connection->client,
		     EV_READ | EV_PERSIST, on_request, connection);
	event_add(&connection->event, NULL);
}

void forward_or_pump(struct connection *connection)
{
	(connection->listener->is_plain ? forward_start : pump_start)(connection);
}

/* Squid's own error pages quote the request, with the password in it. */
static bool is_proxys_error(const char *head, const char *status)
{
	return text_after(status, " 407") || strcasestr(head, "\r\nX-Squid-Error:");
}

int forward_answer(struct connection *connection)
{
	AUTO_ARENA struct arena arena = {0};
	char *head = read_head(&arena, connection->server, &connection->head);

	if (!head)
		return -errno;

	const char *status = strchrnul(head, ' ');

	if (is_proxys_error(head, status)) {
		head[strcspn(head, "\r\n")] = '\0';
		dial_say(connection, head);
		return -EPROTO;
	}
	if (!send_whole(connection->client, head))
		return -EPIPE;
	/* After an interim answer, another head follows. */
	return text_after(status, " 1") ? -EAGAIN : 0;
}
