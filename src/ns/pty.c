/* The private terminal. It is opened in the sandbox's own devpts, so that it has a name there. */
#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "ns/state.h"

/* The launcher sets the modes and the size, and then says whether the keyboard is ours. */
static int hand_master_out(struct init *init, int master, struct error *err)
{
	struct message answer;

	if (message_send_fd(init->socket, INIT_TERMINAL, 0, master) < 0)
		return error_errno(err, "cannot hand the terminal to the launcher");
	TRY(message_receive(init->socket, messages_to_init, PHASE_TERMINAL, &answer, err));

	init->foreground = answer.type == INIT_FOREGROUND;
	return 0;
}

int init_open_terminal(struct init *init, struct error *err)
{
	const int flags = O_RDWR | O_NOCTTY | O_CLOEXEC;
	const int unlocked = 0;
	AUTO_CLOSE int master = open("/dev/ptmx", flags | O_NONBLOCK);
	AUTO_CLOSE int slave = -1;

	if (master < 0 || ioctl(master, TIOCSPTLCK, &unlocked) < 0 ||
	    (slave = ioctl(master, TIOCGPTPEER, flags)) < 0) {
		error_errno(err, "cannot open a private terminal at /dev/ptmx");
		return error_remedy(err,
				    "share /dev with --device if at all, not with --ro or --rw");
	}
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (init->flags & (1U << fd) && dup2(slave, fd) < 0)
			return error_errno(err, "cannot put the private terminal in place");
	if (!init->spec->command.new_session) {
		if (ioctl(slave, TIOCSCTTY, 0) < 0)
			return error_errno(err, "cannot take control of the private terminal");
		init->terminal = fd_take(&slave);
	}
	return hand_master_out(init, master, err);
}
