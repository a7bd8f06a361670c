/* fortify watch */
#include "tool/watch/watch.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/queue.h"
#include "base/text.h"
#include "cli/answer.h"
#include "cli/command.h"
#include "cli/print.h"
#include "run/remote.h"

enum {
	/* After a question has gone, an answer that was meant for it must not count for the next.
	 */
	PAUSE_MS = 1500,
};

struct dialogue {
	struct arena arena;
	bool is_terminal;
	LIST(struct sighting) questions; /* The oldest is the one to ask. */
	bool is_asking;
	int64_t paused_until; /* Or 0. */
	struct queue held;    /* Lines that would come between a question and its answer. */
};

static void show(struct dialogue *dialogue, const struct sighting *sighting, const char *text)
{
	AUTO_ARENA struct arena arena = {0};

	queue_add(&dialogue->held, 0,
		  text_printable(&arena,
				 arena_format(&arena, "%s: %s", sighting->sandbox.label, text)));
}

static void refresh(struct dialogue *dialogue)
{
	AUTO_ARENA struct arena arena = {0};
	const struct sighting *question = dialogue->questions.items;

	if (dialogue->is_asking)
		return;
	for (; dialogue->held.first; queue_drop_first(&dialogue->held))
		puts(dialogue->held.first->text);
	fflush(stdout);
	if (dialogue->paused_until && clock_until(dialogue->paused_until) == 0)
		dialogue->paused_until = 0;
	if (dialogue->questions.count == 0 || dialogue->paused_until)
		return;
	tcflush(STDIN_FILENO, TCIFLUSH);
	fputs(text_printable(&arena, arena_format(&arena, "%s: allow %s? [y]es, [n]o, [a]lways: ",
						  question->sandbox.label, question->text)),
	      stderr);
	dialogue->is_asking = true;
}

static void forget(struct dialogue *dialogue, size_t index)
{
	struct sighting *question = &dialogue->questions.items[index];

	memmove(question, question + 1, (--dialogue->questions.count - index) * sizeof(*question));
}

/* An answer settles one question, and a sandbox's end all of its own. */
static void withdraw(struct dialogue *dialogue, const struct sighting *news)
{
	AUTO_ARENA struct arena arena = {0};

	for (size_t i = dialogue->questions.count; i-- > 0;) {
		const struct sighting *question = &dialogue->questions.items[i];

		if (!text_equal(question->sandbox.id, news->sandbox.id) ||
		    (news->kind == SIGHTING_ANSWER && news->question != question->question))
			continue;
		if (i == 0 && dialogue->is_asking) {
			fprintf(stderr, "(%s)\n",
				news->kind == SIGHTING_ANSWER ? text_printable(&arena, news->text)
							      : "ended");
			dialogue->is_asking = false;
			dialogue->paused_until = clock_milliseconds() + PAUSE_MS;
		}
		forget(dialogue, i);
	}
}

/* A sandbox that writes to this terminal could draw a question of its own over ours. */
static void take_question(struct dialogue *dialogue, const struct sighting *question)
{
	AUTO_ARENA struct arena arena = {0};
	const bool shares_terminal =
		dialogue->is_terminal && getsid(question->sandbox.launcher) == getsid(0);

	if (dialogue->is_terminal && !shares_terminal)
		LIST_ADD(&dialogue->arena, dialogue->questions, *question);
	else
		show(dialogue, question,
		     arena_format(&arena, "%s waits for: fortify grant %s --allow-host %s%s",
				  question->text, question->sandbox.label,
				  text_quote(&arena, question->rule),
				  shares_terminal ? " (watch asks only on another terminal)" : ""));
}

static int grant(const struct sighting *question, struct error *err)
{
	AUTO_POLICY struct policy policy = {0};
	const char *warning = NULL; /* A host has none. */

	TRY(policy_add(&policy, OPTION_ALLOW_HOST, question->rule, NULL, err));
	return remote_grant(&policy.arena, question->sandbox.id,
			    policy_get(&policy, OPTION_ALLOW_HOST), &warning, err);
}

/* Its first letter, 'q' at the end of the input, or '?'. */
static char read_answer(void)
{
	char line[256] = "";

	if (read(STDIN_FILENO, line, sizeof(line) - 1) <= 0)
		return 'q';
	return answer_letter(line, "yes no always");
}

/* Returns false if the user wants to leave. A question whose answer fails is asked again. */
static bool take_answer(struct dialogue *dialogue)
{
	AUTO_ARENA struct arena arena = {0};
	const struct sighting *question = dialogue->questions.items;
	const char answer = read_answer();
	struct error err;

	dialogue->is_asking = false;
	if (answer == 'q')
		fputc('\n', stderr);
	if (answer == 'q' || answer == '?')
		return answer == '?';
	if ((answer == 'n' ? remote_decline(question->sandbox.id, question->question, &err)
			   : grant(question, &err)) < 0) {
		print_error(&err);
		return true;
	}
	if (answer == 'a')
		show(dialogue, question,
		     arena_format(&arena, "for its profile: \"allow-host\": [\"%s\"]",
				  question->rule));
	forget(dialogue, 0);
	return true;
}

static int follow(struct watch *watch, struct dialogue *dialogue, const char *name,
		  struct error *err)
{
	for (;;) {
		AUTO_ARENA struct arena arena = {0};
		struct sighting news;

		TRY(watch_next(watch, dialogue->is_asking ? STDIN_FILENO : -1,
			       dialogue->paused_until, &news, err));
		if (news.kind == SIGHTING_FAILURE && name)
			return error_set(err, EPROTO, "cannot watch %s: %s", name, news.text);
		if (news.kind == SIGHTING_FAILURE)
			show(dialogue, &news,
			     arena_format(&arena, "cannot watch it: %s", news.text));
		if (news.kind == SIGHTING_REFUSAL)
			show(dialogue, &news, news.text);
		if (news.kind == SIGHTING_QUESTION)
			take_question(dialogue, &news);
		if (news.kind == SIGHTING_ANSWER || news.kind == SIGHTING_END)
			withdraw(dialogue, &news);
		if (news.kind == SIGHTING_INPUT && dialogue->is_asking && !take_answer(dialogue))
			return 0;
		refresh(dialogue);
		if (ferror(stdout) || (news.kind == SIGHTING_END && name))
			return 0;
	}
}

static int run(const struct invocation *invocation, struct error *err)
{
	struct dialogue dialogue = {.is_terminal = isatty(STDIN_FILENO) && isatty(STDERR_FILENO)};
	struct watch watch;

	/* No launcher outside would speak to it, and it would wait in silence. */
	if (getenv("FORTIFY_SANDBOX")) {
		error_set(err, EPERM, "watch: this is inside a sandbox");
		return error_remedy(err, "run it outside, on a terminal of its own");
	}

	int result = watch_open(&watch, invocation->sandbox, err);

	if (result >= 0 && dialogue.is_terminal && !invocation->quiet)
		print_line(arena_format(&dialogue.arena, "watching %s; Ctrl-C ends this",
					invocation->sandbox ? invocation->sandbox
							    : "all your sandboxes"));
	if (result >= 0)
		result = follow(&watch, &dialogue, invocation->sandbox, err);
	watch_close(&watch);
	queue_clear(&dialogue.held);
	arena_free(&dialogue.arena);
	return result;
}

const struct command command_watch = {
	.name = "watch",
	.usage = "[NAME]",
	.summary = "Show refusals as they happen, and answer the questions of --ask.",
	.takes_sandbox = true,
	.may_lack_sandbox = true,
	.run = run,
};
