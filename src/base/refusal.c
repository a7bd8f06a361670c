#include "base/refusal.h"

#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
	MOST_REFUSALS = 1000
};

_Static_assert(sizeof(struct refusal) <= sizeof(struct error), "it must fit into a message");

static int compare_refusals(const void *left, const void *right)
{
	return memcmp(left, right, sizeof(struct refusal));
}

struct remedy remedy_advising(const char *advice)
{
	struct remedy remedy = {0};

	snprintf(remedy.text, sizeof(remedy.text), "%s", advice);
	return remedy;
}

struct refusal refusal_with(enum refusal_kind kind, const char *subject, const char *rule,
			    struct remedy remedy)
{
	struct refusal refusal = {.kind = kind, .remedy = remedy};

	snprintf(refusal.subject, sizeof(refusal.subject), "%s", subject);
	snprintf(refusal.rule, sizeof(refusal.rule), "%s", rule);
	return refusal;
}

struct refusal refusal_of(enum refusal_kind kind, const char *subject, const char *rule,
			  const char *advice)
{
	return refusal_with(kind, subject, rule, remedy_advising(advice));
}

bool refusal_is_new(struct refusal_channel *channel, struct refusal *refusal)
{
	if (channel->count > MOST_REFUSALS || tfind(refusal, &channel->sent, compare_refusals))
		return false;
	if (channel->count++ == MOST_REFUSALS)
		*refusal = refusal_of(REFUSAL_NOTICE, "after 1,000 refusals, no more are reported",
				      "", "");

	struct refusal *copy = malloc(sizeof(*refusal));

	if (copy &&
	    !tsearch(memcpy(copy, refusal, sizeof(*refusal)), &channel->sent, compare_refusals))
		free(copy);
	return true;
}

void refusal_send(struct refusal_channel *channel, struct refusal refusal)
{
	if (refusal_is_new(channel, &refusal))
		message_send_data(channel->socket, channel->type, 0, &refusal, sizeof(refusal));
}

struct refusal refusal_from(const struct message *message)
{
	struct refusal refusal;

	memcpy(&refusal, message->data, sizeof(refusal));
	if ((unsigned int)refusal.kind > REFUSAL_NOTICE)
		refusal.kind = REFUSAL_NOTICE;
	refusal.is_minor = message->data[offsetof(struct refusal, is_minor)] != 0;
	refusal.is_rename = message->data[offsetof(struct refusal, is_rename)] != 0;
	refusal.tells_of_host = message->data[offsetof(struct refusal, tells_of_host)] != 0;
	refusal.subject[sizeof(refusal.subject) - 1] = '\0';
	refusal.rule[sizeof(refusal.rule) - 1] = '\0';
	refusal.remedy.option[sizeof(refusal.remedy.option) - 1] = '\0';
	refusal.remedy.text[sizeof(refusal.remedy.text) - 1] = '\0';
	return refusal;
}
