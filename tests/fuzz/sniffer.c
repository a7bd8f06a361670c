/* What a client sends through the relay. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/text.h"
#include "fuzz/fuzz.h"
#include "proxy/network/sniffer.h"

struct outcome {
	uint64_t names; /* A digest of those that were judged. */
	enum sniffer_state state;
	const char *fault;
};

static bool allows(void *context, const char *host)
{
	struct outcome *outcome = context;

	outcome->names = (outcome->names ^ text_digest(host)) << 1 ^ outcome->names >> 63;
	return !strchr(host, 'x');
}

static struct outcome feed(const struct input *input, size_t step, bool expects_tls)
{
	struct outcome outcome = {0};
	struct sniffer sniffer = {
		.allows = allows, .context = &outcome, .expects_tls = expects_tls};

	for (size_t at = 0; at < input->size && sniffer.state != SNIFF_REFUSED;) {
		const size_t size = MIN(step, input->size - at);
		const uint64_t cleared =
			sniffer_feed(&sniffer, (const uint8_t *)input->bytes + at, size);

		if ((cleared < size) != (sniffer.state == SNIFF_REFUSED))
			abort();
		at += MIN(cleared, input->size - at);
	}
	sniffer_free(&sniffer);
	return (struct outcome){
		.names = outcome.names, .state = sniffer.state, .fault = sniffer.fault};
}

/* How the bytes are split into packets changes nothing. */
void fuzz_sniffer(const struct input *input)
{
	for (int expects_tls = 0; expects_tls < 2; expects_tls++) {
		const struct outcome whole = feed(input, SIZE_MAX, expects_tls);
		const struct outcome split = feed(input, 1 + input->size % 7, expects_tls);

		if (whole.names != split.names || whole.state != split.state ||
		    whole.fault != split.fault)
			abort();
	}
}
