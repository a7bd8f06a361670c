/*
 * Which of the application's bus names it gets. Whoever may own a name may also call its owner: a
 * second instance would hand its files to a first that runs outside, and a program that mentions
 * the name of another's service could start that.
 */
#include <string.h>

#include "base/text.h"
#include "feature/desktop/application/application.h"
#include "feature/desktop/bus/bus.h"
#include "feature/desktop/bus/send.h"

static bool matches(const char *pattern, const char *name)
{
	const size_t length = strlen(pattern) - strlen(".*");

	return strncmp(pattern, name, length) == 0 && (!name[length] || name[length] == '.');
}

bool bus_patterns_have(const text_list *patterns, const char *name)
{
	LIST_EACH(pattern, *patterns)
		if (matches(*pattern, name))
			return true;
	return false;
}

static void divide(struct facts *facts, const text_list *patterns, const text_list *others)
{
	struct bus_facts *bus = bus_facts_to_fill(facts);

	LIST_EACH(pattern, *patterns) {
		text_list *list = &bus->own_names;

		LIST_EACH(other, *others)
			if (matches(*pattern, *other))
				list = &bus->taken_names;
		LIST_ADD(&facts->arena, *list, *pattern);
	}
}

/* If the bus cannot be asked, it gets none. */
void probe_own_names(struct facts *facts)
{
	const struct application_facts *application = application_facts(facts);
	text_list others = {0};

	if (!dbus_ask_bus(&facts->arena, "ListNames", NULL, &others))
		return;
	divide(facts, &application->named, &others);
	if (application->found.count > 0 &&
	    dbus_ask_bus(&facts->arena, "ListActivatableNames", NULL, &others))
		divide(facts, &application->found, &others);
}
