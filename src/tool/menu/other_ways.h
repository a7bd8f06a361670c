/* How else an application is started, beside its command and its desktop entries. */
#pragma once

#include "plan/facts.h"

/*
 * The commands on PATH that lead to one of the PROGRAMS, which are real paths: links such as
 * soffice, and short scripts that pass their arguments on, such as lowriter. Sorted.
 */
text_list other_ways_commands(struct facts *facts, const text_list *programs);

#define SERVICE_GROUP "D-BUS Service"

struct bus_service {
	const char *file; /* Its name in dbus-1/services. */
	const char *name;
	text_list arguments;
};

typedef LIST(struct bus_service) bus_service_list;

/* The system's services that the session bus starts by running one of the PROGRAMS. */
bus_service_list other_ways_services(struct facts *facts, const text_list *programs);
