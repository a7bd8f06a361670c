#include "run/events.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/json.h"
#include "base/text.h"
#include "policy/remedy.h"

enum {
	FORMAT_VERSION = 1,
	LONGEST_MESSAGE = 5000, /* Escaped, it still fits an outlet's packet. */
};

static struct queue early;

/* The caller may have made it non-blocking. */
static int write_line(const struct outlet *outlet, char tag, const char *line)
{
	while (*line) {
		ssize_t written = write(outlet->fd, line, strlen(line));

		if (written < 0 && errno != EAGAIN)
			return -1;
		if (written < 0)
			poll(&(struct pollfd){.fd = outlet->fd, .events = POLLOUT}, 1, -1);
		else
			line += written;
	}
	return 0;
}

int events_open(struct events *events, const struct policy *policy, struct error *err)
{
	const struct setting *setting = policy_get(policy, OPTION_STATUS_FD);
	int flags = setting ? fcntl((int)setting->number, F_GETFL) : O_WRONLY;

	*events = (struct events){.outlet = {.fd = -1, .write = write_line}};
	if (flags < 0 || (flags & O_ACCMODE) == O_RDONLY) {
		error_set(err, EBADF, "--status-fd %s: that descriptor is not open for writing",
			  setting->text);
		return error_remedy(err, "open it for fortify, as in %s>status.jsonl",
				    setting->text);
	}
	if (setting)
		events->outlet.fd = (int)setting->number;
	return 0;
}

bool events_take_messages(const struct policy *policy)
{
	struct events events;
	struct error ignored;

	return events_open(&events, policy, &ignored) == 0 && events.outlet.fd > STDERR_FILENO;
}

static void pass_early_lines_on(struct events *events)
{
	for (; events->outlet.fd >= 0 && early.first; queue_drop_first(&early))
		outlet_add(&events->outlet, 0, early.first->text);
}

void events_forget_early(void)
{
	queue_clear(&early);
}

void events_close(struct events *events)
{
	pass_early_lines_on(events);
	outlet_drain(&events->outlet, true);
}

static cJSON *begin(const char *name)
{
	cJSON *event = cJSON_CreateObject();

	json_add_text(event, "event", name);
	json_add_amount(event, "version", FORMAT_VERSION);
	return event;
}

static void emit(struct events *events, cJSON *event)
{
	AUTO_ARENA struct arena arena = {0};

	if (events && events->take)
		events->take(json_line(&arena, event));
	else if (events && events->outlet.fd >= 0 && events->has_begun)
		outlet_add(&events->outlet, 0, json_line(&arena, event));
	else if (!events || events->outlet.fd >= 0)
		queue_add(&early, 0, json_line(&arena, event));
	cJSON_Delete(event);
}

void events_started(struct events *events, const char *id, enum engine engine)
{
	cJSON *event = begin("started");

	json_add_text(event, "id", id);
	json_add_amount(event, "pid", getpid());
	json_add_text(event, "engine", engine == ENGINE_LANDLOCK ? "landlock" : "namespaces");

	events->has_begun = true;
	emit(events, event);
	pass_early_lines_on(events);
}

void events_message(struct events *events, enum run_voice voice, const char *text)
{
	static const char *const levels[] = {[RUN_DETAIL] = "detail",
					     [RUN_HINT] = "hint",
					     [RUN_ASKED] = "info",
					     [RUN_WARNING] = "warning"};
	AUTO_ARENA struct arena arena = {0};
	cJSON *event = begin("message");

	json_add_text(event, "level", levels[voice]);
	json_add_text(event, "text", arena_copy(&arena, text, strnlen(text, LONGEST_MESSAGE)));
	emit(events, event);
}

void events_denied(struct events *events, const struct refusal *refusal)
{
	AUTO_ARENA struct arena arena = {0};
	cJSON *event = begin("denied");

	json_add_text(event, "kind",
		      refusal->kind == REFUSAL_NOTICE
			      ? "notice"
			      : text_split(&arena, REFUSAL_KINDS, ",").items[refusal->kind]);
	json_add_text(event, "subject", refusal->subject);
	json_add_text(event, "rule", refusal->rule);
	json_add_text(event, "remedy", remedy_describe(&arena, &refusal->remedy));
	emit(events, event);
}

void events_asked(struct events *events, const char *subject, const char *rule, const char *command,
		  int64_t wait_ms)
{
	cJSON *event = begin("asked");

	json_add_text(event, "subject", subject);
	json_add_text(event, "allow_host", rule);
	json_add_text(event, "remedy", command);
	json_add_amount(event, "wait_ms", wait_ms);
	emit(events, event);
}

void events_answered(struct events *events, const char *subject, const char *answer)
{
	cJSON *event = begin("answered");

	json_add_text(event, "subject", subject);
	json_add_text(event, "answer", answer);
	emit(events, event);
}

void events_appeared(struct events *events, const char *path, const char *rule)
{
	cJSON *event = begin("appeared");

	json_add_text(event, "path", path);
	json_add_text(event, "rule", rule);
	emit(events, event);
}

void events_outside(struct events *events, const char *kind, const char *subject, const char *rule)
{
	cJSON *event = begin("outside");

	json_add_text(event, "kind", kind);
	json_add_text(event, "subject", subject);
	json_add_text(event, "rule", rule);
	emit(events, event);
}

static cJSON *add_exit(cJSON *event, const struct run_outcome *outcome)
{
	const int status = outcome->wait_status;

	json_add_amount(event, "code", WIFSIGNALED(status) ? -1 : WEXITSTATUS(status));
	json_add_amount(event, "signal", WIFSIGNALED(status) ? WTERMSIG(status) : -1);
	json_add_text(event, "reason", outcome_reason(outcome));
	json_add_amount(event, "wall_ms", outcome->wall_ms);
	json_add_amount(event, "cpu_ms", outcome->cpu_ms);
	json_add_amount(event, "peak_memory_bytes", outcome->peak_bytes);
	return event;
}

cJSON *events_describe_exit(const struct run_outcome *outcome)
{
	return add_exit(cJSON_CreateObject(), outcome);
}

void events_exited(struct events *events, const struct run_outcome *outcome)
{
	emit(events, add_exit(begin("exited"), outcome));
}

void events_failed(struct events *events, const struct error *failure, int status)
{
	cJSON *event = begin("failed");

	json_add_text(event, "kind", error_kind_name(failure));
	json_add_text(event, "error", failure->text);
	json_add_text(event, "remedy", failure->remedy);
	json_add_amount(event, "status", status);
	emit(events, event);
}
