#include "feature/network/log.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/json.h"
#include "feature/network/network.h"
#include "run/report.h"
#include "run/usage.h"

enum {
	FORMAT_VERSION = 1,
	LARGEST_BACKLOG = 16 << 20,
};

static const char *const outcomes[] = {[OUTCOME_ALLOWED] = "allowed",
				       [OUTCOME_REFUSED] = "refused",
				       [OUTCOME_FAILED] = "failed",
				       [OUTCOME_CLOSED] = "closed"};

/* In one write, so that several sandboxes can share a file. */
static int write_line(const struct outlet *outlet, char tag, const char *line)
{
	return fd_write_all(outlet->fd, line, strlen(line));
}

/* A full disk may have cut an earlier run's last line. */
static int end_last_line(int file, off_t size)
{
	char last = '\n';

	if (size > 0 && pread(file, &last, 1, size - 1) < 0)
		return -1;
	return last == '\n' ? 0 : fd_write_all(file, "\n", 1);
}

int network_log_open(struct launch *launch, const struct plan *plan, struct error *err)
{
	struct network_log *log = network_log_to_fill(launch);
	const char *origin = relay_plan(plan)->log_origin;
	struct stat status;

	if (!relay_plan(plan)->log || log->is_open)
		return 0;

	AUTO_CLOSE int file =
		fd_create_exact(relay_plan(plan)->log, O_RDWR | O_APPEND | O_NONBLOCK, 0600);

	if (file < 0 || fstat(file, &status) < 0)
		return error_errno(err, "%s: cannot open that file", origin);
	if (!S_ISREG(status.st_mode) || status.st_nlink > 1) {
		error_set(err, EMLINK,
			  "%s: that file has a second name, by which it could be changed", origin);
		return error_remedy(err, "name a new file");
	}
	if (end_last_line(file, status.st_size) < 0)
		return error_errno(err, "%s: cannot write to that file", origin);
	*log = (struct network_log){.outlet = {.fd = fd_take(&file), .write = write_line},
				    .is_open = true};
	log->origin = arena_text(&log->arena, origin);
	log->sandbox = arena_text(&log->arena, plan->id);
	return 0;
}

static cJSON *begin(const struct network_log *log, const char *event)
{
	AUTO_ARENA struct arena arena = {0};
	cJSON *line = cJSON_CreateObject();
	char seconds[32] = "";
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	strftime(seconds, sizeof(seconds), "%FT%T", gmtime_r(&now.tv_sec, &(struct tm){0}));
	json_add_amount(line, "version", FORMAT_VERSION);
	json_add_text(line, "time",
		      arena_format(&arena, "%s.%03ldZ", seconds, now.tv_nsec / 1000000));
	json_add_text(line, "sandbox", log->sandbox);
	json_add_text(line, "event", event);
	return line;
}

static void own_up_to_losses(struct network_log *log)
{
	if (!log->lost)
		return;

	AUTO_ARENA struct arena arena = {0};
	AUTO_JSON cJSON *line = begin(log, "lost");

	json_add_amount(line, "lines", (int64_t)log->lost);
	outlet_add(&log->outlet, 0, json_line(&arena, line));
	log->lost = 0;
}

/* After a loss, half of the backlog must go first, so that one stall is one warning. */
static void add(struct launch *launch, const cJSON *line)
{
	struct network_log *log = network_log_to_fill(launch);
	AUTO_ARENA struct arena arena = {0};

	if (log->outlet.lines.size < (log->lost ? LARGEST_BACKLOG / 2 : LARGEST_BACKLOG)) {
		own_up_to_losses(log);
		outlet_add(&log->outlet, 0, json_line(&arena, line));
	} else if (log->lost++ == 0) {
		report_say(&launch->report, RUN_WARNING,
			   arena_format(&arena,
					"%s: its file system does not keep up, so lines are lost",
					log->origin));
	}
}

static void add_field(cJSON *line, const char *key, char *text, size_t size)
{
	text[size - 1] = '\0';
	json_add_text(line, key, *text ? text : NULL);
}

void network_log_record(struct launch *launch, const struct message *message)
{
	struct record record;

	memcpy(&record, message->data, sizeof(record));
	record.host[sizeof(record.host) - 1] = record.address[sizeof(record.address) - 1] = '\0';
	if (record.outcome == OUTCOME_ALLOWED && !record.is_inbound && record.port)
		usage_add_host(launch->report.request->usage,
			       *record.host ? record.host : record.address, record.port);
	if (!network_log(launch)->is_open || (size_t)record.outcome >= COUNT_OF(outcomes))
		return;

	AUTO_JSON cJSON *line =
		begin(network_log_to_fill(launch), !record.port	       ? "lookup"
						   : record.is_inbound ? "inbound"
								       : "connection");

	json_add_text(line, "outcome", outcomes[record.outcome]);
	add_field(line, "host", record.host, sizeof(record.host));
	if (record.port) {
		add_field(line, "address", record.address, sizeof(record.address));
		json_add_amount(line, "port", record.port);
		json_add_amount(line, "number", record.connection ? record.connection : -1);
	}
	add_field(line, "reason", record.reason, sizeof(record.reason));
	if (record.outcome == OUTCOME_CLOSED) {
		json_add_amount(line, "sent", record.sent);
		json_add_amount(line, "received", record.received);
	}
	add(launch, line);
}

void network_log_request(struct launch *launch, const struct logged_request *request)
{
	if (!network_log(launch)->is_open)
		return;

	AUTO_JSON cJSON *line = begin(network_log_to_fill(launch), "request");

	json_add_text(line, "outcome", outcomes[request->outcome]);
	json_add_text(line, "host", request->host);
	json_add_amount(line, "port", request->port);
	json_add_text(line, "method", request->method);
	json_add_text(line, "path", request->path);
	json_add_amount(line, "status", request->status);
	json_add_text(line, "reason", request->reason);
	add(launch, line);
}

static void close_log(struct launch *launch, bool is_hurried)
{
	struct network_log *log = network_log_to_fill(launch);
	AUTO_ARENA struct arena arena = {0};

	if (!log->is_open)
		return;
	own_up_to_losses(log);
	outlet_drain(&log->outlet, is_hurried);
	/* The file stays open until we exit, since closing it could stall. */
	if (log->outlet.error || log->outlet.is_broken)
		report_say(&launch->report, RUN_WARNING,
			   arena_format(&arena,
					"%s: cannot write to that file: %s; the rest is not logged",
					log->origin,
					strerror(log->outlet.error ? log->outlet.error : EIO)));
	arena_free(&log->arena);
	*log = (struct network_log){0};
}

void network_log_close(struct launch *launch)
{
	close_log(launch, launch->is_hurried);
}

static int miss_writer(void *launch, struct error *err)
{
	network_log_to_fill(launch)->outlet.is_broken = true;
	close_log(launch, true);
	return 0;
}

/* The writer hangs up when a write has failed. */
void network_log_watch(struct launch *launch, struct loop *loop)
{
	struct outlet *outlet = &network_log_to_fill(launch)->outlet;

	outlet_watch(outlet, loop);
	loop_watch(loop, outlet->writer && outlet->is_confined ? outlet->socket : -1, 0,
		   miss_writer, launch);
}
