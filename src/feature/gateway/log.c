/* What the gateway's log says of each request. All but gateway_take() runs in its reader. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "feature/gateway/serve.h"
#include "policy/remedy.h"

/* The words of a line, as feature/gateway/haproxy.c has them logged. One that is unknown is "-". */
enum {
	SERVICE,
	REFUSAL,
	STATUS,
	ENDING,
	CONNECTION_ERROR,
	TLS_ERROR,
	STRAYS,
	METHOD,
	PATH,
	WORD_COUNT,
};

/* For --network-log. A text that is unknown is empty. */
struct request_record {
	size_t host;
	int status;
	enum outcome outcome;
	char method[512];
	char path[LOG_LINE_SIZE];
	char reason[128];
};

_Static_assert(sizeof(struct request_record) <= sizeof(struct error), "it must fit into a message");

static struct refusal describe(const char *reason, const char *request)
{
	if (text_equal(reason, "rule"))
		return refusal_with(REFUSAL_NET, request, "not allowed",
				    remedy_adding(OPTION_ALLOW_HTTP, request));
	return refusal_of(REFUSAL_NET, request,
			  text_equal(reason, "host") ? "its Host header names another server"
			  : text_equal(reason, "trace")
				  ? "its answer would show a secret"
				  : "a server could read it as another request",
			  "");
}

/* These are HAProxy's numbers for bc_err. The relay itself says if it cannot reach a server. */
static const char *describe_failure(const char *connection_error, const char *tls_error)
{
	enum {
		NAME_MISMATCH = 32,
		NAME_MISMATCH_SNI = 33,
	};
	const long number = strtol(connection_error, NULL, 10);

	if (number == NAME_MISMATCH || number == NAME_MISMATCH_SNI)
		return "its certificate is for another name";
	if (strtol(tls_error, NULL, 10) != 0)
		return "it speaks no TLS, or its certificate is not trusted; SSL_CERT_FILE names other authorities";
	return NULL;
}

static const char *if_known(const char *word)
{
	return text_equal(word, "-") ? "" : word;
}

static void send_request(int socket, size_t host, const text_list *words, const char *failure)
{
	AUTO_ARENA struct arena arena = {0};
	struct request_record record = {.host = host,
					.status = (int)strtol(words->items[STATUS], NULL, 10)};
	const char *reason = "";

	if (*if_known(words->items[REFUSAL])) {
		const struct refusal refusal = describe(words->items[REFUSAL], "");

		record.outcome = OUTCOME_REFUSED;
		reason = arena_text(&arena, refusal.rule);
	} else if (!*if_known(words->items[METHOD])) {
		record.outcome = OUTCOME_REFUSED;
		reason = "it cannot be read";
	} else if (record.status == 503 && words->items[ENDING][1] == 'C') {
		record.outcome = OUTCOME_FAILED;
		reason = failure ? failure : "the server cannot be reached";
	}
	snprintf(record.method, sizeof(record.method), "%s", if_known(words->items[METHOD]));
	snprintf(record.path, sizeof(record.path), "%s", if_known(words->items[PATH]));
	snprintf(record.reason, sizeof(record.reason), "%s", reason);
	message_send_data(socket, LOG_RECORD, 0, &record, sizeof(record));
}

static const char *text_of(char *field, size_t size)
{
	field[size - 1] = '\0';
	return *field ? field : NULL;
}

void gateway_take(struct launcher *launcher, struct message *message)
{
	const struct relay_plan *relay = relay_plan(launcher->plan);
	struct request_record record;

	memcpy(&record, message->data, sizeof(record));
	if (record.host >= relay->gateway_hosts.count || (size_t)record.outcome > OUTCOME_FAILED)
		return;
	network_log_request(
		launcher->launch,
		&(struct logged_request){.host = relay->gateway_hosts.items[record.host].name,
					 .port = relay->gateway_hosts.items[record.host].port,
					 .method = text_of(record.method, sizeof(record.method)),
					 .path = text_of(record.path, sizeof(record.path)),
					 .status = record.status,
					 .outcome = record.outcome,
					 .reason = text_of(record.reason, sizeof(record.reason))});
}

