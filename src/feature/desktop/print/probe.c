/* Finds the print server as libcups would. */
#include <string.h>

#include "base/text.h"
#include "feature/desktop/print/print.h"
#include "probe/resolve.h"

enum {
	LARGEST_FILE = 1 << 20
};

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

void probe_print(struct facts *facts)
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
}
