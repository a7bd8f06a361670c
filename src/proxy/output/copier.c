#include "proxy/output/copier.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/message.h"
#include "helper/helper.h"

enum {
	COPIER_EXCEEDED = 1,
	COPIER_DONE,
};

static const struct message_rule messages_from_copier[] = {
	{.type = COPIER_EXCEEDED, .phases = PHASE_ONLY},
	{.type = COPIER_DONE, .phases = PHASE_ONLY},
	{0},
};

enum {
	LONGEST_READ = 1 << 16,
	/* splice() merges no pieces, and sixteen small ones would fill the caller's pipe. */
	SHORTEST_SPLICE = 1 << 15,
	PATIENCE_MS = 1000,
};

struct stream {
	int source; /* -1 once it has ended. */
	int target;
	bool is_pipe;
	size_t due; /* So many of the source's bytes are counted, and wait for the target. */
};

struct copying {
	struct output_budget *budget;
	struct stream streams[OUTPUT_COUNT];
	bool is_finishing;
};

/* Each side then sees the other's end, as it would without us. */
static void end_stream(struct stream *stream)
{
	fd_close(&stream->source);
	fd_close(&stream->target);
}

static size_t count_news(const struct stream *stream)
{
	int held = 0;

	ioctl(stream->source, FIONREAD, &held);
	return (size_t)held > stream->due ? (size_t)held - stream->due : 0;
}

/* Two pipes do not show which was written first. A flood should not crowd out a line. */
static void charge(struct copying *copying)
{
	const size_t news[] = {count_news(&copying->streams[0]), count_news(&copying->streams[1])};
	const size_t first = news[1] < news[0];

	copying->streams[first].due += output_budget_take(copying->budget, news[first]);
	copying->streams[!first].due += output_budget_take(copying->budget, news[!first]);
}

/* The caller may have made it non-blocking. */
static int write_whole(int target, const char *bytes, size_t size)
{
	for (size_t done = 0; done < size;) {
		const ssize_t written = write(target, bytes + done, size - done);

		if (written < 0 && errno != EAGAIN)
			return -1;
		if (written < 0)
			poll(&(struct pollfd){.fd = target, .events = POLLOUT}, 1, -1);
		else
			done += (size_t)written;
	}
	return 0;
}

/* No more than a target that has room takes without waiting, so that the other stream goes on. */
static int deliver(struct stream *stream)
{
	char bytes[LONGEST_READ];
	const size_t most = stream->is_pipe ? PIPE_BUF : sizeof(bytes);
	ssize_t size = stream->is_pipe && stream->due >= SHORTEST_SPLICE
			       ? splice(stream->source, NULL, stream->target, NULL, stream->due,
					SPLICE_F_NONBLOCK)
			       : 0;

	if (size <= 0) {
		size = read(stream->source, bytes, stream->due < most ? stream->due : most);
		if (size > 0 && write_whole(stream->target, bytes, (size_t)size) < 0)
			return -1;
	}
	/* The command can reopen its pipe, and take the bytes back. */
	stream->due = size > 0 ? stream->due - (size_t)size : 0;
	return 0;
}

/* So that the command does not hang in a write during its grace. */
static void drop_excess(struct stream *stream)
{
	char bytes[LONGEST_READ];

	if (read(stream->source, bytes, sizeof(bytes)) == 0)
		end_stream(stream);
}

static int attend(const struct copying *copying, struct stream *stream, short source, short target,
		  struct error *err)
{
	if (stream->due && target && deliver(stream) < 0) {
		if (errno != EPIPE && errno != ECONNRESET)
			return error_errno(err, "cannot write the command's output");
		stream->due = 0;
		target |= POLLHUP;
	}
	if (stream->due)
		return 0;
	if (copying->is_finishing || source == POLLHUP || target & (POLLERR | POLLHUP))
		end_stream(stream);
	else if (source && output_budget_is_exceeded(copying->budget))
		drop_excess(stream);
	return 0;
}

static int take_turn(struct copying *copying, int launcher, struct error *err)
{
	struct pollfd polled[2 * OUTPUT_COUNT + 1] = {
		{.fd = copying->is_finishing ? -1 : launcher, .events = POLLIN}};
	struct pollfd *sources = polled + 1;
	struct pollfd *targets = sources + OUTPUT_COUNT;

	for (size_t i = 0; i < OUTPUT_COUNT; i++) {
		const struct stream *stream = &copying->streams[i];

		sources[i] =
			(struct pollfd){.fd = stream->due ? -1 : stream->source, .events = POLLIN};
		targets[i] =
			(struct pollfd){.fd = stream->target, .events = stream->due ? POLLOUT : 0};
	}
	if (poll(polled, COUNT_OF(polled), -1) < 0)
		return error_errno(err, "cannot wait for the command's output");
	if (!copying->is_finishing)
		charge(copying);
	copying->is_finishing |= polled[0].revents != 0;
	for (size_t i = 0; i < OUTPUT_COUNT; i++)
		TRY(attend(copying, &copying->streams[i], sources[i].revents, targets[i].revents,
			   err));
	return 0;
}

