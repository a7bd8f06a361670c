/* The text of the learned profile. A file that exists is only added to. */
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/json.h"
#include "base/path.h"
#include "base/text.h"
#include "policy/flags.h"
#include "policy/gateway.h"
#include "tool/learn/lesson.h"

#define HEADING "// Written by fortify learn. Read it before you rely on it; your edits are kept.\n"

enum {
	LINE_WIDTH = 96,
	MOST_OMISSIONS = 8,
	MOST_RULES = 200, /* For one key, in one run. */
};

/* In the order of a new file. Other keys come before "command". */
static const struct {
	const char *key, *comment;
} keys[] = {
	{.key = "extends"},
	{.key = "rw", .comment = "What it may change of your files."},
	{.key = "protect", .comment = "What programs outside the sandbox run or obey there."},
	{.key = "ro", .comment = "What it read."},
	{.key = "redact",
	 .comment = "Settings that it read. It gets copies, without passwords and tokens."},
	{.key = "persist",
	 .comment =
		 "What it wrote in your home. These are the sandbox's own: they start empty, and last."},
	{.key = "persist-file"},
	{.key = "scratch",
	 .comment =
		 "It read and wrote here. Its writes are thrown away; under \"rw\" they would be kept."},
	{.key = "hide", .comment = "Credentials in those directories."},
	{.key = "allow-host", .comment = "The hosts that it reached."},
	{.key = "pulse-mode", .comment = "\"playback\" takes the microphone away."},
	{.key = "dbus-talk", .comment = "It can ask these services for anything that they offer."},
	{.key = "userns", .comment = "It makes a sandbox of its own."},
};

static bool add_entry(struct lesson *lesson, const char *key, const char *json, size_t most)
{
	size_t count = 0;

	LIST_EACH(entry, lesson->entries) {
		if (!text_equal(entry->key, key))
			continue;
		if (text_equal(entry->json, json))
			return true;
		count++;
	}
	if (count < most)
		LIST_ADD(&lesson->arena, lesson->entries,
			 (struct learned_entry){.key = key,
						.json = arena_text(&lesson->arena, json)});
	else
		draft_omit(lesson, "what it needs after the first %zu rules of \"%s\"", most, key);
	return count < most;
}

bool draft_add(struct lesson *lesson, const char *key, const char *text)
{
	AUTO_ARENA struct arena arena = {0};

	return add_entry(lesson, key, text ? json_quote(&arena, text) : "true",
			 text_equal(key, "hide") ? SIZE_MAX : MOST_RULES);
}

void draft_turn_off(struct lesson *lesson, const char *key)
{
	add_entry(lesson, key, "false", SIZE_MAX);
}

const char *draft_spell(struct lesson *lesson, const char *path)
{
	const struct places *places = &lesson->places;
	const char *here = places_is_mixed(places, places->directory)
				   ? NULL
				   : path_beneath(path, places->directory);
	const char *home = path_beneath(path, places->home);

	return here   ? path_join(&lesson->arena, ".", here)
	       : home ? path_join(&lesson->arena, "~", home)
		      : path;
}

void draft_add_setting(struct lesson *lesson, const struct setting *setting)
{
	struct arena *arena = &lesson->arena;
	const struct option *option = setting->option;
	const char *text = setting->text;

	if (option->names_host_path && *text == '/')
		text = draft_spell(lesson, text);
	if (option_id(option) == OPTION_ENV) {
		const char *equals = strchrnul(text, '=');

		add_entry(lesson, option->name,
			  arena_format(arena, "%s: %s",
				       json_quote(arena,
						  arena_copy(arena, text, (size_t)(equals - text))),
				       *equals ? json_quote(arena, equals + 1) : "true"),
			  SIZE_MAX);
	} else if (setting->second) {
		add_entry(lesson, option->name,
			  arena_format(arena, "[%s, %s]", json_quote(arena, text),
				       json_quote(arena, setting->second)),
			  SIZE_MAX);
	} else {
		add_entry(lesson, option->name, text ? json_quote(arena, text) : "true", SIZE_MAX);
	}
}

