#include "run/feed.h"

#include <errno.h>
#include <string.h>

#include "run/control_protocol.h"

static void add(struct feed *feed, enum control_message type, int question, const char *text)
{
	LIST_ADD(&feed->arena, feed->items,
		 (struct feed_item){.type = (int)type, .question = question, .text = text});
}

void feed_add_refusal(struct feed *feed, const char *text)
{
	add(feed, CONTROL_REFUSED, 0, arena_text(&feed->arena, text));
}

void feed_add_question(struct feed *feed, int number, const char *rule, const char *subject)
{
	add(feed, CONTROL_ASKED, number, arena_format(&feed->arena, "%s %s", rule, subject));
}

void feed_add_answer(struct feed *feed, int number, const char *answer)
{
	LIST_EACH(item, feed->items)
		if (item->question == number)
			item->type = 0;
	add(feed, CONTROL_SETTLED, number, arena_text(&feed->arena, answer));
}

bool feed_tell(const struct feed *feed, int socket, size_t *told)
{
	for (; *told < feed->items.count; ++*told) {
		const struct feed_item *item = &feed->items.items[*told];

		if (item->type && message_send_data(socket, item->type, item->question, item->text,
						    strnlen(item->text, sizeof(struct error))) < 0)
			return errno == EAGAIN;
	}
	return true;
}
