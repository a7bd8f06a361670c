/* The three kinds of JSON in an OCI layout. They have no key in common but "config". */
#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "base/fd.h"
#include "feature/image/parts.h"
#include "run/parser.h"

#define HEX_DIGITS "0123456789abcdef"

enum {
	SHA256_DIGITS = 64,
	LARGEST_DESCRIPTION = 4 << 20, /* Registries take no more. */
};

static bool is_digest(const char *text)
{
	return strspn(text, HEX_DIGITS) == SHA256_DIGITS && !text[SHA256_DIGITS];
}

static int add_digest(struct arena *arena, const cJSON *descriptor, text_list *digests,
		      struct error *err)
{
	const char *digest = NULL;

	TRY(json_get_text(arena, descriptor, "digest", &digest, err));
	if (!digest)
		return 0;
	if (!text_after(digest, "sha256:") || !is_digest(text_after(digest, "sha256:")))
		return error_set(err, ENOTSUP, "a digest is not SHA-256");
	LIST_ADD(arena, *digests, text_after(digest, "sha256:"));
	return 0;
}

static int add_digests(struct arena *arena, const cJSON *object, const char *key,
		       text_list *digests, struct error *err)
{
	const cJSON *descriptors = NULL;
	const cJSON *descriptor = NULL;

	TRY(json_get_list(object, key, &descriptors, err));
	cJSON_ArrayForEach(descriptor, descriptors)
		TRY(add_digest(arena, descriptor, digests, err));
	return 0;
}

int description_parse(struct arena *arena, const void *text, void *result, struct error *err)
{
	struct description *description = result;
	AUTO_JSON cJSON *object = NULL;
	const cJSON *settings = NULL;
	text_list arguments = {0};

	TRY(json_parse(text, strlen(text), &object, err));
	TRY(add_digests(arena, object, "manifests", &description->manifests, err));
	TRY(add_digests(arena, object, "layers", &description->layers, err));
	TRY(json_get_object(object, "config", &settings, err));
	TRY(add_digest(arena, settings, &description->configurations, err));
	TRY(json_get_texts(arena, settings, "Env", &description->variables, err));
	TRY(json_get_text(arena, settings, "WorkingDir", &description->directory, err));
	TRY(json_get_texts(arena, settings, "Entrypoint", &description->command, err));
	TRY(json_get_texts(arena, settings, "Cmd", &arguments, err));
	LIST_EACH(word, arguments)
		LIST_ADD(arena, description->command, *word);
	return 0;
}

/* Each becomes a file's name. */
static void code_digests(struct codec *codec, text_list *digests)
{
	parser_code_texts(codec, digests);
	LIST_EACH(digest, *digests)
		codec->is_broken |= !*digest || !is_digest(*digest);
}

static void code_description(struct codec *codec, void *value)
{
	struct description *description = value;

	code_digests(codec, &description->manifests);
	code_digests(codec, &description->configurations);
	code_digests(codec, &description->layers);
	parser_code_texts(codec, &description->variables);
	parser_code_texts(codec, &description->command);
	codec_text(codec, &description->directory);
}

int description_read(struct arena *arena, const char *path, struct description *description,
		     struct error *err)
{
	static const struct parser parser = {.parse = description_parse,
					     .layout = code_description};
	AUTO_CLOSE int file = fd_open_exact(path, O_RDONLY | O_NONBLOCK);
	const char *text = file < 0 ? NULL : fd_read_all(arena, file, LARGEST_DESCRIPTION, NULL);

	*description = (struct description){0};
	if (!text)
		return error_errno(err, "cannot read its description");
	return parser_run(arena, &parser, NULL, text, description, err) < 0
		       ? error_context(err, "its description")
		       : 0;
}