void draft_omit(struct lesson *lesson, const char *format, ...)
{
	char text[1000];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	if (lesson->omissions.count < 1000 && !text_find(&lesson->omissions, text))
		LIST_ADD(&lesson->arena, lesson->omissions, arena_text(&lesson->arena, text));
}

static const char *wrap(struct arena *arena, const text_list *items, size_t column)
{
	text_list pieces = {0};

	LIST_EACH(item, *items) {
		const bool breaks = pieces.count > 0 && column + strlen(*item) > LINE_WIDTH;

		LIST_ADD(arena, pieces, breaks ? ",\n    " : pieces.count ? ", " : "");
		LIST_ADD(arena, pieces, *item);
		column = (breaks ? strlen("    ") : column + strlen(", ")) + strlen(*item);
	}
	return text_join(arena, &pieces, "");
}

/* What the user has turned into a comment stays one. */
static bool is_commented_out(struct arena *arena, const char *text, const char *json)
{
	return strstr(text, json) && !strstr(json_blank_comments(arena, text), json);
}

static bool has_item(struct arena *arena, const cJSON *value, const char *json)
{
	const cJSON *item = NULL;

	cJSON_ArrayForEach(item, value)
		if (item->string ? text_after(json,
					      arena_format(arena, "%s:",
							   json_quote(arena, item->string))) != NULL
				 : text_equal(json_compact(arena, item), json))
			return true;
	return value && cJSON_IsString(value) &&
	       text_equal(json_quote(arena, value->valuestring), json);
}

static const char *add_key(struct lesson *lesson, const char *text, const cJSON *earlier,
			   const char *key, const char *comment)
{
	struct arena *arena = &lesson->arena;
	const struct option *option = option_find(key);
	const bool is_single = option && option->shape <= SHAPE_VALUE;
	const cJSON *value = cJSON_GetObjectItemCaseSensitive(earlier, key);
	const char *brackets = is_single ? "" : text_equal(key, "env") ? "{}" : "[]";
	text_list items = {0};

	if (value && (is_single || text_equal(key, "command")))
		return text;
	LIST_EACH(entry, lesson->entries) {
		if (!text_equal(entry->key, key) || has_item(arena, value, entry->json))
			continue;

		const char *whole = is_single ? arena_format(arena, "\"%s\": %s", key, entry->json)
					      : entry->json;

		if (!text_equal(key, "command") && is_commented_out(arena, text, whole))
			continue;
		items.count = is_single ? 0 : items.count;
		LIST_ADD(arena, items, entry->json);
	}
	if (items.count == 0)
		return text;

	const char *joined = wrap(arena, &items, strlen(key) + strlen("  \"\": ["));
	const char *longer = value ? json_edit_insert(arena, text, key, joined) : NULL;

	return longer ? longer
		      : json_edit_append(
				arena, text,
				arena_format(arena, "%s  \"%s\": %.1s%s%s\n",
					     comment && !text_equal(joined, "false")
						     ? arena_format(arena, "  // %s\n", comment)
						     : "",
					     key, brackets, joined, brackets + !is_single));
}

static const char *add_omissions(struct lesson *lesson, const char *text)
{
	struct arena *arena = &lesson->arena;

	for (size_t i = 0; i < lesson->omissions.count && i < MOST_OMISSIONS; i++) {
		const char *line = arena_format(arena, "// Left out: %s",
						text_printable(arena, lesson->omissions.items[i]));

		if (!strstr(text, line))
			text = json_edit_append(arena, text, arena_format(arena, "  %s\n", line));
	}
	return text;
}

