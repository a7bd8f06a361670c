#include "proxy/sound/wire.h"

#include <arpa/inet.h>
#include <string.h>

#include "base/arena.h"

enum {
	NUMBER_SIZE = 5,
	MOST_NUMBERS = 3,
	MOST_CHANNELS = 32,
};

static uint8_t *take(struct packet *packet, size_t size)
{
	packet->is_broken |= size > packet->size - packet->read;
	if (packet->is_broken)
		return NULL;
	packet->read += size;
	return packet->bytes + packet->read - size;
}

static uint8_t take_byte(struct packet *packet)
{
	const uint8_t *byte = take(packet, 1);

	return byte ? *byte : 0;
}

static uint32_t take_word(struct packet *packet)
{
	const uint8_t *bytes = take(packet, sizeof(uint32_t));
	uint32_t word = 0;

	if (bytes)
		memcpy(&word, bytes, sizeof(word));
	return ntohl(word);
}

/* Whether the next type is FIRST. Otherwise it must be SECOND. */
static bool take_either(struct packet *packet, char first, char second)
{
	const char type = (char)take_byte(packet);

	packet->is_broken |= type != first && type != second;
	return type == first;
}

void packet_enter(struct packet *packet, char type)
{
	take_either(packet, type, type);
}

uint32_t packet_number(struct packet *packet)
{
	packet_enter(packet, 'L');
	return take_word(packet);
}

uint8_t packet_byte(struct packet *packet)
{
	packet_enter(packet, 'B');
	return take_byte(packet);
}

bool packet_flag(struct packet *packet)
{
	return take_either(packet, '1', '0');
}

const char *packet_text(struct packet *packet)
{
	if (!take_either(packet, 't', 'N'))
		return NULL;

	const char *text = (const char *)packet->bytes + packet->read;

	return (const char *)take(packet, strnlen(text, packet->size - packet->read) + 1);
}

uint8_t *packet_blob(struct packet *packet, size_t *size)
{
	packet_enter(packet, 'x');
	*size = take_word(packet);
	return take(packet, *size);
}

static void skip_channels(struct packet *packet, size_t size_of_each)
{
	const uint8_t count = take_byte(packet);

	packet->is_broken |= count > MOST_CHANNELS;
	take(packet, count * size_of_each);
}

static void skip_properties(struct packet *packet)
{
	size_t size = 0;

	while (packet_text(packet)) {
		packet_number(packet);
		packet_blob(packet, &size);
	}
}

static void skip_contents(struct packet *packet, char type)
{
	switch (type) {
	case 'L':
		take(packet, 4);
		return;
	case 'a': /* A sample's format, channels and rate. */
		take(packet, 6);
		return;
	case 'T': /* A time of day. */
	case 'U': /* Microseconds. */
		take(packet, 8);
		return;
	case 'm': /* Where each channel is. */
		skip_channels(packet, 1);
		return;
	case 'v': /* Each channel's volume. */
		skip_channels(packet, 4);
		return;
	case 'f': /* An encoding, and its properties. */
		packet_byte(packet);
		packet_enter(packet, 'P');
		skip_properties(packet);
		return;
	case 'P':
		skip_properties(packet);
		return;
	default:
		packet->is_broken = true;
	}
}

void packet_skip(struct packet *packet, const char *types)
{
	for (; *types; types++) {
		if (*types == '1') {
			packet_flag(packet);
		} else if (*types == 't') {
			packet_text(packet);
		} else {
			packet_enter(packet, *types);
			skip_contents(packet, *types);
		}
	}
}

void packet_replace_number(struct packet *packet, uint32_t number)
{
	number = htonl(number);
	if (!packet->is_broken)
		memcpy(packet->bytes + packet->read - sizeof(number), &number, sizeof(number));
}

void packet_keep(struct packet *packet)
{
	const size_t size = packet->read - packet->judged;

	memmove(packet->bytes + packet->kept, packet->bytes + packet->judged, size);
	packet->kept += size;
	packet->judged = packet->read;
}

void packet_drop(struct packet *packet)
{
	packet->judged = packet->read;
}

/* evbuffer_add_iovec() makes room for all the parts first. */
static bool add_parts(struct evbuffer *output, struct frame_header header, const void *first,
		      size_t first_size, const void *second)
{
	const size_t size = ntohl(header.length);
	struct evbuffer_iovec parts[] = {
		{.iov_base = &header, .iov_len = sizeof(header)},
		{.iov_base = (void *)first, .iov_len = first_size},
		{.iov_base = (void *)second, .iov_len = size - first_size}};

	return evbuffer_add_iovec(output, parts, COUNT_OF(parts) - !second) ==
	       sizeof(header) + size;
}

static struct frame_header packet_header(size_t size)
{
	return (struct frame_header){.length = htonl((uint32_t)size), .channel = PACKET_CHANNEL};
}

bool frame_add(struct evbuffer *output, struct frame_header header, const void *bytes)
{
	return add_parts(output, header, bytes, ntohl(header.length), NULL);
}

bool frame_add_packet(struct evbuffer *output, const void *bytes, size_t size)
{
	return frame_add(output, packet_header(size), bytes);
}

static size_t put_numbers(uint8_t *bytes, const uint32_t *numbers, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		bytes[i * NUMBER_SIZE] = 'L';
		memcpy(bytes + i * NUMBER_SIZE + 1, &(uint32_t){htonl(numbers[i])},
		       sizeof(uint32_t));
	}
	return count * NUMBER_SIZE;
}

bool frame_add_numbers(struct evbuffer *output, const uint32_t *numbers, size_t count)
{
	uint8_t bytes[MOST_NUMBERS * NUMBER_SIZE];

	return frame_add_packet(output, bytes, put_numbers(bytes, numbers, count));
}

bool frame_add_named(struct evbuffer *output, const uint32_t *numbers, size_t count,
		     const char *name)
{
	uint8_t bytes[MOST_NUMBERS * NUMBER_SIZE + 1];
	size_t size = put_numbers(bytes, numbers, count);

	bytes[size++] = name ? 't' : 'N';
	return add_parts(output, packet_header(size + (name ? strlen(name) + 1 : 0)), bytes, size,
			 name);
}
