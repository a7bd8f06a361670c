/* What other processes send, and what earlier ones have left. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/message.h"
#include "base/text.h"
#include "feature/commands/blame.h"
#include "feature/commands/commands.h"
#include "feature/commands/reports.h"
#include "feature/desktop/wayland/context.h"
#include "feature/desktop/wayland/wayland.h"
#include "fuzz/fuzz.h"
#include "ops/lease.h"
#include "probe/probe.h"
#include "proxy/guard/guard.h"
#include "run/report.h"

/* A socket on which INPUT waits, and then the end. */
static int receive_input(const struct input *input, int type, int *other_end)
{
	int ends[2];

	if (socketpair(AF_UNIX, type | SOCK_CLOEXEC, 0, ends) < 0 ||
	    send(ends[1], input->bytes, input->size, MSG_DONTWAIT) < 0 ||
	    shutdown(ends[1], SHUT_WR) < 0)
		abort();
	*other_end = ends[1];
	return ends[0];
}

void fuzz_wayland(const struct input *input)
{
	AUTO_CLOSE int compositor = -1;
	AUTO_CLOSE int connection = receive_input(input, SOCK_STREAM, &compositor);
	AUTO_CLOSE int lifeline = -1;
	struct wayland_facts facts = {.connection = connection};
	struct error err;

	if (probe_compositor(&facts, &err) < 0)
		return;

	AUTO_PLAN struct plan plan = {.id = "id"};

	*wayland_plan_to_fill(&plan) = (struct wayland_plan){
		.connection = connection, .manager = facts.security_manager, .application = "a.b"};
	wayland_serve(&plan, STDIN_FILENO, &lifeline, &err);
}

/* As what the guard says, and as a spec. */
void fuzz_message(const struct input *input)
{
	AUTO_CLOSE int guard = -1;
	AUTO_CLOSE int socket = receive_input(input, SOCK_SEQPACKET, &guard);
	AUTO_PLAN struct plan plan = {.monitored = ~0U};
	const struct run_request request = {.policy = &(struct policy){0}, .set_up_only = true};
	struct report report = {.request = &request, .events.outlet.fd = -1};
	const struct places places = places_around(input->arena, "/home/a", "/home/a/work");
	struct refusal refusal;
	struct message message;
	struct error err;

	if (message_receive(socket, messages_from_guard, PHASE_ONLY, &message, &err) == 0) {
		report_denial(&report, guard_plan(&plan), message.value);
		report_refusal(&report, refusal_from(&message));
		message.data[sizeof(message.data) - 1] = '\0';
		if (message.data[0] == '/')
			blame_path(&plan, &places, message.data, (enum path_intent)message.value,
				   &refusal);
	}
	forget_refusals(&report.seen);
	arena_free(&report.feed.arena);
	arena_free(&report.arena);
	codec_decode(input->arena, spec_code,
		     (struct bytes){.start = input->bytes, .size = input->size}, &(struct spec){0},
		     &err);
}

void fuzz_lease(const struct input *input)
{
	AUTO_STORE struct store store = {.directory = open("/var/tmp", O_RDONLY | O_CLOEXEC),
					 .list = memfd_create("locks", MFD_CLOEXEC)};
	AUTO_CLOSE int record = openat(store.directory, "lease-fuzzed",
				       O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);

	if (fd_write_all(record, input->bytes, input->size) < 0)
		abort();
	leases_sweep(&store);
}
