/* What the profile keeps of the command line. */
#include <fnmatch.h>
#include <string.h>

#include "base/json.h"
#include "base/path.h"
#include "base/text.h"
#include "feature/redact/secret.h"
#include "probe/probe.h"
#include "probe/resolve.h"
#include "tool/learn/lesson.h"

/* The first file that these are given is the application. */
#define INTERPRETERS                                                                               \
	"@(python*|java|node*|electron*|perl|ruby|?(ba|da|z)sh|wish*|tclsh*|lua*|gjs|mono|dotnet|wine*)"

enum {
	LONGEST_COMMAND = 2000
};

/* A profile gets committed and passed around. */
static void keep_setting(struct lesson *lesson, const struct setting *setting)
{
	struct setting kept = *setting;

	if (option_id(setting->option) == OPTION_ENV && strchr(setting->text, '=') &&
	    redact_finds_secret(setting->text)) {
		kept.text = arena_copy(&lesson->arena, setting->text, strcspn(setting->text, "="));
		draft_omit(lesson, "the value of %s, which may be a secret; export it for each run",
			   kept.text);
	}
	draft_add_setting(lesson, &kept);
}

static void keep_command(struct lesson *lesson, const text_list *words)
{
	const char *line = text_join(&lesson->arena, words, " ");

	if (strlen(line) > LONGEST_COMMAND)
		draft_omit(lesson, "the command, which is long; give it for each run");
	else if (redact_finds_secret(line))
		draft_omit(lesson, "the command, which may hold a secret; give it for each run");
	else
		LIST_EACH(word, *words)
			LIST_ADD(&lesson->arena, lesson->entries,
				 (struct learned_entry){.key = "command",
							.json = json_quote(&lesson->arena, *word)});
}

void given_keep(struct lesson *lesson, const struct policy *policy)
{
	POLICY_EACH(setting, policy, OPTION_PROFILE)
		draft_add(lesson, "extends", setting->text);
	POLICY_EACH(setting, policy, OPTION_CONFIG) {
		const struct host_path found =
			resolve_path(&lesson->arena,
				     path_absolute(&lesson->arena, setting->text,
						   lesson->places.directory, lesson->places.home));

		if (!found.error && !text_equal(found.path, lesson->file))
			draft_add(lesson, "extends", found.path);
	}
	OPTION_EACH_WITH(id, is_flag_only == false) {
		POLICY_EACH(setting, policy, id)
			if (!setting->source && setting->option->learning != LEARNING_NOT_SAVED)
				keep_setting(lesson, setting);
		if (policy->turned_off[id])
			draft_turn_off(lesson, option_table[id].name);
	}
	keep_command(lesson, &policy->command);
}

static void drop_last_word(struct lesson *lesson)
{
	entry_list *entries = &lesson->entries;

	for (size_t i = entries->count; i-- > 0;) {
		if (!text_equal(entries->items[i].key, "command"))
			continue;
		memmove(entries->items + i, entries->items + i + 1,
			(--entries->count - i) * sizeof(*entries->items));
		return;
	}
}

void given_drop_documents(struct lesson *lesson)
{
	AUTO_FACTS struct facts facts = {0};
	const text_list *words = &lesson->trial->command;
	const size_t first = fnmatch(INTERPRETERS, path_name(words->items[0]), FNM_EXTMATCH) == 0;
	size_t end = words->count;

	probe_caller(lesson->trial, &facts);
	probe_arguments(lesson->trial, &facts);
	for (size_t i = facts.arguments.count;
	     i-- > first && facts.arguments.items[i].index == --end;) {
		LIST_ADD(&lesson->arena, lesson->documents,
			 arena_text(&lesson->arena, facts.arguments.items[i].host.path));
		drop_last_word(lesson);
	}
}
