#include "run/news.h"

#include <errno.h>
#include <string.h>

#include "run/control_protocol.h"

static void add(struct news *news, enum control_message type, int question, const char *text)
{
	LIST_ADD(&news->arena, news->items,
		 (struct news_item){.type = (int)type, .question = question, .text = text});
}

void news_add_refusal(struct news *news, const char *text)
{
	add(news, CONTROL_REFUSED, 0, arena_text(&news->arena, text));
}

void news_add_question(struct news *news, int number, const char *rule, const char *subject)
{
	add(news, CONTROL_ASKED, number, arena_format(&news->arena, "%s %s", rule, subject));
}

void news_add_answer(struct news *news, int number, const char *answer)
{
	LIST_EACH(item, news->items)
		if (item->question == number)
			item->type = 0;
	add(news, CONTROL_SETTLED, number, arena_text(&news->arena, answer));
}

bool news_tell(const struct news *news, int socket, size_t *told)
{
	for (; *told < news->items.count; ++*told) {
		const struct news_item *item = &news->items.items[*told];

		if (item->type && message_send_data(socket, item->type, item->question, item->text,
						    strnlen(item->text, sizeof(struct error))) < 0)
			return errno == EAGAIN;
	}
	return true;
}
