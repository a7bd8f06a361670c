#include "feature/network/questions.h"

#include <string.h>

#include "base/text.h"
#include "feature/network/network.h"

static void hear_question(struct questions *questions, struct report *report,
			  const struct plan *plan, const struct message *message)
{
	AUTO_ARENA struct arena arena = {0};
	struct question question;

	if (questions->subjects.count == MOST_QUESTIONS)
		return;
	memcpy(&question, message->data, sizeof(question));

	const char *host =
		arena_copy(&arena, question.host, strnlen(question.host, sizeof(question.host)));
	const char *class =
		arena_copy(&arena, question.class, strnlen(question.class, sizeof(question.class)));
	const char *place = arena_format(&questions->arena, "%s:%d", host, question.port);
	const char *subject = *class ? arena_format(&arena, "%s (%s)", place, class) : place;
	/* A redirect from the one port to the other should not be a second question. */
	const char *rule = hosts_spell(&arena, host, question.port);
	const char *command =
		arena_format(&arena, "fortify grant %s --allow-host %s",
			     plan->name ? plan->name : plan->id, text_quote(&arena, rule));

	LIST_ADD(&questions->arena, questions->subjects, place);
	events_asked(&report->events, place, rule, command, relay_plan(plan)->ask_ms);
	feed_add_question(&report->feed, message->value, rule, subject);
	report_say_now(report, RUN_ASKED,
		       arena_format(&arena, "%s waits %g s for: %s", subject,
				    (double)relay_plan(plan)->ask_ms / 1000, command));
}

static const char **find_open(const struct questions *questions, int number)
{
	return number > 0 && (size_t)number <= questions->subjects.count &&
			       questions->subjects.items[number - 1]
		       ? &questions->subjects.items[number - 1]
		       : NULL;
}

static void hear_answer(struct questions *questions, struct report *report,
			const struct message *message)
{
	static const char *const words[] = {[ANSWER_GRANTED] = "granted",
					    [ANSWER_DECLINED] = "declined",
					    [ANSWER_EXPIRED] = "expired",
					    [ANSWER_ENDED] = "ended"};
	const char **subject = find_open(questions, message->value);
	enum answer answer;

	memcpy(&answer, message->data, sizeof(answer));
	if (!subject || (size_t)answer >= COUNT_OF(words))
		return;
	events_answered(&report->events, *subject, words[answer]);
	feed_add_answer(&report->feed, message->value, words[answer]);
	*subject = NULL;
}

void questions_hear(struct questions *questions, struct report *report, const struct plan *plan,
		    const struct message *message)
{
	if (message->type == RELAY_QUESTION)
		hear_question(questions, report, plan, message);
	else
		hear_answer(questions, report, message);
}
