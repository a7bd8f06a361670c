#include "run/output_log.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fd.h"
#include "helper/helper.h"
#include "store/registry_files.h"

enum {
	PATIENCE_MS = 1000,
	LONGEST_READ = 1 << 16,
};

int output_log_open(struct output_log *log, struct error *err)
{
	log->reading = log->writing = log->logger = -1;
	/* The command may have another UID. */
	if (fd_pipe(&log->reading, &log->writing) < 0 ||
	    fcntl(log->reading, F_SETFL, O_NONBLOCK) < 0 || fchmod(log->writing, 0622) < 0)
		return error_errno(err, "--detach: cannot make a pipe");
	/* The launcher must not hold a part open, since it would stay on the disk when dropped. */
	dup3(log->writing, log->entry->log, O_CLOEXEC);
	return 0;
}

static int open_newest_part(const struct entry *entry)
{
	return openat(entry->directory, registry_file_name(entry->id, ".log").text,
		      O_WRONLY | O_APPEND | O_NOFOLLOW | O_CLOEXEC);
}

/* What does not fit on the disk is dropped. */
static int copy(void *self, int launcher, struct error *err)
{
	struct output_log *log = self;
	struct entry *entry = log->entry;
	struct pollfd polled[] = {{.fd = launcher, .events = POLLIN},
				  {.fd = log->reading, .events = POLLIN}};
	char bytes[LONGEST_READ];

	entry->log = open_newest_part(entry);
	while (poll(polled, COUNT_OF(polled), -1) > 0 && !polled[0].revents) {
		const ssize_t size = read(log->reading, bytes, sizeof(bytes));
		const off_t end = lseek(entry->log, 0, SEEK_END);

		if (size > 0 &&
		    ((end >= 0 && end + size <= log->size / 2) || entry_begin_log_part(entry) == 0))
			fd_write_all(entry->log, bytes, (size_t)size);
	}
	return 0;
}

static int start_logger(void *self, struct error *err)
{
	struct output_log *log = self;
	const struct helper_job job = {.role = ROLE_LOGGER,
				       .serve = copy,
				       .argument = log,
				       .kept = (int[]){log->reading, log->entry->directory},
				       .kept_count = 2,
				       .group = log->helpers};

	log->retry_at =
		helper_start(&job, &log->logger, err) < 0 ? clock_milliseconds() + PATIENCE_MS : 0;
	return 0;
}

static int miss_logger(void *self, struct error *err)
{
	struct output_log *log = self;

	fd_close(&log->logger);
	log->retry_at = clock_milliseconds() + PATIENCE_MS;
	return 0;
}

void output_log_watch(struct output_log *log, struct loop *loop)
{
	if (!log->entry)
		return;
	if (log->logger >= 0)
		loop_watch(loop, log->logger, POLLIN, miss_logger, log);
	else if (log->retry_at)
		loop_at(loop, log->retry_at, start_logger, log);
	else
		loop_watch(loop, log->reading, POLLIN, start_logger, log);
}

static bool await_logger(struct output_log *log, int patience_ms)
{
	if (log->logger >= 0 && poll(&(struct pollfd){.fd = log->logger}, 1, patience_ms) > 0)
		fd_close(&log->logger);
	return log->logger < 0;
}

void output_log_stop(struct output_log *log, struct report *report)
{
	if (!log->entry)
		return;
	report_drain(report, true);
	shutdown(log->logger, SHUT_WR);
	await_logger(log, PATIENCE_MS);
	fd_replace(&log->writing, open_newest_part(log->entry));
	dup2(log->writing, STDERR_FILENO);
}

void output_log_close(struct output_log *log, bool has_started, bool is_hurried)
{
	if (!log->entry)
		return;
	if (has_started && await_logger(log, is_hurried ? 0 : -1))
		fd_copy(log->reading, log->writing);
	fd_close(&log->logger);
	fd_close(&log->reading);
	fd_close(&log->writing);
}
