/* A request on its way to the caller's proxy. Its rewriting is private, so it is included. */
#include "fuzz/fuzz.h"

#define forward_start unused_forward_start
#define forward_answer unused_forward_answer
#define forward_or_pump unused_forward_or_pump
#define forward_free unused_forward_free
#include "proxy/network/forward.c" /* NOLINT(bugprone-suspicious-include) */

static bool allows(void *context, const char *host)
{
	return text_equal(host, "a.test");
}

static struct sniffer sniff(const char *head)
{
	struct sniffer sniffer = {.allows = allows};

	sniffer_feed(&sniffer, (const uint8_t *)head, strlen(head));
	sniffer_free(&sniffer);
	return sniffer;
}

/* The proxy gets one head, for the connection's own host, and closes after it. */
void fuzz_forward(const struct input *input)
{
	struct target server = {.destination.name = "a.test"};
	struct target proxy = {.tunnel = &(struct tunnel){0}};
	const struct connection connection = {
		.listener = &(struct listener){.target = &server, .port = 80},
		.proxy = &proxy,
		.is_forwarded = true};
	const char *end = strstr(input->bytes, "\r\n\r\n");

	if (!end)
		return;

	const char *head = arena_copy(input->arena, input->bytes, (size_t)(end + 4 - input->bytes));
	const char *request = rewrite(input->arena, &connection, head);

	if (!request)
		return;

	const char *headers = text_after(strchr(request, '\r'), "\r\nConnection: close\r\n");

	if (!text_after(strchr(request, ' '), " http://a.test/") || !headers ||
	    strchr(" \t", *headers) || strcasestr(headers, "\nconnection:") ||
	    strcasestr(request, "\nproxy-") || !text_equal(strstr(request, "\r\n\r\n"), "\r\n\r\n"))
		abort();

	const struct sniffer after = sniff(request);

	/* The names are checked before the rewriting, which must bring no other to light. */
	if (sniff(head).state != SNIFF_REFUSED && after.state == SNIFF_REFUSED && !after.fault)
		abort();
}
