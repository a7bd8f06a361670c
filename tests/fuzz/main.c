#include "fuzz/fuzz.h"

#include <search.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static const struct {
	const char *name;
	void (*run)(const struct input *input);
} targets[] = {
	{"flags", fuzz_flags},
	{"bwrap", fuzz_bwrap},
	{"profile", fuzz_profile},
	{"import", fuzz_import},
	{"pattern", fuzz_pattern},
	{"host", fuzz_host},
	{"gitconfig", fuzz_gitconfig},
	{"wayland", fuzz_wayland},
	{"wayland_filter", fuzz_wayland_filter},
	{"message", fuzz_message},
	{"lease", fuzz_lease},
	{"fsurc", fuzz_fsurc},
	{"sound", fuzz_sound},
	{"entry", fuzz_entry},
	{"gsettings", fuzz_gsettings},
	{"url", fuzz_url},
	{"edit", fuzz_edit},
	{"sniffer", fuzz_sniffer},
	{"stage", fuzz_stage},
	{"state", fuzz_state},
	{"gateway", fuzz_gateway},
	{"redact", fuzz_redact},
	{"call", fuzz_call},
	{"resolver", fuzz_resolver},
	{"forward", fuzz_forward},
};

void forget_refusals(struct refusal_channel *channel)
{
	tdestroy(channel->sent, free);
}

char *const *input_words(const struct input *input)
{
	text_list words = {0};

	LIST_ADD(input->arena, words, "");
	for (const char *word = input->bytes; word < input->bytes + input->size;
	     word += strlen(word) + 1)
		LIST_ADD(input->arena, words, word);
	return (char *const *)words.items + 1;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	AUTO_ARENA struct arena arena = {0};
	/* Not in the arena, so that a read past its end is seen. */
	char *copy = calloc(size + 1, 1);

	/* Some inputs name files to change. */
	if (!copy || !getenv("FORTIFY_SANDBOX"))
		abort();
	memcpy(copy, bytes, size);
	for (size_t i = 0; i < COUNT_OF(targets); i++) {
		if (text_equal(targets[i].name, getenv("FUZZ_TARGET"))) {
			targets[i].run(&(struct input){&arena, copy, size});
			free(copy);
			return 0;
		}
	}
	abort();
}
