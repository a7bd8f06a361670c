#include "run/control.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>

#include "base/clock.h"
#include "base/fd.h"
#include "base/json.h"
#include "base/text.h"
#include "ops/lease_record.h"
#include "plan/join_terms.h"
#include "policy/profile.h"
#include "probe/processes.h"
#include "run/control_protocol.h"

enum {
	REQUEST_PATIENCE_MS = 1000,
	LONGEST_VALUE = 1 << 20,
	LONGEST_TERMS = 1 << 28,
};

static int show(const struct grants *grants, int connection, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	AUTO_JSON cJSON *object = cJSON_CreateObject();
	cJSON *leases = cJSON_AddArrayToObject(object, "leases");

	cJSON_AddItemToObject(object, "policy", profile_export(&grants->policy));
	LIST_EACH(held, grants->host->leases.held) {
		cJSON *lease = json_append_object(leases);

		json_add_text(lease, "kind", lease_kind_name(held->kind));
		json_add_text(lease, "path", held->path);
	}

	const char *text = json_line(&arena, object);

	if (message_give_fd(connection, CONTROL_ANSWER, grants->sandbox->init,
			    fd_from_bytes(text, strlen(text))) < 0)
		return error_errno(err, "cannot describe the sandbox");
	return 0;
}

static int list_own_variables(const struct plan *plan)
{
	AUTO_ARENA struct arena arena = {0};
	text_list names = {0};

	LIST_EACH(variable, plan->variables)
		if (!variable->is_asked)
			LIST_ADD(&arena, names, variable->name);
	return fd_from_words(&names);
}

static int admit(const struct control *control, int connection, const struct message *request,
		 struct error *err)
{
	const struct plan *plan = control->grants->plan;
	const bool joins = request->type == CONTROL_JOIN;
	AUTO_CLOSE int names = joins ? -1 : list_own_variables(plan);

	message_send_fd(connection, CONTROL_ANSWER,
			(plan->spec.command.new_session ? ENTER_NEW_SESSION : 0) |
				(plan->ids.method != IDS_CALLER ? ENTER_OTHER_UID : 0) |
				(plan->engine == ENGINE_LANDLOCK ? ENTER_LANDLOCK : 0),
			names);
	if (message_send_fd(control->job->socket, INIT_ENTER, joins, connection) == 0)
		return 0;
	return error_set(err, errno == EAGAIN ? EAGAIN : ESRCH,
			 errno == EAGAIN ? "too many commands are waiting to enter the sandbox"
					 : "the sandbox is ending");
}

static int refuse_request(struct error *err)
{
	return error_set(err, EPROTO, "the sandbox's fortify does not understand that request");
}

/* Only a file in memory has seals, and only such a one is sure to be read at once. */
static bool is_in_memory(int file)
{
	return fcntl(file, F_GET_SEALS) >= 0;
}

static int check_terms(const struct control *control, int file, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	size_t size = 0;
	const char *text =
		is_in_memory(file) ? fd_read_all(&arena, file, LONGEST_TERMS, &size) : NULL;

	if (!text)
		return refuse_request(err);

	const text_list asked = text_split_nuls(&arena, text, size);
	const text_list own = terms_of(&arena, control->policy, control->grants->facts);

	return terms_compare(&own, &asked, control->grants->plan->name, err);
}

static int queue_grant(struct control_client *client, struct message *request, struct error *err)
{
	const bool revokes = request->type == CONTROL_REVOKE;
	const enum option_id id = (enum option_id)request->value;

	if (!(revokes ? control_can_revoke(id) : control_can_grant(id)) ||
	    !is_in_memory(request->fd))
		return refuse_request(err);
	*client = (struct control_client){.socket = client->socket,
					  .option = id,
					  .value = fd_take(&request->fd),
					  .revokes = revokes};
	return 0;
}

static int add_watcher(const struct control *control, struct control_client *client,
		       struct error *err)
{
	size_t count = 0;

	for (size_t i = 0; i < control->client_count; i++)
		count += control->clients[i].watches;
	if (count == CONTROL_MOST_WATCHERS)
		return error_set(err, EUSERS, "%d others watch it already", CONTROL_MOST_WATCHERS);
	if (fcntl(client->socket, F_SETFL, O_NONBLOCK) < 0)
		return error_errno(err, "cannot be watched");
	*client = (struct control_client){.socket = client->socket, .value = -1, .watches = true};
	return 0;
}

static int decline(const struct control *control, int question, struct error *err)
{
	for (const struct feature *const *feature = all_features; *feature; feature++)
		if ((*feature)->decline)
			TRY((*feature)->decline(control->grants->launcher, question, err));
	return 0;
}