int draft_compose(struct lesson *lesson, const char **text, struct error *err)
{
	AUTO_JSON cJSON *earlier = NULL;
	text_list done = {0};
	size_t size = 0;

	*text = fd_read_file(&lesson->arena, lesson->file, JSON_MAX_SIZE, &size);
	if (!*text && errno != ENOENT)
		return error_errno(err, "cannot read %s", lesson->file);
	if (!*text || strspn(*text, " \t\r\n") == size)
		size = strlen(*text = HEADING "{\n}\n");
	if (json_parse(*text, size, &earlier, err) < 0)
		return error_context(err, lesson->file);
	if (cJSON_HasObjectItem(earlier, "confinement"))
		return error_set(err, EINVAL,
				 "%s is in the format of Fortify 0.0.10, which cannot be added to",
				 lesson->file);
	for (size_t i = 0; i < COUNT_OF(keys); i++) {
		*text = add_key(lesson, *text, earlier, keys[i].key, keys[i].comment);
		LIST_ADD(&lesson->arena, done, keys[i].key);
	}
	LIST_ADD(&lesson->arena, done, "command");
	LIST_EACH(entry, lesson->entries) {
		if (text_find(&done, entry->key))
			continue;
		*text = add_key(lesson, *text, earlier, entry->key, NULL);
		LIST_ADD(&lesson->arena, done, entry->key);
	}
	*text = add_omissions(lesson, add_key(lesson, *text, earlier, "command", NULL));
	return 0;
}

/* It lies beside the file, from where the paths in "extends" start. */
static const char *write_draft(struct arena *arena, const char *file, const char *text,
			       struct error *err)
{
	const char *draft = arena_format(arena, "%s.%d.new", file, getpid());
	AUTO_CLOSE int fd = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
	struct stat status;

	if (fd >= 0 && (stat(file, &status) < 0 || fchmod(fd, status.st_mode & ACCESSPERMS) == 0) &&
	    fd_write_all(fd, text, strlen(text)) == 0)
		return draft;
	error_errno(err, "cannot write %s", file);
	if (fd >= 0)
		unlink(draft);
	return NULL;
}

int draft_save(const struct lesson *lesson, const char *text, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	const char *draft = write_draft(&arena, lesson->file, text, err);

	if (draft && rename(draft, lesson->file) == 0)
		return 0;
	if (draft) {
		error_errno(err, "cannot write %s", lesson->file);
		unlink(draft);
	}
	return -err->code;
}

int draft_load(struct lesson *lesson, struct policy *policy, struct error *err)
{
	const char *text = NULL;

	TRY(draft_compose(lesson, &text, err));

	const char *draft = write_draft(&policy->arena, lesson->file, text, err);

	if (!draft)
		return -err->code;

	const int result = flags_parse((char *const *)(const char *[]){"-c", draft, NULL},
				       &(struct flag){0}, true, policy, err);
	char *suffix = result < 0 ? strstr(err->text, draft) : NULL;

	unlink(draft);
	if (suffix)
		memmove(suffix + strlen(lesson->file), suffix + strlen(draft),
			strlen(suffix + strlen(draft)) + 1);
	return result;
}

/* The run has used them up, and a plan needs only their hosts. */
static void do_without_secrets(struct policy *policy)
{
	policy->settings[OPTION_SECRET_FILE].count = 0;
	POLICY_EACH_WITH(setting, policy, is_secret)
		if (option_id(setting->option) != OPTION_SECRET_TRY ||
		    getenv(setting->gateway->variable))
			setenv(setting->gateway->variable, "unused", 1);
}

int baseline_make(struct lesson *lesson, struct baseline *baseline, struct error *err)
{
	baseline_free(baseline);
	TRY(draft_load(lesson, &baseline->policy, err));
	do_without_secrets(&baseline->policy);
	policy_turn_off(&baseline->policy, OPTION_RESCUE);
	return run_foresee(&baseline->policy, &baseline->facts, &baseline->plan, err);
}

void baseline_free(struct baseline *baseline)
{
	plan_free(&baseline->plan);
	facts_free(&baseline->facts);
	policy_free(&baseline->policy);
	*baseline = (struct baseline){0};
}
