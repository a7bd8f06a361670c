/* The files of images, stages and states, which can be damaged. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"
#include "feature/image/parts.h"
#include "feature/stage/bases.h"
#include "fuzz/fuzz.h"
#include "store/state.h"

#define STAGED "/usr"

static void store(const struct input *input, const char *directory, const char *name)
{
	AUTO_CLOSE int file = open(path_join(input->arena, directory, name),
				   O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);

	if (fd_write_all(file, input->bytes, input->size) < 0)
		abort();
}

void fuzz_image(const struct input *input)
{
	struct description description = {0};
	struct error err;

	if (description_parse(input->arena, input->bytes, &description, &err) == 0)
		LIST_EACH(layer, description.layers)
			if (strpbrk(*layer, "/.,:"))
				abort();
}

void fuzz_stage(const struct input *input)
{
	struct arena *arena = input->arena;
	struct stage stage;
	struct stage found;
	struct bases bases = {0};
	struct error err;

	stage_for(arena, "/tmp", STAGED, STAGE_DEFAULT_NAME, &stage, &err);
	mkdir(stage.path, 0700);
	store(input, stage.path, "stage.json");
	if (stage_read(arena, stage.path, &found, &err) == 0 &&
	    !text_equal(found.directory, STAGED) && !text_equal(found.identity, stage.identity))
		abort();
	store(input, stage.path, "bases");
	if (bases_read(arena, &stage, &bases, &err) == 0)
		LIST_EACH(base, bases.all)
			if (!bases_find(&bases, base->path))
				abort();
	bases_are_settled(&stage);
}

/* Tidying reads the record, removes what that does not name, and writes it again. */
void fuzz_state(const struct input *input)
{
	struct state_record record;
	struct error err;

	mkdir("/tmp/" STATE_OWN_TREE, 0700);
	mkdir("/tmp/" STATE_OWN_TREE "/a", 0700);
	store(input, "/tmp", STATE_OWN_TREE "/a/b");
	store(input, "/tmp", "state.json");
	if (state_tidy("/tmp", &err) == 0 &&
	    (state_read(input->arena, "/tmp", &record, &err) < 0 || record.is_lent))
		abort();
}
