/* Reads one call from the sandbox, and tells the runner what the rules say of it. */
#include <errno.h>
#include <limits.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/vfs.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"
#include "plan/tree.h"
#include "policy/remedy.h"
#include "proxy/guard/rules.h"
#include "proxy/outside/protocol.h"
#include "proxy/outside/url.h"

struct judge {
	struct arena *arena;
	const struct outside_rules *rules;
	int runner;
	struct error *err;
};

static int tell(const struct judge *judge, int verdict, int value, const text_list *words)
{
	if (message_give_fd(judge->runner, verdict, value, fd_from_words(words)) < 0)
		return error_errno(judge->err, "cannot pass the call on");
	return 0;
}

static int refuse_url(const struct judge *judge, const char *subject, const char *rule,
		      struct remedy remedy)
{
	const struct refusal refusal = refusal_with(
		REFUSAL_NET, arena_format(judge->arena, "opening %s", subject), rule, remedy);

	message_send_data(judge->runner, OUTSIDE_REFUSED, 0, &refusal, sizeof(refusal));
	return 0;
}

static int judge_url(const struct judge *judge, const text_list *arguments)
{
	struct arena *arena = judge->arena;
	const host_rule_list *hosts = &judge->rules->outside->hosts;
	struct url url = {0};
	const char *fault = arguments->count == 1 ? url_parse(arena, arguments->items[0], &url)
						  : "it is not one URL";

	if (fault)
		return refuse_url(judge, text_quote_all(arena, arguments), fault,
				  (struct remedy){0});

	const struct destination destination = {.name = url.host};
	const struct ruling ruling = hosts_judge(hosts, &destination, url.port);
	const char *host =
		url.port == 443 ? url.host : arena_format(arena, "%s:%d", url.host, url.port);
	const char *site = arena_format(arena, "https://%s", host);

	if (ruling.denial)
		return refuse_url(judge, site, ruling.denial->origin, (struct remedy){0});
	LIST_EACH(rule, *hosts)
		if (hosts_judge(&(host_rule_list){.items = rule, .count = 1}, &destination,
				url.port)
			    .allows)
			return tell(judge, OUTSIDE_OPEN, url.redirect_port,
				    &(text_list){.items = (const char *[]){arguments->items[0],
									   rule->origin},
						 .count = 2});
	return refuse_url(judge, site, "no rule allows it", remedy_adding(OPTION_OPEN_URL, host));
}

/* DIRECTORY if the host has that very one at that path; otherwise "". */
static const char *in_place(const struct judge *judge, const char *directory)
{
	const mount_list *ops = judge->rules->mounts;

	if (directory[0] != '/' || strlen(directory) >= PATH_MAX)
		return "";
	directory = path_clean(judge->arena, directory);
	return text_equal(tree_host_path(judge->arena, ops, directory), directory) &&
			       !mount_is_scratch(tree_holder(ops, directory))
		       ? directory
		       : "";
}

static int judge_call(const struct judge *judge, text_list *words)
{
	const struct outside_plan *outside = judge->rules->outside;
	const char *name = words->items[WORD_PROGRAM];
	const struct exec_attempt attempt = {.names = {name, name},
					     .arguments = {.items = words->items + WORD_ARGUMENTS,
							   .count = words->count - WORD_ARGUMENTS}};
	const bool is_denied = judge_exec(judge->arena, judge->rules->commands, &attempt);

	words->items[WORD_DIRECTORY] = in_place(judge, words->items[WORD_DIRECTORY]);
	LIST_EACH(command, outside->commands)
		if (!is_denied && judge_allows(&command->rule, name, &attempt.arguments))
			return tell(judge, OUTSIDE_RUN, (int)(command - outside->commands.items),
				    words);
	if (outside->hosts.count > 0 && text_equal(name, OUTSIDE_OPENER))
		return judge_url(judge, &attempt.arguments);
	message_send(judge->runner, OUTSIDE_INSIDE, 0);
	return 0;
}

static int pass_stream(int client, int runner, struct error *err)
{
	AUTO_CLOSE int stream = -1;
	struct statfs system;

	TRY(message_expect(client, OUTSIDE_STREAM, &stream, err));
	if (fstatfs(stream, &system) < 0 || system.f_type != PIPEFS_MAGIC)
		return error_set(err, EBADF, "only pipes are handed to a program outside");
	if (message_send_fd(runner, OUTSIDE_STREAM, 0, stream) < 0)
		return error_errno(err, "cannot pass the call on");
	return 0;
}

static int read_words(struct arena *arena, int client, text_list *words, struct error *err)
{
	AUTO_CLOSE int file = -1;
	size_t size = 0;

	TRY(message_expect(client, OUTSIDE_CALL, &file, err));

	const char *bytes = fd_read_all(arena, file, OUTSIDE_LARGEST_CALL, &size);

	if (!bytes)
		return error_errno(err, "cannot read the arguments");
	*words = text_split_nuls(arena, bytes, size);
	return 0;
}

int outside_judge(const struct outside_rules *rules, int client, int runner, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	text_list words = {0};

	for (int i = 0; i < OUTSIDE_STREAM_COUNT; i++)
		TRY(pass_stream(client, runner, err));
	TRY(read_words(&arena, client, &words, err));
	if (words.count < WORD_ARGUMENTS)
		return error_set(err, EPROTO, "the call names no program");
	TRY(judge_call(
		&(struct judge){.arena = &arena, .rules = rules, .runner = runner, .err = err},
		&words));
	for (;;) {
		int number = 0;

		TRY(message_expect_value(client, OUTSIDE_SIGNAL, &number, err));
		if (outside_passes_signal(number))
			message_send(runner, OUTSIDE_SIGNAL, number);
	}
}
