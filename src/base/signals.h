/* fortify's processes block every signal, and read those that they want. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

void signals_block_all(void);
/* A signalfd for all of them, which does not block; or -1. */
int signals_open(void);
/* The thread takes no signal, not even one that its starter has put off. False if there is none. */
bool signals_start_thread(pthread_t *thread, void *(*work)(void *), void *argument);
/* Lets that signal, which is blocked, have its effect on this process. */
void signals_suffer(int number);

/* Lets those through that ask a process to end, for a step that a file system could stall. */
void signals_allow_ending(void);
/* Whether one of those is pending. */
bool signals_ask_to_end(void);
/* Forgets those that are. */
void signals_drop_ending(void);
