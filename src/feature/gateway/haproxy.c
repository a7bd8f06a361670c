/*
 * The HTTP gateway's sandbox and configuration. It has no network: the relay hands it each client's
 * connection, and is handed each of its own. No text of the user's gets in but checked names.
 */
#include "feature/gateway/gateway.h"
#include "feature/gateway/http_pattern.h"
#include "policy/gateway.h"

#define CONFIGURATION "/run/fortify/haproxy.cfg"
#define TRUST "/run/fortify/trust.pem"
#define BASIC_PAIR "'req.fhdr(authorization),word(2,\" \"),b64dec'"
/* Those of a header's name, for a regular expression between single quotes. */
#define NAME_CHARACTERS "-!#$\\x25&\\x27*+.^_`|~0-9A-Za-z"

/*
 * Before 2.8, HAProxy ends an HTTP/2 message that was cut short as if it were whole, and has one
 * window and one limit on streams for both sides.
 */
#define IF_OLD ".if version_before(2.8)\n"

/*
 * A window of 64 KiB holds a download to 1.3 MB/s at a round trip of 50 ms. HAProxy has no
 * buffer for a larger one, so a stream that is not read stalls its whole connection. Each stream
 * therefore gets a connection to the server of its own: here, or in add_servers().
 */
static const char http2_windows[] = IF_OLD " tune.h2.initial-window-size 16777216\n"
					   ".else\n"
					   " tune.h2.be.initial-window-size 16777216\n"
					   " tune.h2.be.max-concurrent-streams 1\n"
					   ".endif";

/* There are as many connections as the relay carries. The headers of a message get 64 KiB. */
static const char limits[] = " nbthread 1\n"
			     " maxconn 4096\n"
			     " no strict-limits\n"
			     " tune.bufsize 98304\n"
			     " tune.maxrewrite 24576\n"
			     " tune.http.maxhdr 1024";

/* feature/gateway/serve.c reads these lines. Only their last word may be cut off. */
static const char logging[] =
	" log stdout len 1000 format raw local0 info info\n"
	" option logasap\n"
	" option dontlognull\n"
	" log-format '" GATEWAY_LOG_PREFIX "%f %[var(txn.refusal)] %ST %ts %[bc_err] %[ssl_bc_err]"
	" %[var(txn.strays),bytes(0,300)] %[var(txn.method),bytes(0,100)] %[var(txn.path)]'";

static const char forwarding[] = " mode http\n"
				 " option http-no-delay\n"
				 " option abortonclose\n"
				 " http-reuse never\n"
				 " balance first\n"
				 " retries 0\n"
				 " timeout connect 45s\n"
				 " timeout client 20d\n"
				 " timeout server 20d";

/* Real programs send raw UTF-8 and the like. refuse_malformed() takes back what is unsafe. */
static const char leniency[] = ".if version_before(3.1)\n"
			       " option accept-invalid-http-request\n"
			       " option accept-invalid-http-response\n"
			       ".else\n"
			       " option accept-unsafe-violations-in-http-request\n"
			       " option accept-unsafe-violations-in-http-response\n"
			       ".endif";

enum {
	UNSHARED_STREAMS = 16
};

struct writer {
	struct arena *arena;
	const struct gateway_plan *gateway;
	bool logs_all; /* Otherwise only the requests that the user is told of. */
	text_list lines;
};

#define line(writer, ...)                                                                          \
	LIST_ADD((writer)->arena, (writer)->lines, arena_format((writer)->arena, __VA_ARGS__))

/* The client gets WORDS too, which are in HAProxy's log format. */
static void refuse(struct writer *writer, const char *reason, const char *condition,
		   const char *words)
{
	line(writer, " http-request set-var(txn.refusal) str(%s) if %s", reason, condition);
	/* Some HTTP/2 clients lose an answer that comes while they are still sending. */
	line(writer, " http-request wait-for-body time 1s if { var(txn.refusal) -m found }");
	line(writer,
	     " http-request deny content-type text/plain lf-string \"fortify: %s\\n\" if { var(txn.refusal) -m found }",
	     words);
}

