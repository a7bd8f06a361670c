#include "base/message.h"

#include <criterion/criterion.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
	FIRST = 1,
	SECOND,
	EARLY = 1 << 0,
	LATE = 1 << 1,
};

static const struct message_rule rules[] = {
	{.type = FIRST, .phases = EARLY}, {.type = SECOND, .phases = LATE, .fd = FD_ALWAYS}, {0}};
static int ends[2];

static void connect_ends(void)
{
	cr_assert_eq(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends), 0);
}

TestSuite(message, .init = connect_ends);

Test(message, a_descriptor_arrives_close_on_exec)
{
	struct error err;
	int fd = -1;

	cr_assert_eq(message_send_fd(ends[0], FIRST, 0, ends[0]), 0);
	cr_assert_eq(message_expect(ends[1], FIRST, &fd, &err), 0);
	cr_expect_eq(fcntl(fd, F_GETFD), FD_CLOEXEC);
}

Test(message, end_of_file_and_nonsense_are_never_success)
{
	struct message message;
	struct error err;

	cr_assert_eq(write(ends[0], "nonsense!", 9), 9);
	cr_assert_eq(message_send(ends[0], FIRST, 0), 0);
	close(ends[0]);
	cr_expect_eq(message_receive(ends[1], rules, EARLY, &message, &err), -EPROTO);
	cr_expect_eq(message_expect(ends[1], SECOND, NULL, &err), -EPROTO);
	cr_expect_eq(message_receive(ends[1], rules, EARLY, &message, &err), -EPIPE);
}

Test(message, a_forged_failure_is_still_a_failure_with_ended_texts)
{
	struct message message;
	struct error err;

	memset(&err, 0xff, sizeof(err));
	cr_assert_eq(message_send_failure(ends[0], &err), 0);
	cr_expect_eq(message_receive(ends[1], rules, EARLY, &message, &err), -EPROTO);
	cr_expect_eq(strlen(err.text), sizeof(err.text) - 1);
}

static int pass(int type, int fd, unsigned int phase)
{
	AUTO_MESSAGE struct message message;
	struct error err;

	cr_assert_eq(message_send_fd(ends[0], type, 0, fd), 0);
	return message_receive(ends[1], rules, phase, &message, &err);
}

Test(message, only_what_the_table_allows_in_a_phase_arrives)
{
	cr_expect_eq(pass(FIRST, -1, EARLY), 0);
	cr_expect_eq(pass(FIRST, -1, LATE), -EPROTO);
	cr_expect_eq(pass(FIRST, ends[0], EARLY), -EPROTO);
	cr_expect_eq(pass(SECOND, ends[0], LATE), 0);
	cr_expect_eq(pass(SECOND, -1, LATE), -EPROTO);
	cr_expect_eq(pass(SECOND + 1, -1, EARLY | LATE), -EPROTO);
}
