#include "cli/listing.h"

#include <inttypes.h>
#include <string.h>

#include "base/clock.h"
#include "base/text.h"

const struct listing_row listing_titles = {
	.cells = {"ID", "NAME", "PID", "UID", "UPTIME", "SHARED", "COMMAND"}};

static const char *format_uptime(struct arena *arena, const struct listing *listing)
{
	int64_t seconds = clock_uptime() - listing->started;

	if (seconds < 60)
		return arena_format(arena, "%" PRId64 "s", seconds);
	if (seconds < 3600)
		return arena_format(arena, "%" PRId64 "m%02" PRId64 "s", seconds / 60,
				    seconds % 60);
	if (seconds < 86400)
		return arena_format(arena, "%" PRId64 "h%02" PRId64 "m", seconds / 3600,
				    seconds / 60 % 60);
	return arena_format(arena, "%" PRId64 "d%02" PRId64 "h", seconds / 86400,
			    seconds / 3600 % 24);
}

static const char *format_shares(struct arena *arena, const text_list *shares, size_t width)
{
	text_list shown = {0};
	size_t used = 0;

	LIST_EACH(share, *shares) {
		const char *word = text_quote(arena, *share);

		used += strlen(word) + 1;
		if (used > width && shown.count > 0) {
			LIST_ADD(arena, shown,
				 arena_format(arena, "+%zu", shares->count - shown.count));
			break;
		}
		LIST_ADD(arena, shown, word);
	}
	return shown.count ? text_join(arena, &shown, ",") : "-";
}

struct listing_row listing_row(struct arena *arena, const struct listing *listing,
			       size_t shares_width)
{
	return (struct listing_row){
		.cells = {text_printable(arena, listing->id),
			  listing->name ? text_printable(arena, listing->name) : "-",
			  listing->pid ? arena_format(arena, "%d", listing->pid) : "-",
			  arena_format(arena, "%u", listing->uid), format_uptime(arena, listing),
			  format_shares(arena, &listing->shares, shares_width),
			  text_quote_all(arena, &listing->command)}};
}

void listing_add_to_json(cJSON *object, const struct listing *listing)
{
	json_add_text(object, "id", listing->id);
	json_add_text(object, "name", listing->name);
	json_add_amount(object, "pid", listing->pid ? listing->pid : -1);
	json_add_amount(object, "uid", listing->uid);
	json_add_amount(object, "uptime", clock_uptime() - listing->started);
	json_add_texts(object, "shared", &listing->shares);
	json_add_texts(object, "command", &listing->command);
	json_add_text(object, "log", listing->log);
}
