/* libFuzzer targets, one for each thing that fortify parses. scripts/fuzz runs them in a sandbox.
 */
#pragma once

#include "base/arena.h"
#include "base/refusal.h"
#include "run/parser.h"

/* A NUL follows the bytes. */
struct input {
	struct arena *arena;
	const char *bytes;
	size_t size;
};

/* The bytes, split at each NUL, as an argv. */
char *const *input_words(const struct input *input);
/* Makes the bytes a file. */
void input_store(const struct input *input, const char *directory, const char *name);
void forget_refusals(struct refusal_channel *channel);
/* The makefile puts it in the place of parser_run(), whose helper no fuzzer could see into. */
int parse_in_place(struct arena *arena, const struct parser *parser, const char *path,
		   const void *input, void *result, struct error *err);

void fuzz_flags(const struct input *input);
void fuzz_bwrap(const struct input *input);
void fuzz_profile(const struct input *input);
void fuzz_edit(const struct input *input);
void fuzz_import(const struct input *input);
void fuzz_pattern(const struct input *input);
void fuzz_host(const struct input *input);
void fuzz_url(const struct input *input);
void fuzz_sniffer(const struct input *input);
void fuzz_git_list(const struct input *input);
void fuzz_git_settings(const struct input *input);
void fuzz_git_index(const struct input *input);
void fuzz_git_copy(const struct input *input);
void fuzz_git_nested(const struct input *input);
void fuzz_inventory(const struct input *input);
void fuzz_snapshot(const struct input *input);
void fuzz_rescue(const struct input *input);
void fuzz_gitconfig(const struct input *input);
void fuzz_wayland(const struct input *input);
void fuzz_wayland_filter(const struct input *input);
void fuzz_frame(const struct input *input);
void fuzz_message(const struct input *input);
void fuzz_sound(const struct input *input);
void fuzz_lease(const struct input *input);
void fuzz_playlist(const struct input *input);
void fuzz_entry(const struct input *input);
void fuzz_gsettings(const struct input *input);
void fuzz_fsurc(const struct input *input);
void fuzz_image(const struct input *input);
void fuzz_layer(const struct input *input);
void fuzz_stage(const struct input *input);
void fuzz_state(const struct input *input);
void fuzz_gateway(const struct input *input);
void fuzz_redact(const struct input *input);
void fuzz_call(const struct input *input);
void fuzz_resolver(const struct input *input);
void fuzz_serve(const struct input *input);
void fuzz_forward(const struct input *input);
