/* What users write. */
#include <stdlib.h>
#include <string.h>

#include "base/fd.h"
#include "base/json.h"
#include "base/path.h"
#include "base/pattern.h"
#include "base/text.h"
#include "bwrap/plan.h"
#include "feature/git/config.h"
#include "feature/git/shell_words.h"
#include "fuzz/fuzz.h"
#include "plan/plan.h"
#include "policy/flags.h"
#include "policy/profile.h"
#include "probe/probe.h"
#include "proxy/outside/url.h"
#include "tool/import/import.h"

static void export(const struct policy *policy)
{
	cJSON_Delete(profile_export(policy));
}

void fuzz_flags(const struct input *input)
{
	AUTO_POLICY struct policy policy = {0};
	struct flag none = {0};
	struct error err;

	if (flags_parse(input_words(input), &none, true, &policy, &err) == 0)
		export(&policy);
	else
		text_printable(input->arena, err.text);
}

void fuzz_bwrap(const struct input *input)
{
	struct bwrap_policy policy = {0};
	struct bwrap_facts facts = {0};
	struct bwrap_plan plan = {0};
	struct error err;

	if (bwrap_parse(input_words(input), &policy, &err) == 0 && policy.command.count > 0 &&
	    bwrap_probe(&policy, &facts, &err) == 0)
		bwrap_plan(&policy, &facts, &plan, &err);
	arena_free(&policy.arena);
}

void fuzz_profile(const struct input *input)
{
	AUTO_CLOSE int file = fd_from_bytes(input->bytes, input->size);
	AUTO_POLICY struct policy policy = {0};
	const struct fd_link link = fd_link(file);
	struct error err;

	if (profile_load_file(&policy, link.path, &err) == 0)
		export(&policy);
}

void fuzz_import(const struct input *input)
{
	AUTO_CLOSE int file = fd_from_bytes(input->bytes, input->size);
	const struct fd_link link = fd_link(file);

	for (enum import_format format = IMPORT_FENCE; format <= IMPORT_CLAUDE; format++) {
		AUTO_POLICY struct policy policy = {0};
		text_list remarks = {0};
		struct error err;

		if (import_file(format, link.path, &policy, &remarks, &err) == 0)
			export(&policy);
	}
}

void fuzz_pattern(const struct input *input)
{
	struct arena *arena = input->arena;
	const struct pattern pattern = pattern_parse(arena, input->bytes);
	const char *clean = path_clean(arena, arena_format(arena, "/%s", input->bytes));
	char *const *words = input_words(input);

	pattern_shallowest(arena, &pattern);
	if (!text_equal(path_clean(arena, clean), clean) ||
	    !path_beneath(clean, path_parent(arena, clean)))
		abort();
	if (words[0] && words[1])
		pattern_may_lie_beneath(arena, clean,
					path_clean(arena, arena_format(arena, "/%s", words[1])),
					true);
	/* Nothing that is shown can act on a terminal. */
	if (strpbrk(text_quote(arena, input->bytes), "\033\n\r\b\177") ||
	    strpbrk(text_printable(arena, input->bytes), "\033\n\r\b\177"))
		abort();
}

void fuzz_url(const struct input *input)
{
	struct url url;

	if (!url_parse(input->arena, input->bytes, &url) &&
	    strncasecmp(input->bytes + strlen("https://"), url.host, strlen(url.host)) != 0)
		abort();
}

void fuzz_host(const struct input *input)
{
	char name[HOST_LONGEST_NAME + 1];
	host_rule_list rules = {0};
	struct destination destination = {.name = host_normalize(input->bytes, name) ? name : NULL};
	const struct host_rule *denial = NULL;
	struct error err;

	for (char *const *word = input_words(input); *word; word++) {
		struct host_rule rule = {0};

		if (host_rule_parse(*word, &rule, &err) == 0) {
			rule.denies = rules.count % 2;
			LIST_ADD(input->arena, rules, rule);
		}
	}
	ip_parse(input->bytes, &destination.ip);

	const port_list ports = hosts_open_ports(input->arena, &rules, &destination, &denial);

	LIST_EACH(port, ports)
		if (!hosts_judge(&rules, &destination, *port).allows)
			abort();
}

void fuzz_gitconfig(const struct input *input)
{
	gitconfig_check(input->arena, input->bytes, &(const char *){NULL});
	shell_split(input->arena, input->bytes);
}

/* Whatever the layout of a profile, fortify learn can add to it. */
void fuzz_edit(const struct input *input)
{
	AUTO_JSON cJSON *before = NULL;
	AUTO_JSON cJSON *after = NULL;
	struct error err;

	if (json_parse(input->bytes, input->size, &before, &err) < 0 ||
	    cJSON_GetObjectItemCaseSensitive(before, "added"))
		return;

	const cJSON *list = cJSON_GetObjectItemCaseSensitive(before, "ro");
	const char *text = cJSON_IsArray(list) || cJSON_IsString(list)
				   ? json_edit_insert(input->arena, input->bytes, "ro", "\"a\"")
				   : NULL;

	text = json_edit_append(input->arena, text ? text : input->bytes, "// a\n\"added\": 1\n");
	if (json_parse(text, strlen(text), &after, &err) < 0 ||
	    cJSON_GetArraySize(after) != cJSON_GetArraySize(before) + 1)
		abort();
}