/* A server could take "Host : other" for a header that the gateway has not seen. */
static void refuse_malformed(struct writer *writer)
{
	refuse(writer, "unclear",
	       "!{ req.hdrs -m reg '^([" NAME_CHARACTERS "]++: [^\\x00\\r\\n]*+\\r\\n)*+\\r\\n$' }",
	       "refused a request with a malformed header");
}

/* Many names may lead to one server, which goes by the header, or by a URL in full. */
static void pin_host(struct writer *writer, const struct gateway_host *host)
{
	line(writer, " acl own_host req.fhdr(host) -i %1$s %1$s. %1$s:%2$d %1$s.:%2$d", host->name,
	     host->port);
	line(writer, " acl own_url url -m reg -i '^(/|[*]$|https?://%s[.]?(:%d)?(/|[?]|$))'",
	     text_escape(writer->arena, host->name, ".", "\\"), host->port);
	refuse(writer, "host",
	       "!own_host || !own_url || { req.hdr_cnt(host) gt 1 } || { method CONNECT }",
	       arena_format(writer->arena,
			    "refused a request for another host on a connection to %s",
			    host->name));
}

static void judge_requests(struct writer *writer, const struct gateway_host *host)
{
	static const char *const overrides[] = {"x-http-method-override", "x-http-method",
						"x-method-override", "x-original-url",
						"x-rewrite-url"};
	const char *request = arena_format(writer->arena, "%%[method] %s%%[path]",
					   hosts_spell(writer->arena, host->name, host->port));

	for (size_t i = 0; i < COUNT_OF(overrides); i++)
		line(writer, " acl steers req.hdr(%s) -m found", overrides[i]);
	line(writer, " acl steers path_reg -i '%s'", HTTP_PATTERN_AMBIGUOUS);
	line(writer, " acl steers url_sub '#'");
	line(writer, " acl steers url '*'");
	refuse(writer, "unclear", "steers",
	       arena_format(writer->arena,
			    "refused %s, since a server could read it as another request",
			    request));
	/* After an upgrade to h2c, further requests would pass unseen. */
	line(writer,
	     " http-request del-header upgrade unless { req.fhdr(upgrade) -i websocket } { req.hdr_cnt(upgrade) eq 1 }");
	LIST_EACH(setting, host->rules) {
		const struct gateway_rule *rule = (*setting)->gateway;

		line(writer, " http-request set-var(txn.allowed) bool(1) if %s{ path_reg '%s' }",
		     rule->methods.count
			     ? arena_format(writer->arena, "{ method -m str %s } ",
					    text_join(writer->arena, &rule->methods, " "))
			     : "",
		     http_pattern_expression(writer->arena, rule->pattern));
	}
	refuse(writer, "rule", "!{ var(txn.allowed) -m found }",
	       arena_format(writer->arena, "refused %1$s (not allowed); add --allow-http '%1$s'",
			    request));
}

/* Only variables pass a value whole: replace-header would read backslashes in it.
 * set-header would make one header of several, so those stay as they are. */
