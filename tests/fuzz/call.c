/* A call to the host. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/socket.h"
#include "base/text.h"
#include "fuzz/fuzz.h"
#include "proxy/outside/protocol.h"

static void send_call(const struct input *input, int judge)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC) < 0)
		abort();
	for (int i = 0; i < OUTSIDE_STREAM_COUNT; i++)
		message_send_fd(judge, OUTSIDE_STREAM, 0, ends[0]);
	close(ends[0]);
	close(ends[1]);
	message_give_fd(judge, OUTSIDE_CALL, 0, fd_from_bytes(input->bytes, input->size));
	shutdown(judge, SHUT_WR);
}

static void check_verdict(struct arena *arena, const struct message *verdict)
{
	size_t size = 0;
	const char *bytes = fd_read_all(arena, verdict->fd, OUTSIDE_LARGEST_CALL, &size);
	const text_list words = text_split_nuls(arena, bytes, size);

	if (verdict->type == OUTSIDE_OPEN) {
		if (strncasecmp(words.items[0], "https://a.test", strlen("https://a.test")) != 0 ||
		    strpbrk(words.items[0], " \t\r\n"))
			abort();
		return;
	}

	const char *directory = words.items[WORD_DIRECTORY];

	if (words.count <= WORD_ARGUMENTS || !text_equal(words.items[WORD_ARGUMENTS], "push") ||
	    (*directory && (!path_beneath(directory, "/work") || strstr(directory, "/../"))))
		abort();
}

void fuzz_call(const struct input *input)
{
	static const struct message_rule verdicts[] = {
		{.type = OUTSIDE_STREAM, .phases = PHASE_ONLY, .fd = FD_ALWAYS},
		{.type = OUTSIDE_RUN, .phases = PHASE_ONLY, .fd = FD_ALWAYS},
		{.type = OUTSIDE_OPEN, .phases = PHASE_ONLY, .fd = FD_ALWAYS},
		{0},
	};
	struct outside_command command = {
		.rule = {.program = "git",
			 .words = {.items = (const char *[]){"push"}, .count = 1}}};
	struct mount_op share = {
		.kind = MOUNT_BIND, .rank = RANK_ASKED, .target = "/work", .bind.source = "/work"};
	struct host_rule host = {0};
	const struct outside_rules rules = {
		.outside = &(struct outside_plan){.origin = "",
						  .commands = {.items = &command, .count = 1},
						  .hosts = {.items = &host, .count = 1}},
		.commands = &(command_rule_list){0},
		.mounts = &(mount_list){.items = &share, .count = 1}};
	AUTO_CLOSE int client = -1;
	AUTO_CLOSE int to_client = -1;
	AUTO_CLOSE int runner = -1;
	AUTO_CLOSE int to_runner = -1;
	struct error err;

	if (host_rule_parse("a.test", &host, &err) < 0 || socket_pair(&client, &to_client) < 0 ||
	    socket_pair(&runner, &to_runner) < 0)
		abort();
	send_call(input, client);
	outside_judge(&rules, to_client, to_runner, &err);
	fd_close(&to_runner);
	for (;;) {
		AUTO_MESSAGE struct message verdict;

		if (message_receive(runner, verdicts, PHASE_ONLY, &verdict, &err) < 0)
			return;
		if (verdict.type != OUTSIDE_STREAM)
			check_verdict(input->arena, &verdict);
	}
}
