/* --print: the caller's CUPS server, and their choice of a printer. */
#include <errno.h>
#include <string.h>

#include "base/text.h"
#include "feature/desktop/desktop.h"
#include "feature/list.h"
#include "probe/resolve.h"

#define SOCKET_INSIDE "/run/cups/cups.sock"

enum {
	LARGEST_FILE = 1 << 20
};

struct print_facts {
	struct host_path socket;
	const char *remote_server; /* Set instead, for one that needs a network. */
	struct host_path options_file;
	const char *options; /* What that holds, or NULL. */
};

DECLARE_PART(facts, print_facts);

/* The last ServerName in a client.conf, or NULL. */
static const char *configured_server(struct facts *facts, const char *path)
{
	const struct host_path file = resolve_typed(facts, path);
	const char *text = resolve_read(&facts->arena, &file, LARGEST_FILE, NULL);
	const text_list lines =
		text_split(&facts->arena, text ? text_after_mark(text) : NULL, "\r\n");
	const char *server = NULL;

	LIST_EACH(line, lines) {
		text_list words =
			text_split(&facts->arena,
				   arena_copy(&facts->arena, *line, strcspn(*line, "#")), " \t");

		if (words.count >= 2 && strcasecmp(words.items[0], "ServerName") == 0)
			server = words.items[1];
	}
	return server;
}

/* It finds the server as libcups would. */
static int probe(const struct policy *policy, struct facts *facts, struct error *err)
{
	struct print_facts *print = print_facts_to_fill(facts);
	const char *server = facts_nonempty_variable(facts, "CUPS_SERVER");

	if (!server)
		server = configured_server(facts, "~/.cups/client.conf");
	if (!server)
		server = configured_server(facts, "/etc/cups/client.conf");
	if (server && server[0] != '/')
		print->remote_server = server;
	else
		print->socket = probe_socket(facts, server ? server : "/run/cups/cups.sock");
	print->options_file = resolve_typed(facts, "~/.cups/lpoptions");
	print->options = resolve_read(&facts->arena, &print->options_file, LARGEST_FILE, NULL);
	return 0;
}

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

static int plan_print(struct planner *planner, const char *origin)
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

static int plan_service(struct planner *planner)
{
	return desktop_add_service(planner, OPTION_PRINT, plan_print);
}

const struct feature print_feature = {
	.options = FEATURE_OPTIONS(OPTION_PRINT),
	.probe = probe,
	.plan[PLAN_SERVICES] = plan_service,
};
