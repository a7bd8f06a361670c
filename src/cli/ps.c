/* fortify ps */
#include <stdio.h>
#include <sys/param.h>

#include "cli/command.h"
#include "cli/listing.h"
#include "cli/print.h"

enum {
	WIDEST_SHARES = 48
};

/* In characters, which is exact for all but wide scripts. */
static int width_of(const char *text)
{
	int width = 0;

	for (; *text; text++)
		width += (*text & 0xc0) != 0x80;
	return width;
}

static void print_table(struct arena *arena, const listing_list *listings)
{
	LIST(struct listing_row) rows = {0};
	int widths[LISTING_COLUMNS] = {0};

	LIST_ADD(arena, rows, listing_titles);
	LIST_EACH(listing, *listings)
		LIST_ADD(arena, rows, listing_row(arena, listing, WIDEST_SHARES));
	LIST_EACH(row, rows)
		for (size_t i = 0; i < LISTING_COLUMNS; i++)
			widths[i] = MAX(widths[i], width_of(row->cells[i]));
	LIST_EACH(row, rows) {
		for (size_t i = 0; i + 1 < LISTING_COLUMNS; i++)
			printf("%s%*s", row->cells[i], widths[i] - width_of(row->cells[i]) + 2, "");
		puts(row->cells[LISTING_COLUMNS - 1]);
	}
}

static int run(const struct invocation *invocation, struct error *err)
{
	struct arena *arena = &invocation->policy->arena;
	listing_list listings = {0};

	TRY(registry_list(arena, &listings, err));
	if (!invocation->flags[0].given) {
		print_table(arena, &listings);
		return 0;
	}

	cJSON *array = cJSON_CreateArray();

	LIST_EACH(listing, listings)
		listing_add_to_json(json_append_object(array), listing);
	return print_json(array, err);
}

const struct command command_ps = {
	.name = "ps",
	.usage = "[--json]",
	.summary = "List your running sandboxes.",
	.flags = command_json_flag,
	.run = run,
};
