/* fortify image */
#include "feature/image/image.h"

#include <stdio.h>
#include <time.h>

#include "base/json.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/print.h"

static int list_as_json(const image_list *images, struct error *err)
{
	cJSON *array = cJSON_CreateArray();

	LIST_EACH(image, *images) {
		cJSON *object = json_append_object(array);

		json_add_text(object, "reference", image->reference);
		json_add_amount(object, "pulled", image->pulled_at);
		json_add_amount(object, "size", image->bytes);
		json_add_texts(object, "layers", &image->layers);
	}
	return print_json(array, err);
}

static int list(const struct invocation *invocation, const char *operand, struct error *err)
{
	static const char row[] = "%-10s %-6s %s\n";
	struct arena *arena = &invocation->policy->arena;
	image_list images = {0};

	TRY(images_list(arena, &images, err));
	if (invocation->flags[0].given)
		return list_as_json(&images, err);
	printf(row, "PULLED", "SIZE", "IMAGE");
	LIST_EACH(image, images) {
		char day[sizeof("YYYY-MM-DD")] = "";
		struct tm parts;

		if (localtime_r(&(time_t){image->pulled_at}, &parts))
			strftime(day, sizeof(day), "%F", &parts);
		printf(row, day, print_format_size(arena, image->bytes),
		       text_printable(arena, image->reference));
	}
	return 0;
}

static void say(void *invocation, const char *line)
{
	if (!((const struct invocation *)invocation)->quiet)
		print_line(line);
}

static int pull(const struct invocation *invocation, const char *typed, struct error *err)
{
	return images_pull(typed,
			   (struct image_progress){.say = say, .listener = (void *)invocation},
			   err) < 0
		       ? error_context(err, typed)
		       : 0;
}

static int remove_image(const struct invocation *invocation, const char *typed, struct error *err)
{
	return images_remove(typed, err);
}

const struct command command_image = {
	.name = "image",
	.usage = "list [--json] | pull REF | remove REF",
	.summary = "List, update or remove the images that --image keeps.",
	.flags = command_json_flag,
	.verbs =
		(const struct verb[]){
			{.name = "list", .run = list},
			{.name = "pull", .takes_operand = true, .run = pull},
			{.name = "remove", .takes_operand = true, .run = remove_image},
			{0}},
};
