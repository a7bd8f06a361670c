/* Runs inside, with the command's rights, and stands in for the program that runs outside. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/signals.h"
#include "base/socket.h"
#include "base/status.h"
#include "proxy/outside/streams.h"

static const struct message_rule messages_to_client[] = {
	{.type = OUTSIDE_INSIDE, .phases = PHASE_ASKING},
	{.type = OUTSIDE_BEGUN, .phases = PHASE_ASKING},
	{.type = OUTSIDE_ENDED, .phases = PHASE_ASKING | PHASE_ANSWERED},
	{0},
};

static bool is_same_file(const char *left, const char *right)
{
	struct stat first;
	struct stat second;

	return stat(left, &first) == 0 && stat(right, &second) == 0 &&
	       first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

/* Goes on with the search of PATH that has led here. WORDS start with the program's name. */
static int run_inside(struct arena *arena, const char *const *words, struct error *err)
{
	const char *own = path_join(arena, OUTSIDE_PROGRAMS, words[0]);
	char *search = arena_text(arena, getenv("PATH") ? getenv("PATH") : "/usr/bin:/bin");
	int code = ENOENT;

	for (const char *directory; (directory = strsep(&search, ":"));) {
		const char *path = path_join(arena, *directory ? directory : ".", words[0]);

		if (is_same_file(path, own))
			continue;
		execvp(path, (char *const *)words);
		code = errno == ENOENT || errno == ENOTDIR ? code : errno;
	}
	error_set(err, code,
		  "cannot run %s inside: %s; no --run-outside rule matches these arguments",
		  words[0], strerror(code));
	return error_classify(err, ERROR_EXEC);
}

static void pass_signal(int signals, int socket)
{
	struct signalfd_siginfo heard = {0};
	const int number = read(signals, &heard, sizeof(heard)) > 0 ? (int)heard.ssi_signo : 0;
	struct sigaction action;

	if (!outside_passes_signal(number) || sigaction(number, NULL, &action) < 0 ||
	    action.sa_handler == SIG_IGN)
		return;
	message_send(socket, OUTSIDE_SIGNAL, number);
	if (number != SIGTSTP)
		return;
	/* In an orphaned process group this does not stop, and so no SIGCONT would come. */
	signals_suffer(SIGTSTP);
	message_send(socket, OUTSIDE_SIGNAL, SIGCONT);
}

static int hear(int socket, unsigned int phase, struct message *message, struct error *err)
{
	if (message_receive(socket, messages_to_client, phase, message, err) == -EPIPE)
		return error_set(err, EPIPE, "the process that runs it outside has died");
	return message->type ? 0 : -err->code;
}

static int follow(int socket, struct streams *streams, struct message *end, struct error *err)
{
	signals_block_all();

	AUTO_CLOSE int signals = signals_open();
	struct pollfd polled[2 + OUTSIDE_STREAM_COUNT] = {{.fd = socket, .events = POLLIN},
							  {.fd = signals, .events = POLLIN}};

	while (!polled[0].revents) {
		streams_watch(streams, polled + 2);
		if (signals < 0 || TEMP_FAILURE_RETRY(poll(polled, COUNT_OF(polled), -1)) < 0)
			return error_errno(err, "cannot wait for the program outside");
		if (polled[1].revents)
			pass_signal(signals, socket);
		streams_copy(streams, polled + 2);
	}
	streams_finish(streams);
	if (streams->output_error && streams->output_error != EPIPE)
		return error_set(err, streams->output_error, "cannot write its output: %s",
				 strerror(streams->output_error));
	return hear(socket, PHASE_ANSWERED, end, err);
}

static int end_as(int wait_status)
{
	if (WIFSIGNALED(wait_status)) {
		prctl(PR_SET_DUMPABLE, 0);
		signal(WTERMSIG(wait_status), SIG_DFL);
		signals_suffer(WTERMSIG(wait_status));
	}
	return status_of_wait(wait_status);
}

int outside_call(const char *name, char *const *arguments, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	char directory[PATH_MAX];
	text_list words = {0};
	struct streams streams;
	struct message answer;

	LIST_ADD(&arena, words, getcwd(directory, sizeof(directory)) ? directory : "");
	LIST_ADD(&arena, words, name);
	for (; *arguments; arguments++)
		LIST_ADD(&arena, words, *arguments);
	TRY(fd_fill_standard(O_CLOEXEC, err));

	AUTO_CLOSE int socket = socket_connect(OUTSIDE_SOCKET, SOCK_SEQPACKET);

	if (socket < 0 || streams_open(&streams, socket) < 0 ||
	    message_give_fd(socket, OUTSIDE_CALL, 0, fd_from_words(&words)) < 0)
		return error_errno(err, "%s: cannot reach fortify outside", name);
	if (hear(socket, PHASE_ASKING, &answer, err) < 0 ||
	    (answer.type == OUTSIDE_BEGUN && follow(socket, &streams, &answer, err) < 0))
		return error_context(err, name);
	return answer.type == OUTSIDE_INSIDE ? run_inside(&arena, words.items + WORD_PROGRAM, err)
					     : end_as(answer.value);
}