static void replace_stand_in(struct writer *writer, size_t number)
{
	const char *stand_in = writer->gateway->facts->secrets.items[number].stand_in;
	const char *secret = arena_format(writer->arena, "proc.secret%zu", number);

	line(writer,
	     " http-request set-header authorization '%%[req.fhdr(authorization),regsub(%1$s,)]%%[var(%2$s)]'"
	     " if { req.fhdr_cnt(authorization) eq 1 } { req.fhdr(authorization) -m reg -i '^((bearer|token) +)?%1$s$' }",
	     stand_in, secret);
	line(writer,
	     " http-request set-var(txn.pair) " BASIC_PAIR
	     " if { req.fhdr_cnt(authorization) eq 1 } { req.fhdr(authorization) -m beg -i 'basic ' }");
	line(writer,
	     " http-request set-header authorization 'Basic %%[var(txn.pair),regsub(%1$s$,),concat(,%2$s),base64]'"
	     " if { var(txn.pair) -m reg '^[^:]*:%1$s$' }",
	     stand_in, secret);
	line(writer, " http-request set-var(txn.rest) var(txn.pair),regsub(%s,)", stand_in);
	line(writer,
	     " http-request set-header authorization 'Basic %%[var(%2$s),concat(,txn.rest),base64]'"
	     " if { var(txn.pair) -m beg %1$s: }",
	     stand_in, secret);
	LIST_EACH(header, writer->gateway->headers)
		line(writer,
		     " http-request set-header %3$s '%%[req.fhdr(%3$s),regsub(%1$s.*,)]%%[var(%2$s)]%%[req.fhdr(%3$s),regsub(^.*%1$s,)]'"
		     " if { req.fhdr_cnt(%3$s) eq 1 } { req.fhdr(%3$s) -m sub %1$s }",
		     stand_in, secret, *header);
}

/*
 * Adds NUMBER:PLACE to the log's list for each stand-in that is still there. PLACE is a header's
 * name, or a word after a slash. Of a body, only the start is seen.
 */
static void note_strays(struct writer *writer)
{
	static const char *const places[][2] = {
		{"url", "/url"}, {"req.body", "/body"}, {BASIC_PAIR, "/basic"}};
	const struct gateway_facts *facts = writer->gateway->facts;

	if (facts->secrets.count > 0)
		line(writer,
		     " http-request wait-for-body time 50ms if { req.hdr_val(content-length) 1:16384 }"
		     " !{ req.hdr(expect) -m found }");
	LIST_EACH(secret, facts->secrets) {
		if (!secret->stand_in)
			continue;

		const char *note = arena_format(
			writer->arena,
			" http-request set-var-fmt(txn.strays) '%%[var(txn.strays)],%zu:",
			(size_t)(secret - facts->secrets.items));

		for (size_t i = 0; i < COUNT_OF(places); i++)
			line(writer, "%s%s' if { %s -m sub %s }", note, places[i][1], places[i][0],
			     secret->stand_in);
		line(writer,
		     "%1$s%%[req.hdrs,regsub(\":.*%2$s[\\s\\S]*\",),word(-1,\"\\n\")]' if { req.hdrs -m sub %2$s }",
		     note, secret->stand_in);
	}
}

/* An old HAProxy speaks HTTP/2 only to a client that speaks nothing else, as gRPC's do. */
static void add_listener(struct writer *writer, const struct gateway_host *host, bool is_plain)
{
	if (is_plain)
		line(writer, " bind sockpair@%d", host->channels[GATEWAY_PLAIN].gateways_end);
	else
		line(writer, IF_OLD "%1$s http/1.1,h2\n.else\n%1$s h2,http/1.1\n.endif",
		     arena_format(writer->arena, " bind sockpair@%d ssl crt /proc/self/fd/%d alpn",
				  host->channels[GATEWAY_TLS].gateways_end,
				  writer->gateway->facts->identity));
}

/*
 * The server is offered HTTP/2 if the client has offered it. An old HAProxy does not know that, and
 * offers it unless the request needs HTTP/1.1 to be upgraded, or to be seen as cut short.
 */
