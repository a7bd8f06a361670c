/* Forks to ask name servers, so that it never reads what they say while it can open files. */
#include "proxy/network/resolver.h"

#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/message.h"
#include "base/socket.h"

static const struct message_rule name_rule[] = {{.type = RESOLVER_NAME, .phases = PHASE_ONLY}, {0}};

/* Returns true in the child. */
static bool fork_worker(int relay)
{
	const pid_t parent = getpid();

	if (fork() != 0)
		return false;
	if (prctl(PR_SET_PDEATHSIG, SIGKILL) < 0 || getppid() != parent)
		_exit(0);
	close(relay);
	return true;
}

/* Whatever fails here, the relay finds the pipe closed. */
static void ask_servers(int relay, const char *name, int pipe)
{
	AUTO_CLOSE int v4_end = -1;
	AUTO_CLOSE int v6_end = -1;

	if (socket_pair(&v4_end, &v6_end) < 0)
		return;
	if (fork_worker(relay)) {
		close(v6_end);

		const struct resolution found = search_servers(name, v4_end);

		_exit(write(pipe, &found, sizeof(found)) < 0);
	}
	if (fork_worker(relay)) {
		close(v4_end);
		close(pipe);
		search_serve_ipv6(v6_end);
		_exit(0);
	}
}

int resolver_serve(void *unused, int relay, struct error *err)
{
	/* The kernel then reaps the workers. */
	signal(SIGCHLD, SIG_IGN);
	for (;;) {
		AUTO_CLOSE int pipe = -1;
		struct message name;

		TRY(message_receive(relay, name_rule, PHASE_ONLY, &name, err));
		TRY(message_expect(relay, RESOLVER_PIPE, &pipe, err));
		name.data[HOST_LONGEST_NAME] = '\0';

		const struct resolution listed = search_hosts(name.data);

		if (listed.count > 0)
			fd_write_all(pipe, &listed, sizeof(listed));
		else
			ask_servers(relay, name.data, pipe);
	}
}
