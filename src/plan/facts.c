#include "plan/facts.h"

#include "base/fd.h"
#include "base/text.h"

void facts_free(struct facts *facts)
{
	LIST_EACH(fd, facts->descriptors)
		fd_close(fd);
	facts->descriptors.count = 0;
	parts_free(&facts->parts);
	arena_free(&facts->arena);
}

const char *facts_variable(const struct facts *facts, const char *name)
{
	for (char *const *entry = facts->caller.environment; entry && *entry; entry++) {
		const char *rest = **entry == *name ? text_after(*entry, name) : NULL;

		if (rest && *rest == '=')
			return rest + 1;
	}
	return NULL;
}

const char *facts_nonempty_variable(const struct facts *facts, const char *name)
{
	const char *value = facts_variable(facts, name);

	return value && *value ? value : NULL;
}

const struct host_path *facts_path(const struct facts *facts, const struct policy *policy,
				   const struct setting *setting)
{
	enum option_id id = option_id(setting->option);

	return &facts->paths[id].items[setting - policy->settings[id].items];
}

const struct host_path *facts_place(const struct facts *facts, const struct policy *policy,
				    const struct setting *setting)
{
	enum option_id id = option_id(setting->option);

	return facts->places[id].count
		       ? facts->places[id].items[setting - policy->settings[id].items]
		       : NULL;
}

const char *const cgroup_controllers[LIMIT_COUNT] = {
	[LIMIT_PIDS] = "pids", [LIMIT_MEMORY] = "memory", [LIMIT_CPU] = "cpu"};

const struct named_id *facts_name(const name_list *names, id_t id)
{
	LIST_EACH(name, *names)
		if (name->id == id)
			return name;
	return NULL;
}

const char *facts_nix_store(const struct facts *facts)
{
	LIST_EACH(entry, facts->system)
		if (text_equal(entry->inside, "/nix/store"))
			return entry->host.path;
	return NULL;
}
