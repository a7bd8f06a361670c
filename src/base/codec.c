#include "base/codec.h"

#include <errno.h>
#include <string.h>

#include "base/fd.h"

enum {
	LARGEST_FILE = 1 << 30
};

void codec_plain(struct codec *codec, void *value, size_t size)
{
	codec->is_broken |= codec->input && size > codec->size - codec->done;
	if (codec->is_broken || size == 0)
		return;
	if (codec->input)
		memcpy(value, codec->input + codec->done, size);
	else if (codec->output)
		memcpy(codec->output + codec->done, value, size);
	codec->done += size;
}

void codec_flag(struct codec *codec, bool *flag)
{
	unsigned char byte = *flag;

	CODE(codec, byte);
	*flag = byte;
}

/* Each of COUNT things takes at least a byte, which bounds what a wrong count can cost. */
size_t codec_count(struct codec *codec, size_t count)
{
	CODE(codec, count);
	codec->is_broken |= codec->input && count > codec->size - codec->done;
	return codec->is_broken ? 0 : count;
}

void *codec_items(struct codec *codec, void *items, size_t count, size_t item_size)
{
	return codec->input ? arena_alloc(codec->arena, (count + 1) * item_size) : items;
}

void codec_blob(struct codec *codec, const char **bytes, size_t *size)
{
	bool is_there = *bytes;

	codec_flag(codec, &is_there);
	if (!is_there)
		return;
	*size = codec_count(codec, *size);

	char *place = codec_items(codec, (char *)*bytes, *size, 1);

	codec_plain(codec, place, *size);
	*bytes = place;
}

void codec_text(struct codec *codec, const char **text)
{
	codec_blob(codec, text, &(size_t){*text ? strlen(*text) : 0});
}

void codec_texts(struct codec *codec, text_list *texts)
{
	CODE_LENGTH(codec, *texts);
	LIST_EACH(text, *texts)
		codec_text(codec, text);
}

/* A layout that encodes stores only what is there already. */
struct bytes codec_encode(struct arena *arena, codec_layout *layout, const void *value)
{
	struct codec codec = {0};

	layout(&codec, (void *)value);
	codec = (struct codec){.output = arena_alloc(arena, codec.done)};
	layout(&codec, (void *)value);
	return (struct bytes){.start = codec.output, .size = codec.done};
}

int codec_decode(struct arena *arena, codec_layout *layout, struct bytes bytes, void *value,
		 struct error *err)
{
	struct codec codec = {.arena = arena, .input = bytes.start, .size = bytes.size};

	layout(&codec, value);
	if (codec.is_broken || codec.done != bytes.size)
		return error_set(err, EPROTO,
				 "another process of fortify's has sent something malformed");
	return 0;
}

int codec_write(codec_layout *layout, const void *value)
{
	AUTO_ARENA struct arena arena = {0};
	struct bytes bytes = codec_encode(&arena, layout, value);

	return fd_from_bytes(bytes.start, bytes.size);
}

int codec_read(struct arena *arena, codec_layout *layout, int file, void *value, struct error *err)
{
	AUTO_ARENA struct arena scratch = {0};
	struct bytes bytes = {0};

	bytes.start = fd_read_all(&scratch, file, LARGEST_FILE, &bytes.size);
	if (!bytes.start)
		return error_errno(err, "cannot read what another process of fortify's has sent");
	return codec_decode(arena, layout, bytes, value, err);
}
