/* The ClientHello of RFC 8446, which may span records, and its server_name of RFC 6066. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "proxy/network/sniffer.h"

enum {
	RECORD_HEADER_SIZE = 5,
	RECORD_HANDSHAKE = 22,
	MAJOR_VERSION = 3,
	HELLO_HEADER_SIZE = 4,
	CLIENT_HELLO = 1,
	VERSION_AND_RANDOM_SIZE = 34,
	EXTENSION_SERVER_NAME = 0,
};

static const char unreadable[] = "its TLS ClientHello cannot be read";

/* One that has been read past its end has no bytes. */
struct span {
	const uint8_t *bytes;
	size_t size;
};

static struct span take_bytes(struct span *from, size_t size)
{
	const struct span taken = {.bytes = from->bytes, .size = size};

	if (!from->bytes || size > from->size)
		return *from = (struct span){0};
	from->bytes += size;
	from->size -= size;
	return taken;
}

static size_t take_number(struct span *from, size_t width)
{
	const struct span digits = take_bytes(from, width);
	size_t number = 0;

	for (size_t i = 0; i < digits.size; i++)
		number = number << 8 | digits.bytes[i];
	return number;
}

static struct span take_vector(struct span *from, size_t width)
{
	return take_bytes(from, take_number(from, width));
}

/* There should be one, but servers differ in which of several they take. */
static bool read_names(struct sniffer *sniffer, struct span extension)
{
	struct span names = take_vector(&extension, 2);

	while (names.size > 0) {
		take_number(&names, 1);

		const struct span name = take_vector(&names, 2);

		if (name.bytes && sniffer->state != SNIFF_REFUSED)
			sniffer_judge(sniffer, (const char *)name.bytes, name.size);
	}
	return names.bytes && extension.size == 0;
}

static bool read_hello(struct sniffer *sniffer, struct span hello)
{
	take_bytes(&hello, VERSION_AND_RANDOM_SIZE);
	take_vector(&hello, 1); /* The session's ID. */
	take_vector(&hello, 2); /* Cipher suites. */
	take_vector(&hello, 1); /* Methods of compression. */
	if (hello.size == 0)
		return hello.bytes != NULL;

	struct span extensions = take_vector(&hello, 2);

	while (extensions.size > 0) {
		const size_t type = take_number(&extensions, 2);
		const struct span extension = take_vector(&extensions, 2);

		if (type == EXTENSION_SERVER_NAME && !read_names(sniffer, extension))
			return false;
	}
	return extensions.bytes && hello.size == 0;
}

/* Another protocol may start with such bytes by chance. */
static void doubt(struct sniffer *sniffer)
{
	if (sniffer->expects_tls || sniffer->hello_size > 0)
		sniffer_refuse(sniffer, unreadable);
	else
		sniffer->state = SNIFF_OVER;
}

static void take_header_byte(struct sniffer *sniffer, uint8_t byte)
{
	uint8_t *header = (uint8_t *)sniffer->line;

	header[sniffer->length++] = byte;
	if (sniffer->length < RECORD_HEADER_SIZE)
		return;
	sniffer->length = 0;
	sniffer->record_left = (size_t)header[3] << 8 | header[4];
	sniffer->state = SNIFF_RECORD;
	if (header[0] != RECORD_HANDSHAKE || header[1] != MAJOR_VERSION || !sniffer->record_left)
		doubt(sniffer);
}

static void see_whether_whole(struct sniffer *sniffer)
{
	struct span all = {.bytes = sniffer->hello, .size = sniffer->hello_size};

	take_number(&all, 1);

	const size_t size = take_number(&all, 3);

	if (size > SNIFFER_LARGEST_HELLO - HELLO_HEADER_SIZE) {
		sniffer_refuse(sniffer, "its TLS ClientHello is over 64 KiB");
	} else if (all.bytes && all.size >= size) {
		sniffer->state = SNIFF_OVER;
		if (!read_hello(sniffer, take_bytes(&all, size)) && sniffer->state == SNIFF_OVER)
			sniffer_refuse(sniffer, unreadable);
	}
}

size_t sniff_tls(struct sniffer *sniffer, const uint8_t *bytes, size_t size)
{
	if (sniffer->state == SNIFF_RECORD_HEADER) {
		take_header_byte(sniffer, *bytes);
		return 1;
	}
	if (!sniffer->hello && *bytes == CLIENT_HELLO)
		sniffer->hello = malloc(SNIFFER_LARGEST_HELLO);
	if (!sniffer->hello) {
		sniffer->expects_tls |= *bytes == CLIENT_HELLO;
		doubt(sniffer);
		return 1;
	}
	size = MIN(MIN(size, sniffer->record_left), SNIFFER_LARGEST_HELLO - sniffer->hello_size);
	memcpy(sniffer->hello + sniffer->hello_size, bytes, size);
	sniffer->hello_size += size;
	sniffer->record_left -= size;
	if (sniffer->record_left == 0)
		sniffer->state = SNIFF_RECORD_HEADER;
	see_whether_whole(sniffer);
	return size;
}
