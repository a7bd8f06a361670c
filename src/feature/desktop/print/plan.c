/* --print. */
#include <errno.h>

#include "feature/desktop/print/print.h"

#define SOCKET_INSIDE "/run/cups/cups.sock"

/* Which printer is the caller's default, and with which paper. */
static void pass_preferences(struct planner *planner, const char *origin)
{
	static const char *const variables[] = {"LPDEST", "PRINTER"};
	const struct facts *facts = planner->facts;
	const char *home = path_clean(planner->arena, facts->caller.home);

	for (size_t i = 0; i < COUNT_OF(variables); i++)
		planner_pass_variable(planner, variables[i], origin);
	if (!print_facts(facts)->options)
		return;
	planner_rely_on(planner, &print_facts(facts)->options_file, origin);
	planner_file(planner, path_join(planner->arena, home, ".cups/lpoptions"),
		     print_facts(facts)->options, origin);
}

int plan_print(struct planner *planner, const char *origin)
{
	const struct print_facts *print = print_facts(planner->facts);
	const char *server = print->remote_server;

	if (!server) {
		TRY(planner_need_server(planner, &print->socket, origin,
					"start CUPS, or set CUPS_SERVER to its socket"));
		server = SOCKET_INSIDE;
		planner_share_socket(planner, &print->socket, server, origin);
	} else if (!planner->plan->spec.host_network) {
		error_set(planner->err, ENETUNREACH,
			  "%s: the server %s is reached over a network, and the sandbox has none",
			  origin, server);
		error_remedy(planner->err, "add --net, or set CUPS_SERVER to a local socket");
		return error_classify(planner->err, ERROR_ABSENT);
	}
	planner_variable(planner, "CUPS_SERVER", server, origin);
	pass_preferences(planner, origin);
	return 0;
}
