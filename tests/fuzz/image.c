/* What an image controls. Some of its readers are private, so they are included. */
#include <stdlib.h>

#include "fuzz/tree.h"

#define image_pull unused_image_pull
#define images_pull unused_images_pull
#define tools_fetch unused_tools_fetch
#define tools_unpack unused_tools_unpack
#include "feature/image/pull.c"	 /* NOLINT(bugprone-suspicious-include) */
#include "feature/image/tools.c" /* NOLINT(bugprone-suspicious-include) */

#define LAYER TREES "/layer"

/* As its description, as what tar or skopeo says of it, and as its name. */
void fuzz_image(const struct input *input)
{
	AUTO_FACTS struct facts facts = {.caller = {.home = "/tmp", .directory = "/tmp"}};
	AUTO_CLOSE int said = fd_from_bytes(input->bytes, input->size);
	struct description description = {0};
	struct reference reference;
	struct error err;

	if (description_parse(input->arena, input->bytes, &description, &err) == 0)
		LIST_EACH(layer, description.layers)
			if (strpbrk(*layer, "/.,:"))
				abort();
	find_cause(input->arena, said);
	if (reference_parse(&facts, input->bytes, &reference, &err) == 0 && !reference.host.path &&
	    (*reference.name == '-' || strpbrk(reference.name, " \n")))
		abort();
}

/* A layer as tar has unpacked it. Its marks must not be taken for ours, nor lead out of it. */
void fuzz_layer(const struct input *input)
{
	AUTO_CLOSE int files = tree_make(input, LAYER "/" LAYER_FILES);
	AUTO_CLOSE int here = open(".", O_PATH | O_CLOEXEC);
	struct error err;

	convert_whiteouts(LAYER "/" LAYER_FILES, &err);

	const text_list beside = fd_list_directory(input->arena, AT_FDCWD, LAYER, "");

	LIST_EACH(name, beside)
		if (!text_equal(*name, LAYER_FILES) && !text_equal(*name, HIDES_LOWER))
			abort();
	if (listxattr(LAYER, NULL, 0) > 0 || fchdir(here) < 0)
		abort();
	trees_remove();
}
