#include "feature/desktop/notify/call.h"

#include <endian.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>

#include "base/clock.h"
#include "base/socket.h"
#include "base/text.h"

enum header_field {
	FIELD_PATH = 1,
	FIELD_INTERFACE = 2,
	FIELD_MEMBER = 3,
	FIELD_REPLY_SERIAL = 5,
	FIELD_DESTINATION = 6,
	FIELD_SIGNATURE = 8,
};

enum {
	METHOD_CALL = 1,
	PROTOCOL_VERSION = 1,
};

/* A header or a body. Each starts at a multiple of eight bytes. */
struct part {
	struct arena *arena;
	LIST(char) bytes;
};

/* Without BYTES, it only pads. */
static void put(struct part *part, size_t alignment, const void *bytes, size_t size)
{
	while (part->bytes.count % alignment)
		LIST_ADD(part->arena, part->bytes, 0);
	for (size_t i = 0; i < size; i++)
		LIST_ADD(part->arena, part->bytes, ((const char *)bytes)[i]);
}

static void put_number(struct part *part, uint32_t number)
{
	put(part, sizeof(number), &number, sizeof(number));
}

static void put_text(struct part *part, char type, const char *text)
{
	if (type == 'g')
		put(part, 1, &(uint8_t){(uint8_t)strlen(text)}, 1);
	else
		put_number(part, (uint32_t)strlen(text));
	put(part, 1, text, strlen(text) + 1);
}

static void put_field(struct part *part, enum header_field field, char type, const char *text)
{
	put(part, 8, (char[]){(char)field, 1, type, 0}, 4);
	put_text(part, type, text);
}

/* Both services that are called have one NAME for themselves, their object and their interface. */
static void call(struct notification *notification, const char *name, const char *method,
		 const char *signature, const struct part *body)
{
	struct part fields = {.arena = body->arena};
	struct part message = {.arena = body->arena};
	const char *service = arena_format(body->arena, "org.freedesktop.%s", name);
	const char order = BYTE_ORDER == LITTLE_ENDIAN ? 'l' : 'B';

	put_field(&fields, FIELD_PATH, 'o', arena_format(body->arena, "/org/freedesktop/%s", name));
	put_field(&fields, FIELD_INTERFACE, 's', service);
	put_field(&fields, FIELD_MEMBER, 's', method);
	put_field(&fields, FIELD_DESTINATION, 's', service);
	put_field(&fields, FIELD_SIGNATURE, 'g', signature);
	put(&message, 1, (char[]){order, METHOD_CALL, 0, PROTOCOL_VERSION}, 4);
	put_number(&message, (uint32_t)body->bytes.count);
	put_number(&message, ++notification->serial);
	put_number(&message, (uint32_t)fields.bytes.count);
	put(&message, 8, fields.bytes.items, fields.bytes.count);
	put(&message, 8, body->bytes.items, body->bytes.count);
	socket_send(notification->bus, message.bytes.items, message.bytes.count, NULL, 0);
}

/* The bus drops a call to a server that it is still starting, if the caller has left. */
static void await_reply(const struct notification *notification)
{
	const int64_t deadline = clock_milliseconds() + NOTIFICATION_PATIENCE_MS;
	struct pollfd polled = {.fd = notification->bus, .events = POLLIN};
	char field[8] = {FIELD_REPLY_SERIAL, 1, 'u', 0};
	char heard[4096];

	memcpy(field + 4, &notification->serial, sizeof(notification->serial));
	while (poll(&polled, 1, clock_until(deadline)) > 0) {
		const ssize_t size = recv(notification->bus, heard, sizeof(heard), 0);

		if (size <= 0 || memmem(heard, (size_t)size, field, sizeof(field)))
			return;
	}
}

/* Servers read the body as markup, and the title as plain text. */
static const char *take_as_markup(struct arena *arena, struct queue *lines)
{
	text_list pieces = {0};

	for (; lines->first; queue_drop_first(lines)) {
		for (const char *next = text_printable(arena, lines->first->text); *next; next++)
			LIST_ADD(arena, pieces,
				 *next == '&'	? "&amp;"
				 : *next == '<' ? "&lt;"
				 : *next == '>' ? "&gt;"
						: arena_copy(arena, next, 1));
		LIST_ADD(arena, pieces, lines->first->next ? "\n" : "");
	}
	return text_join(arena, &pieces, "");
}

void notification_show(struct notification *notification)
{
	static const char login[] = "\0AUTH EXTERNAL\r\nDATA\r\nBEGIN\r\n";
	AUTO_ARENA struct arena arena = {0};
	struct part body = {.arena = &arena};

	if (notification->serial == 0) {
		socket_send(notification->bus, login, sizeof(login) - 1, NULL, 0);
		call(notification, "DBus", "Hello", "", &body);
	}
	put_text(&body, 's', "fortify");
	put_number(&body, 0); /* It replaces no other. */
	put_text(&body, 's', "dialog-warning");
	put_text(&body, 's', text_printable(&arena, notification->title));
	put_text(&body, 's', take_as_markup(&arena, &notification->lines));
	put_number(&body, 0); /* No actions. */
	put_number(&body, 0); /* No hints, which would start at a multiple of eight. */
	put(&body, 8, NULL, 0);
	put_number(&body, UINT32_MAX); /* The server's own timeout. */
	call(notification, "Notifications", "Notify", "susssasa{sv}i", &body);
	await_reply(notification);
}
