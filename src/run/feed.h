/*
 * What a launcher has for fortify watch. Refusals and questions are limited in number, so it keeps
 * them all, and each watcher reads at its own pace.
 */
#pragma once

#include <stdbool.h>

#include "base/arena.h"

struct feed_item {
	int type; /* Of its control message; 0 for a question that is settled. */
	int question;
	const char *text;
};

/* A zeroed one is empty. */
struct feed {
	struct arena arena;
	LIST(struct feed_item) items;
};

void feed_add_refusal(struct feed *feed, const char *text);
void feed_add_question(struct feed *feed, int number, const char *rule, const char *subject);
void feed_add_answer(struct feed *feed, int number, const char *answer);

/* Sends as much after the first *TOLD items as SOCKET takes at once. False if it is broken. */
bool feed_tell(const struct feed *feed, int socket, size_t *told);
