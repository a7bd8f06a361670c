/* What other processes send, and what earlier ones have left. */
#include <fcntl.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/message.h"
#include "base/text.h"
#include "fuzz/fuzz.h"
#include "ops/lease.h"
#include "ops/wayland.h"
#include "plan/codec.h"
#include "run/report.h"
#include "version.h"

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

	if (wayland_survey(input->arena, &facts, &err) == 0)
		wayland_serve(&(struct plan){.id = "id",
					     .application = "a.b",
					     .wayland = {connection, facts.security_manager}},
			      STDIN_FILENO, &lifeline, &err);
}

static void listen_to(const void *listener, enum run_voice voice, const char *text)
{
	text_printable((struct arena *)listener, text);
}

/* Also as what follows the version in a shim's plan. */
void fuzz_message(const struct input *input)
{
	AUTO_CLOSE int init = -1;
	AUTO_CLOSE int socket = receive_input(input, SOCK_SEQPACKET, &init);
	AUTO_PLAN struct plan plan = {0};
	const struct run_request request = {.listener = input->arena, .notify = listen_to};
	struct report report = {&request, {-1}};
	const size_t version_size = sizeof(size_t) + strlen(FORTIFY_VERSION);
	size_t size = 0;
	const char *empty = codec_encode(input->arena, &plan, &size);
	char *encoded = arena_alloc(input->arena, version_size + input->size);
	struct message message;
	struct error err;

	plan.monitored = ~0U;
	if (message_receive(socket, &message, &err) == 0)
		report_message(&report, &plan, &message);
	tdestroy(report.seen.sent, free);
	memcpy(mempcpy(encoded, empty, version_size), input->bytes, input->size);
	codec_decode(encoded, version_size + input->size, &plan, &err);
}

void fuzz_lease(const struct input *input)
{
	AUTO_CLOSE int store = open("/var/tmp", O_RDONLY | O_CLOEXEC);
	AUTO_CLOSE int record =
		openat(store, "lease-fuzzed", O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);

	if (fd_write_all(record, input->bytes, input->size) < 0)
		abort();
	leases_sweep(store);
}
