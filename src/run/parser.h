/* Parses a file that a sandbox may have written, in a helper that can do nothing but answer. */
#pragma once

#include "base/codec.h"

struct parser {
	/* Fills in a zeroed RESULT. Nothing else that it changes reaches the caller. */
	int (*parse)(struct arena *arena, const void *input, void *result, struct error *err);
	codec_layout *layout; /* Of the result. The helper may have chosen every part of it. */
};

/*
 * INPUT is from the file at PATH, which is free of links. If that is in no writable share, no
 * helper is started. PATH is NULL while the shares are not known.
 */
int parser_run(struct arena *arena, const struct parser *parser, const char *path,
	       const void *input, void *result, struct error *err);

/* For a result's text that is never NULL. */
void parser_code_text(struct codec *codec, const char **text);
void parser_code_texts(struct codec *codec, text_list *texts);
