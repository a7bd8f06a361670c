#include "fuzz/fuzz.h"

#include <fcntl.h>
#include <search.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static const struct {
	const char *name;
	void (*run)(const struct input *input);
} targets[] = {
	{.name = "flags", .run = fuzz_flags},
	{.name = "bwrap", .run = fuzz_bwrap},
	{.name = "profile", .run = fuzz_profile},
	{.name = "import", .run = fuzz_import},
	{.name = "pattern", .run = fuzz_pattern},
	{.name = "host", .run = fuzz_host},
	{.name = "gitconfig", .run = fuzz_gitconfig},
	{.name = "git_list", .run = fuzz_git_list},
	{.name = "git_settings", .run = fuzz_git_settings},
	{.name = "git_index", .run = fuzz_git_index},
	{.name = "git_copy", .run = fuzz_git_copy},
	{.name = "git_nested", .run = fuzz_git_nested},
	{.name = "inventory", .run = fuzz_inventory},
	{.name = "snapshot", .run = fuzz_snapshot},
	{.name = "rescue", .run = fuzz_rescue},
	{.name = "layer", .run = fuzz_layer},
	{.name = "wayland", .run = fuzz_wayland},
	{.name = "wayland_filter", .run = fuzz_wayland_filter},
	{.name = "frame", .run = fuzz_frame},
	{.name = "message", .run = fuzz_message},
	{.name = "lease", .run = fuzz_lease},
	{.name = "fsurc", .run = fuzz_fsurc},
	{.name = "sound", .run = fuzz_sound},
	{.name = "playlist", .run = fuzz_playlist},
	{.name = "entry", .run = fuzz_entry},
	{.name = "gsettings", .run = fuzz_gsettings},
	{.name = "url", .run = fuzz_url},
	{.name = "edit", .run = fuzz_edit},
	{.name = "sniffer", .run = fuzz_sniffer},
	{.name = "image", .run = fuzz_image},
	{.name = "stage", .run = fuzz_stage},
	{.name = "state", .run = fuzz_state},
	{.name = "gateway", .run = fuzz_gateway},
	{.name = "redact", .run = fuzz_redact},
	{.name = "call", .run = fuzz_call},
	{.name = "resolver", .run = fuzz_resolver},
	{.name = "serve", .run = fuzz_serve},
	{.name = "forward", .run = fuzz_forward},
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

void input_store(const struct input *input, const char *directory, const char *name)
{
	AUTO_CLOSE int file = open(path_join(input->arena, directory, name),
				   O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);

	if (fd_write_all(file, input->bytes, input->size) < 0)
		abort();
}

int parse_in_place(struct arena *arena, const struct parser *parser, const char *path,
		   const void *input, void *result, struct error *err)
{
	return parser->parse(arena, input, result, err);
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
			targets[i].run(
				&(struct input){.arena = &arena, .bytes = copy, .size = size});
			free(copy);
			return 0;
		}
	}
	abort();
}
