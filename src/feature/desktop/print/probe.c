/* Finds the print server as libcups would. */
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "base/fd.h"
#include "base/text.h"
#include "feature/desktop/print/print.h"
#include "probe/resolve.h"

enum {
	LARGEST_FILE = 1 << 20
};

static const char *read_text(struct facts *facts, const struct host_path *file)
{
	AUTO_CLOSE int fd =
		S_ISREG(file->mode) ? fd_open_exact(file->path, O_RDONLY | O_NONBLOCK) : -1;

	return fd < 0 ? NULL : fd_read_all(&facts->arena, fd, LARGEST_FILE, NULL);
}

/* The last ServerName in a client.conf, or NULL. */
static const char *configured_server(struct facts *facts, const char *path)
{
	const struct host_path file = resolve_typed(facts, path);
	const char *text = read_text(facts, &file);
	const char *server = NULL;

	if (!text)
		return NULL;

	const char *after_mark = text_after(text, "\xef\xbb\xbf");
	text_list lines = text_split(&facts->arena, after_mark ? after_mark : text, "\r\n");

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
	print->options = read_text(facts, &print->options_file);
}
