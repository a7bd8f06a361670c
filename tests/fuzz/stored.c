/* The files of stages and states, which can be damaged. */
#include <stdlib.h>
#include <sys/stat.h>

#include "base/text.h"
#include "feature/stage/bases.h"
#include "fuzz/fuzz.h"
#include "store/state.h"

#define STAGED "/usr"

void fuzz_stage(const struct input *input)
{
	struct arena *arena = input->arena;
	struct stage stage;
	struct stage found;
	struct bases bases = {0};
	struct error err;

	stage_for(arena, "/tmp", STAGED, STAGE_DEFAULT_NAME, &stage, &err);
	mkdir(stage.path, 0700);
	input_store(input, stage.path, "stage.json");
	if (stage_read(arena, stage.path, &found, &err) == 0 &&
	    !text_equal(found.directory, STAGED) && !text_equal(found.identity, stage.identity))
		abort();
	input_store(input, stage.path, "bases");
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
	input_store(input, "/tmp", STATE_OWN_TREE "/a/b");
	input_store(input, "/tmp", "state.json");
	if (state_tidy("/tmp", &err) == 0 &&
	    (state_read(input->arena, "/tmp", &record, &err) < 0 || record.is_lent))
		abort();
}