static int copy(void *self, int launcher, struct error *err)
{
	struct copying *copying = self;
	bool has_told = false;

	while (copying->streams[0].source >= 0 || copying->streams[1].source >= 0) {
		TRY(take_turn(copying, launcher, err));
		if (!has_told && output_budget_is_exceeded(copying->budget))
			has_told = message_send(launcher, COPIER_EXCEEDED, 0) == 0;
	}
	message_send(launcher, COPIER_DONE, 0);
	return 0;
}

/* Outputs that are one file get one pipe, which keeps their order. */
static int open_streams(struct copier *copier, struct stream *streams, const int *targets)
{
	struct stat files[OUTPUT_COUNT] = {0};

	for (size_t i = 0; i < OUTPUT_COUNT; i++) {
		if (targets[i] < 0)
			continue;
		if (fstat(targets[i], &files[i]) < 0)
			return -1;
		if (i > 0 && copier->pipes[0] && files[i].st_dev == files[0].st_dev &&
		    files[i].st_ino == files[0].st_ino)
			return copier->pipes[i] = fcntl(copier->pipes[0], F_DUPFD_CLOEXEC, 0);
		streams[i].target = targets[i];
		streams[i].is_pipe = S_ISFIFO(files[i].st_mode);
		/* The command may have another UID. */
		if (fd_pipe(&streams[i].source, &copier->pipes[i]) < 0 ||
		    fcntl(streams[i].source, F_SETFL, O_NONBLOCK) < 0 ||
		    fchmod(copier->pipes[i], 0622) < 0)
			return -1;
	}
	return 0;
}

static int start_helper(struct copier *copier, const int *targets, struct error *err)
{
	struct copying copying = {
		.budget = copier->budget,
		.streams = {{.source = -1, .target = -1}, {.source = -1, .target = -1}}};
	struct stream *streams = copying.streams;

	if (open_streams(copier, streams, targets) < 0)
		copier->pid = error_errno(err, "cannot make a pipe");
	else
		copier->pid = helper_start(
			&(struct helper_job){.role = ROLE_COPIER,
					     .serve = copy,
					     .argument = &copying,
					     .kept = (int[]){streams[0].source, streams[0].target,
							     streams[1].source, streams[1].target},
					     .kept_count = 4},
			&copier->socket, err);
	fd_close(&streams[0].source);
	fd_close(&streams[1].source);
	return copier->pid < 0 ? -err->code : 0;
}

int copier_start(struct copier *copier, int64_t size, const int targets[OUTPUT_COUNT],
		 struct error *err)
{
	struct output_budget *budget = mmap(NULL, sizeof(*budget), PROT_READ | PROT_WRITE,
					    MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	if (budget == MAP_FAILED)
		return error_errno(err, "cannot make a counter");
	budget->left = size;
	copier->budget = budget;
	if (targets[0] >= 0 || targets[1] >= 0)
		TRY(start_helper(copier, targets, err));
	/* The command may take init over. */
	if (madvise(budget, sizeof(*budget), MADV_DONTFORK) < 0)
		return error_errno(err, "cannot keep the counter from the sandbox");
	return 0;
}

void copier_let_go(struct copier *copier)
{
	for (size_t i = 0; i < OUTPUT_COUNT; i++)
		fd_close_if_set(&copier->pipes[i]);
}

void copier_hear(struct copier *copier)
{
	struct message message;
	struct error failure;

	if (message_receive(copier->socket, messages_from_copier, PHASE_ONLY, &message, &failure) <
	    0) {
		if (failure.code == EPIPE)
			error_set(&failure, EPIPE, "the helper that copies the output has died");
		copier->failure = failure;
	}
	if (copier->failure.code || message.type == COPIER_DONE)
		fd_close_if_set(&copier->socket);
}

void copier_finish(const struct copier *copier)
{
	shutdown(copier->socket, SHUT_WR);
}

void copier_close(struct copier *copier)
{
	copier_let_go(copier);
	fd_close_if_set(&copier->socket);
	if (copier->pid > 0)
		process_kill(copier->pid, PATIENCE_MS);
	if (copier->budget)
		munmap(copier->budget, sizeof(*copier->budget));
	copier->pid = 0;
	copier->budget = NULL;
}
