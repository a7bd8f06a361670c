/*
 * --ask. A connection without a rule is accepted and left unread, so nothing is looked up or
 * dialled for it. All those for one host and port share a question.
 */
#include <stdio.h>
#include <unistd.h>

#include "proxy/network/state.h"

enum {
	MOST_OPEN_QUESTIONS = 32,
	MOST_WAITING = 256,
};

struct open_question {
	int number;
	const struct listener *listener;
	struct event deadline;
	struct arena arena;
	LIST(int) clients;
};

bool ask_applies(const struct net *net, const struct destination *destination, int port)
{
	if (!net->plan->ask_ms)
		return false;
	LIST_EACH(rule, net->plan->quiet)
		if (hosts_match(rule, destination))
			return false;

	const struct ruling ruling = hosts_judge(&net->rules, destination, port);

	return !ruling.allows && !ruling.denial;
}

static struct ruling judge(const struct listener *listener)
{
	return hosts_judge(&listener->net->rules, &listener->target->destination, listener->port);
}

static void refuse(const struct listener *listener, int client)
{
	targets_refuse(listener->net, &listener->target->destination, listener->port,
		       judge(listener).denial, NULL);
	setsockopt(client, SOL_SOCKET, SO_LINGER, &(struct linger){.l_onoff = 1},
		   sizeof(struct linger));
	close(client);
}

static void settle(struct open_question *question, enum answer answer)
{
	struct net *net = question->listener->net;
	size_t kept = 0;

	LIST_EACH(other, net->questions)
		if (*other != question)
			net->questions.items[kept++] = *other;
	net->questions.count = kept;
	net->waiting_count -= question->clients.count;
	event_del(&question->deadline);
	message_send_data(net->refusals.socket, RELAY_SETTLED, question->number, &answer,
			  sizeof(answer));
	LIST_EACH(client, question->clients)
		(answer == ANSWER_GRANTED ? net_admit : refuse)(question->listener, *client);
	arena_free(&question->arena);
}

static void on_deadline(evutil_socket_t unused, short events, void *question)
{
	settle(question, ANSWER_EXPIRED);
}

static struct open_question *pose(const struct listener *listener)
{
	struct net *net = listener->net;
	const struct destination *destination = &listener->target->destination;
	const int64_t patience = net->plan->ask_ms;
	struct open_question *question = arena_alloc(&net->arena, sizeof(*question));
	struct question words = {.port = listener->port};

	*question = (struct open_question){.number = ++net->questions_asked, .listener = listener};
	LIST_ADD(&net->arena, net->questions, question);
	evtimer_assign(&question->deadline, net->base, on_deadline, question);
	event_add(&question->deadline,
		  &(struct timeval){.tv_sec = patience / 1000, .tv_usec = patience % 1000 * 1000});
	snprintf(words.host, sizeof(words.host), "%s",
		 destination->name ? destination->name : ip_format(&destination->ip).text);
	snprintf(words.class, sizeof(words.class), "%s",
		 destination->class ? destination->class : "");
	message_send_data(net->refusals.socket, RELAY_QUESTION, question->number, &words,
			  sizeof(words));
	return question;
}

/* NULL if there is no room for one more connection to wait. */
static struct open_question *question_for(const struct listener *listener)
{
	struct net *net = listener->net;

	if (net->waiting_count == MOST_WAITING) {
		net_notice(net, "%d connections wait for an answer; more are refused",
			   MOST_WAITING);
		return NULL;
	}
	LIST_EACH(question, net->questions)
		if ((*question)->listener == listener)
			return *question;
	if (net->questions.count == MOST_OPEN_QUESTIONS)
		net_notice(net, "%d questions wait for an answer; other hosts are refused",
			   MOST_OPEN_QUESTIONS);
	else if (net->questions_asked == MOST_QUESTIONS)
		net_notice(net, "after %d questions, no more are asked", MOST_QUESTIONS);
	else
		return pose(listener);
	return NULL;
}

bool ask_takes(const struct listener *listener, int client)
{
	struct net *net = listener->net;
	const struct target *target = listener->target;

	if (!target || !net->plan->ask_ms)
		return false;

	const struct ruling ruling = judge(listener);

	if (ruling.allows)
		return false;

	struct open_question *question =
		net->is_ending || ports_have(&target->declined, listener->port) ||
				!ask_applies(net, &target->destination, listener->port)
			? NULL
			: question_for(listener);

	if (question) {
		LIST_ADD(&question->arena, question->clients, client);
		net->waiting_count++;
	} else {
		refuse(listener, client);
	}
	return true;
}

void ask_review(struct net *net)
{
	for (size_t i = net->questions.count; i-- > 0;)
		if (judge(net->questions.items[i]->listener).allows)
			settle(net->questions.items[i], ANSWER_GRANTED);
}

/* Programs try again at once, which must not bring the same question back. */
void ask_decline(struct net *net, int number)
{
	LIST_EACH(question, net->questions) {
		const struct listener *listener = (*question)->listener;

		if ((*question)->number != number)
			continue;
		LIST_ADD(&net->arena, listener->target->declined, listener->port);
		settle(*question, ANSWER_DECLINED);
		return;
	}
}

void ask_end(struct net *net)
{
	while (net->questions.count > 0)
		settle(net->questions.items[0], ANSWER_ENDED);
}
