#include "plan/join_terms.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "base/path.h"
#include "base/text.h"
#include "plan/repository.h"
#include "policy/bus.h"
#include "policy/value.h"

#define SECRET_PREFIX "secret "

static const char *anchor(struct arena *arena, const struct facts *facts, const char *typed)
{
	const char *path =
		typed ? path_absolute(arena, typed, facts->caller.directory, facts->caller.home)
		      : NULL;

	return !path ? typed : strstr(path, "/..") ? path : path_clean(arena, path);
}

static const char *describe(struct arena *arena, const struct facts *facts, struct setting setting)
{
	const enum option_id id = option_id(setting.option);
	const char *value = id == OPTION_ENV ? strchr(setting.text, '=') : NULL;

	setting.source = NULL;
	if (setting.option->parse == value_path && id != OPTION_SYMLINK)
		setting.text = anchor(arena, facts, repository_share(arena, facts, &setting));
	if (setting.second && id != OPTION_DEFAULT_FILE)
		setting.second = anchor(arena, facts, setting.second);
	if (setting.bus)
		setting.text = setting.bus->json;
	/* It may be a secret, and is said in an error. */
	if (value)
		setting.text = arena_format(arena, "%.*s=#%016" PRIx64, (int)(value - setting.text),
					    setting.text, text_digest(value));
	return arena_format(arena, "%s%s", policy_describe(arena, &setting),
			    setting.unsets ? " (withheld)" : "");
}

text_list terms_of(struct arena *arena, const struct policy *policy, const struct facts *facts)
{
	text_list terms = {0};

	OPTION_EACH_WITH(id, may_differ_on_join == false) {
		POLICY_EACH(setting, policy, id)
			LIST_ADD(arena, terms, describe(arena, facts, *setting));
		if (policy->turned_off[id])
			LIST_ADD(arena, terms,
				 arena_format(arena, "--no-%s", option_table[id].name));
	}

	FEATURES_CALL(facts->features, add_terms, arena, policy, facts, &terms);
	text_sort(&terms);
	return terms;
}

void terms_add_secret(struct arena *arena, text_list *terms, const char *name, uint64_t digest)
{
	LIST_ADD(arena, *terms, arena_format(arena, SECRET_PREFIX "%s %016" PRIx64, name, digest));
	text_sort(terms);
}

static const char *first_missing(const text_list *terms, const text_list *sorted)
{
	LIST_EACH(term, *terms)
		if (!text_search(sorted, *term))
			return *term;
	return NULL;
}

int terms_compare(const text_list *running, const text_list *asked, const char *name,
		  struct error *err)
{
	const char *lacking = first_missing(asked, running);
	const char *extra = first_missing(running, asked);

	if (!lacking && !extra)
		return 0;

	const char *secret = text_after(lacking ? lacking : extra, SECRET_PREFIX);

	if (secret) {
		error_set(
			err, EPERM,
			"--join: the running sandbox %s does not have the same value of the secret %.*s",
			name, (int)strcspn(secret, " "), secret);
		return error_remedy(err, "choose another --name, or end it: fortify kill %s", name);
	}
	error_set(err, EPERM,
		  "--join: the running sandbox %s has another policy: it was started %s %s", name,
		  lacking ? "without" : "with", lacking ? lacking : extra);
	return error_remedy(
		err, "give the same options, choose another --name, or end it: fortify kill %s",
		name);
}
