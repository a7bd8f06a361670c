/*
 * Which of the application's bus names it gets. Whoever may own a name may also call its owner: a
 * second instance would hand its files to a first that runs outside, and a call to the name of
 * a service would start that outside.
 */
#include <string.h>

#include "base/text.h"
#include "feature/desktop/application/application.h"
#include "feature/desktop/bus/bus.h"
#include "feature/desktop/bus/send.h"
#include "probe/wrappers.h"

static bool matches(const char *pattern, const char *name)
{
	const char *wildcard = strstr(pattern, ".*");

	if (!wildcard)
		return text_equal(pattern, name);

	const size_t length = (size_t)(wildcard - pattern);

	return strncmp(pattern, name, length) == 0 && (!name[length] || name[length] == '.');
}

bool bus_patterns_have(const text_list *patterns, const char *name)
{
	LIST_EACH(pattern, *patterns)
		if (matches(*pattern, name))
			return true;
	return false;
}

static bool matches_any(const char *pattern, const text_list *names)
{
	LIST_EACH(name, *names)
		if (matches(pattern, *name))
			return true;
	return false;
}

/* Returns whether it has got it. */
static bool claim(struct facts *facts, const char *pattern, const text_list *others)
{
	struct bus_facts *bus = bus_facts_to_fill(facts);
	text_list *list = &bus->own_names;

	if (matches_any(pattern, others))
		list = &bus->taken_names;
	LIST_ADD(&facts->arena, *list, pattern);
	return list == &bus->own_names;
}

/* Whether the launcher of one of this sandbox's profiles stands in for the service NAME. */
static bool starts_inside(const struct policy *policy, struct facts *facts, const char *name)
{
	struct arena *arena = &facts->arena;
	const char *text = wrapper_read_marked(
		arena,
		probe_data_path(facts, arena_format(arena, "dbus-1/services/%s.service", name))
			.path);

	LIST_EACH(profile, policy->profile_names)
		if (text && strstr(text, arena_format(arena, ", profile %s, ", *profile)))
			return true;
	return false;
}

/* If the bus cannot be asked, it gets none. */
void probe_own_names(const struct policy *policy, struct facts *facts)
{
	const struct application_facts *application = application_facts(facts);
	struct arena *arena = &facts->arena;
	text_list others = {0};
	text_list services = {0};

	if (!dbus_ask_bus(arena, "ListNames", NULL, &others) ||
	    !dbus_ask_bus(arena, "ListActivatableNames", NULL, &services))
		return;
	LIST_EACH(service, services)
		if (!bus_patterns_have(&application->named, *service) ||
		    !starts_inside(policy, facts, *service))
			LIST_ADD(arena, others, *service);
	/* Another program may have only a name beneath it, as org.gnome.Evince.Daemon is. */
	LIST_EACH(pattern, application->named)
		if (!claim(facts, *pattern, &others))
			claim(facts, arena_copy(arena, *pattern, strlen(*pattern) - strlen(".*")),
			      &others);
	LIST_EACH(pattern, application->found)
		claim(facts, *pattern, &others);
}