static bool is_for(const struct gateway_host *host, size_t secret)
{
	LIST_EACH(number, host->secrets)
		if (*number == secret)
			return true;
	return false;
}

static const char *explain_place(struct arena *arena, const struct gateway_plan *gateway,
				 const char *place)
{
	if (text_equal(place, "/url") || text_equal(place, "/body"))
		return arena_format(arena, GATEWAY_ONLY "in headers, not in a %s",
				    text_equal(place, "/url") ? "URL" : "body");
	if (text_equal(place, "/basic"))
		return GATEWAY_ONLY "as the whole user or password of Basic";
	LIST_EACH(header, gateway->headers)
		if (strcasecmp(*header, place) == 0)
			return GATEWAY_ONLY "once, in a header that is sent once";
	return arena_format(arena, "add --secret-header %s", text_quote(arena, place));
}

static void report_strays(const struct plan *plan, int socket, const struct gateway_host *host,
			  const text_list *words)
{
	AUTO_ARENA struct arena arena = {0};
	const struct gateway_facts *facts = gateway_plan(plan)->facts;
	const text_list strays = text_split(&arena, words->items[STRAYS], ",");

	LIST_EACH(stray, strays) {
		char *place = NULL;
		const size_t number = strtoul(*stray, &place, 10);

		if (*place != ':' || number >= facts->secrets.count)
			continue;

		const char *advice = !is_for(host, number) ? GATEWAY_ONLY
					     "at the hosts of its --secret"
				     : !strstr(words->items[SERVICE], "https")
					     ? GATEWAY_ONLY "over HTTPS"
					     : explain_place(&arena, gateway_plan(plan), place + 1);

		log_send_refusal(
			socket, refusal_of(REFUSAL_NOTICE,
					   arena_format(&arena, GATEWAY_STRAY_FORMAT,
							facts->secrets.items[number].name,
							hosts_spell(&arena, host->name, host->port),
							advice),
					   "", ""));
	}
}

bool gateway_parse(const struct launcher *launcher, int socket, const char *line)
{
	const struct plan *plan = launcher->plan;
	AUTO_ARENA struct arena arena = {0};
	const char *notice = text_after(line, GATEWAY_NOTICE_PREFIX);
	const char *rest = text_after(line, GATEWAY_LOG_PREFIX);
	const text_list words = text_split(&arena, rest ? rest : "", " ");
	const size_t number =
		words.count == WORD_COUNT ? strtoul(words.items[SERVICE], NULL, 10) : SIZE_MAX;

	if (notice)
		log_send_text(socket, LOG_WARNING, 0, notice);
	/* Otherwise it speaks of clients that have left, and of its own stopping. */
	if (number >= relay_plan(plan)->gateway_hosts.count)
		return text_after(line, GATEWAY_ALERT);

	const struct gateway_host *host = &relay_plan(plan)->gateway_hosts.items[number];
	const char *place = hosts_spell(&arena, host->name, host->port);
	const char *failure =
		describe_failure(words.items[CONNECTION_ERROR], words.items[TLS_ERROR]);

	if (relay_plan(plan)->log)
		send_request(socket, number, &words, failure);
	if (!text_equal(words.items[REFUSAL], "-"))
		log_send_refusal(socket,
				 describe(words.items[REFUSAL],
					  arena_format(&arena, "%s %s%s", words.items[METHOD],
						       place, words.items[PATH])));
	else if (failure && text_equal(words.items[STATUS], "503"))
		log_send_refusal(socket, refusal_of(REFUSAL_NOTICE,
						    arena_format(&arena, "cannot verify %s: %s",
								 place, failure),
						    "", ""));
	else
		report_strays(plan, socket, host, &words);
	return false;
}
