/* fortify ps, and fortify show */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/print.h"
#include "policy/json.h"
#include "run/remote.h"

enum {
	COLUMN_COUNT = 7,
	WIDEST_SHARES = 48,
	DEEPEST_INDENT = 32,
};

static const struct flag flags[] = {{"json", 0, NULL, "print JSON"}, {0}};
static const char *const titles[COLUMN_COUNT] = {"ID",	   "NAME",   "PID",    "UID",
						 "UPTIME", "SHARED", "COMMAND"};

struct row {
	const char *cells[COLUMN_COUNT];
};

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

/* Those that do not fit into WIDTH are counted instead. */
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

static struct row row_of(struct arena *arena, const struct listing *listing, size_t shares_width)
{
	return (struct row){{text_printable(arena, listing->id),
			     listing->name ? text_printable(arena, listing->name) : "-",
			     listing->pid ? arena_format(arena, "%d", listing->pid) : "-",
			     arena_format(arena, "%u", listing->uid), format_uptime(arena, listing),
			     format_shares(arena, &listing->shares, shares_width),
			     text_quote_all(arena, &listing->command)}};
}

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
	LIST(struct row) rows = {0};
	int widths[COLUMN_COUNT] = {0};
	struct row heading;

	memcpy(heading.cells, titles, sizeof(titles));
	LIST_ADD(arena, rows, heading);
	LIST_EACH(listing, *listings)
		LIST_ADD(arena, rows, row_of(arena, listing, WIDEST_SHARES));
	LIST_EACH(row, rows)
		for (size_t i = 0; i < COLUMN_COUNT; i++)
			widths[i] = MAX(widths[i], width_of(row->cells[i]));
	LIST_EACH(row, rows) {
		for (size_t i = 0; i + 1 < COLUMN_COUNT; i++)
			printf("%s%*s", row->cells[i], widths[i] - width_of(row->cells[i]) + 2, "");
		puts(row->cells[COLUMN_COUNT - 1]);
	}
}

static void add_listing(cJSON *object, const struct listing *listing)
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

static int run_ps(const struct invocation *invocation, struct error *err)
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
		add_listing(json_append_object(array), listing);
	return print_json(array, err);
}

static void print_setting(struct arena *arena, const char *key, const cJSON *value)
{
	const cJSON *part = NULL;

	printf("  --%s%s", cJSON_IsFalse(value) ? "no-" : "", key);
	if (cJSON_IsString(value))
		printf(" %s", text_quote(arena, value->valuestring));
	else if (cJSON_IsObject(value))
		printf(" %s", text_printable(arena, strtok((char *)json_line(arena, value), "\n")));
	else
		cJSON_ArrayForEach(part, value)
			printf(" %s", text_quote(arena, part->valuestring));
	putchar('\n');
}

static void print_details(struct arena *arena, const cJSON *details)
{
	const cJSON *value = NULL;
	const cJSON *item = NULL;

	puts("\nPolicy:");
	cJSON_ArrayForEach(value, cJSON_GetObjectItem(details, "policy")) {
		if (text_equal(value->string, "command"))
			continue;
		if (!cJSON_IsArray(value))
			print_setting(arena, value->string, value);
		else
			cJSON_ArrayForEach(item, value)
				print_setting(arena, value->string, item);
	}
	puts("\nLeases:");
	cJSON_ArrayForEach(item, cJSON_GetObjectItem(details, "leases"))
		printf("  %-16s %s\n", cJSON_GetStringValue(cJSON_GetObjectItem(item, "kind")),
		       text_printable(arena,
				      cJSON_GetStringValue(cJSON_GetObjectItem(item, "path"))));
}

static void print_description(struct arena *arena, const struct description *description)
{
	const struct row row = row_of(arena, &description->listing, SIZE_MAX);
	const char *own = NULL;

	for (size_t i = 0; i < COLUMN_COUNT; i++)
		printf("%-8s %s\n", titles[i], row.cells[i]);
	if (description->listing.log)
		printf("%-8s %s\n", "LOG", text_printable(arena, description->listing.log));
	if (description->details)
		print_details(arena, description->details);
	puts("\nProcesses:");
	LIST_EACH(process, description->processes) {
		const char *command = text_quote_all(arena, &process->command);

		own = own ? own : command;
		printf("  %7d %c %*s%s\n", process->pid, process->state,
		       2 * MIN(process->depth, DEEPEST_INDENT), "",
		       text_equal(command, own) ? "(fortify)" : command);
	}
}

static int run_show(const struct invocation *invocation, struct error *err)
{
	struct arena *arena = &invocation->policy->arena;
	struct description description;

	TRY(remote_describe(arena, invocation->sandbox, &description, err));

	AUTO_JSON cJSON *details = description.details;

	if (!details)
		print_line("its fortify is stopped, and cannot tell its policy and leases");
	if (!invocation->flags[0].given) {
		print_description(arena, &description);
		return 0;
	}

	cJSON *root = cJSON_CreateObject();

	add_listing(root, &description.listing);
	cJSON_AddItemToObject(root, "policy",
			      details ? cJSON_DetachItemFromObject(details, "policy")
				      : cJSON_CreateNull());
	cJSON_AddItemToObject(root, "leases",
			      details ? cJSON_DetachItemFromObject(details, "leases")
				      : cJSON_CreateNull());

	cJSON *processes = cJSON_AddArrayToObject(root, "processes");

	LIST_EACH(process, description.processes) {
		cJSON *object = json_append_object(processes);

		json_add_amount(object, "pid", process->pid);
		json_add_amount(object, "parent", process->parent);
		json_add_texts(object, "command", &process->command);
	}
	return print_json(root, err);
}

const struct command command_ps = {
	.name = "ps",
	.usage = "[--json]",
	.summary = "List your running sandboxes.",
	.flags = flags,
	.run = run_ps,
};

const struct command command_show = {
	.name = "show",
	.usage = "NAME [--json]",
	.summary = "Print a running sandbox's policy, leases and processes.",
	.takes_sandbox = true,
	.flags = flags,
	.run = run_show,
};
