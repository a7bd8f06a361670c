#include "base/message.h"

#include <criterion/criterion.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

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

	cr_assert_eq(message_send_fd(ends[0], MESSAGE_READY, 0, ends[0]), 0);
	cr_assert_eq(message_expect(ends[1], MESSAGE_READY, &fd, &err), 0);
	cr_expect_eq(fcntl(fd, F_GETFD), FD_CLOEXEC);
}

Test(message, end_of_file_and_nonsense_are_never_success)
{
	struct message message;
	struct error err;

	cr_assert_eq(write(ends[0], "nonsense!", 9), 9);
	cr_assert_eq(message_send(ends[0], MESSAGE_EXITED, 0), 0);
	close(ends[0]);
	cr_expect_eq(message_receive(ends[1], &message, &err), -EPROTO);
	cr_expect_eq(message_expect(ends[1], MESSAGE_STARTED, NULL, &err), -EPROTO);
	cr_expect_eq(message_receive(ends[1], &message, &err), -EPIPE);
}

Test(message, a_forged_failure_is_still_a_failure_with_ended_texts)
{
	struct message message;
	struct error err;

	memset(&err, 0xff, sizeof(err));
	cr_assert_eq(message_send_failure(ends[0], &err), 0);
	cr_expect_eq(message_receive(ends[1], &message, &err), -EPROTO);
	cr_expect_eq(strlen(err.text), sizeof(err.text) - 1);
}