static void add_servers(struct writer *writer, const struct gateway_host *host, bool is_plain)
{
	const int channel = host->channels[GATEWAY_OUTGOING].gateways_end;

	if (is_plain) {
		line(writer, " server plain sockpair@%d", channel);
		return;
	}

	const char *server = arena_format(writer->arena,
					  "sockpair@%1$d ssl verify required ca-file " TRUST
					  " sni str(%2$s) verifyhost %2$s",
					  channel, host->name);

	line(writer,
	     IF_OLD " server-template unshared %d %s alpn h2,http/1.1 maxconn 1\n"
		    " use-server http1 if { req.hdr(upgrade) -m found } || { req.ver 1.0 }"
		    " || { req.ver 1.1 } { req.hdr(transfer-encoding) -m found }\n"
		    ".else\n"
		    " use-server http1 if { fc_http_major 1 }\n"
		    ".endif",
	     UNSHARED_STREAMS, server);
	line(writer, " server any %s alpn h2,http/1.1", server);
	line(writer, " server http1 %s alpn http/1.1 weight 0", server);
}

static void add_service(struct writer *writer, const struct gateway_host *host, bool is_plain)
{
	line(writer, "listen %zu-%s", (size_t)(host - writer->gateway->relay->gateway_hosts.items),
	     is_plain ? "http" : "https");
	add_listener(writer, host, is_plain);
	line(writer, " http-request set-var(txn.method) method");
	line(writer, " http-request set-var(txn.path) path");
	refuse_malformed(writer);
	pin_host(writer, host);
	if (host->rules.count > 0)
		judge_requests(writer, host);
	/* A server answers that with the request's own headers. */
	if (host->secrets.count > 0)
		refuse(writer, "trace", "{ method -i TRACE TRACK }",
		       "refused %[method], whose answer would show a secret");
	LIST_EACH(number, host->secrets)
		if (!is_plain)
			replace_stand_in(writer, *number);
	note_strays(writer);
	if (!writer->logs_all)
		line(writer,
		     " http-response set-log-level silent unless { var(txn.strays) -m found }");
	/* An HTTP/2 client would drop the whole answer for such a header. */
	line(writer,
	     " http-response del-header '[^" NAME_CHARACTERS "]' -m reg if { fc_http_major 2 }");
	add_servers(writer, host, is_plain);
}

int plan_haproxy(struct planner *planner)
{
	const struct gateway_plan *gateway = gateway_plan(planner->served);
	struct spec_command *command = &planner->plan->spec.command;
	struct writer writer = {.arena = planner->arena,
				.gateway = gateway,
				.logs_all = relay_plan(planner->served)->log};

	line(&writer, "global\n%s\n%s", limits, http2_windows);
	line(&writer, " stats socket sockpair@%d level admin", gateway->orders.gateways_end);
	line(&writer, "defaults\n%s\n%s\n%s", logging, forwarding, leniency);
	LIST_EACH(host, gateway->relay->gateway_hosts) {
		add_service(&writer, host, false);
		add_service(&writer, host, true);
		for (size_t i = 0; i < COUNT_OF(host->channels); i++)
			LIST_ADD(planner->arena, command->kept_fds, host->channels[i].gateways_end);
	}
	LIST_ADD(planner->arena, writer.lines, "");
	LIST_ADD(planner->arena, command->kept_fds, gateway->facts->identity);
	LIST_ADD(planner->arena, command->kept_fds, gateway->secrets_file);
	LIST_ADD(planner->arena, command->kept_fds, gateway->orders.gateways_end);
	planner_mount(planner, (struct mount_op){.kind = MOUNT_PROC, .target = "/proc"});
	/* From 3.1 on, it exits without this. */
	planner_mount(planner, (struct mount_op){.kind = MOUNT_BIND,
						 .target = "/dev/null",
						 .read_only = true,
						 .bind = {.source = "/dev/null", .devices = true}});
	planner_file(planner, CONFIGURATION, text_join(planner->arena, &writer.lines, "\n"), NULL);
	planner_share(planner, &gateway->facts->trust,
		      (struct mount_op){.target = TRUST, .read_only = true});
	planner_words(planner, (const char *[]){"-db", "-f",
						arena_format(planner->arena, "/proc/self/fd/%d",
							     gateway->secrets_file),
						"-f", CONFIGURATION, NULL});
	return 0;
}