static int serve(struct control *control, struct control_client *client, struct error *err)
{
	AUTO_MESSAGE struct message request;

	if (message_receive(client->socket, messages_of_control, PHASE_REQUEST, &request, err) < 0)
		return refuse_request(err);
	switch (request.type) {
	case CONTROL_SHOW:
		return show(control->grants, client->socket, err);
	case CONTROL_ENTER:
		return admit(control, client->socket, &request, err);
	case CONTROL_JOIN:
		TRY(check_terms(control, request.fd, err));
		return admit(control, client->socket, &request, err);
	case CONTROL_GRANT:
	case CONTROL_REVOKE:
		return queue_grant(client, &request, err);
	case CONTROL_WATCH:
		return add_watcher(control, client, err);
	case CONTROL_DECLINE:
		TRY(decline(control, request.value, err));
		break;
	case CONTROL_SIGNAL:
		if (control->job->has_exited)
			return error_set(err, ESRCH, "the sandbox's command has exited");
		job_tell(control->job, INIT_SIGNAL, request.value);
		break;
	case CONTROL_END:
		control->was_asked_to_end = true;
		message_send(client->socket, CONTROL_ANSWER,
			     (int)(control->grants->plan->spec.limits.whole.grace_ms / 1000));
		return 0;
	}
	message_send(client->socket, CONTROL_ANSWER, 0);
	return 0;
}

static void begin_grant(struct control *control, struct control_client *client)
{
	AUTO_ARENA struct arena arena = {0};
	const char *value = fd_read_all(&arena, client->value, LONGEST_VALUE, NULL);

	grants_begin(control->grants, client->option, value ? value : "", client->revokes,
		     fd_take(&client->socket));
}

/* Returns whether the client is still waiting. */
static bool attend_to(struct control *control, struct control_client *client, bool is_readable)
{
	struct error err;
	int result = 0;

	if (client->deadline && is_readable)
		result = serve(control, client, &err);
	else if (client->deadline && clock_until(client->deadline) > 0)
		return true;
	else if (client->deadline)
		result = error_set(&err, ETIMEDOUT, "the request took too long to arrive");
	else if (is_readable)
		return false;
	if (result < 0)
		message_send_failure(client->socket, &err);
	if (client->deadline)
		return false;
	if (client->watches)
		return feed_tell(control->feed, client->socket, &client->told);
	if (grants_are_busy(control->grants))
		return true;
	begin_grant(control, client);
	return false;
}

static int accept_client(void *self, struct error *ignored)
{
	struct control *control = self;
	AUTO_CLOSE int connection =
		accept4(control->grants->host->entry.listener, NULL, NULL, SOCK_CLOEXEC);
	AUTO_CLOSE int peer = connection < 0 ? -1 : process_open_peer(connection, &(pid_t){0});
	struct error err;

	if (peer >= 0) {
		control->clients[control->client_count++] = (struct control_client){
			.socket = fd_take(&connection),
			.deadline = clock_milliseconds() + REQUEST_PATIENCE_MS,
			.value = -1};
		return 0;
	}
	error_set(&err, EPERM, "a sandbox obeys only its owner, from where it was started");
	message_send_failure(connection, &err);
	return 0;
}

static void drop(struct control_client *client)
{
	fd_close(&client->socket);
	fd_close(&client->value);
}

static void close_gaps(struct control *control)
{
	size_t kept = 0;

	for (size_t i = 0; i < control->client_count; i++)
		if (control->clients[i].socket >= 0)
			control->clients[kept++] = control->clients[i];
	control->client_count = kept;
}

static int attend(void *self, struct error *err)
{
	struct control *control = self;

	for (size_t i = 0; i < control->client_count; i++) {
		struct control_client *client = &control->clients[i];

		if (!attend_to(control, client, client->polled.revents & ~POLLOUT))
			drop(client);
	}
	close_gaps(control);
	return 0;
}

void control_watch(struct control *control, struct loop *loop)
{
	const struct host_state *host = control->grants->host;

	for (size_t i = 0; i < control->client_count; i++) {
		struct control_client *client = &control->clients[i];
		const bool is_behind = client->watches && client->told < control->feed->items.count;

		client->polled = (struct pollfd){.fd = client->socket,
						 .events = is_behind ? POLLIN | POLLOUT : POLLIN};
		loop_poll(loop, &client->polled);
		loop_at(loop, client->deadline, NULL, NULL);
	}
	loop_always(loop, attend, control);
	if (host->is_listed && control->client_count < CONTROL_MOST_CLIENTS)
		loop_watch(loop, host->entry.listener, POLLIN, accept_client, control);
}

void control_stop(struct control *control)
{
	for (size_t i = 0; i < control->client_count; i++)
		if (!control->clients[i].watches)
			drop(&control->clients[i]);
	close_gaps(control);
}

void control_close(struct control *control)
{
	for (size_t i = 0; i < control->client_count; i++) {
		feed_tell(control->feed, control->clients[i].socket, &control->clients[i].told);
		drop(&control->clients[i]);
	}
	control->client_count = 0;
}
