/*
 * A person who starts fortify from a menu sees no standard error, so its lines also become desktop
 * notifications. Like standard error, this holds for the whole process.
 */
#pragma once

/* Asks for them. Its value is their title. */
#define NOTIFY_VARIABLE "FORTIFY_NOTIFY"

/* Finds out whether they are wanted. If not, the functions below do nothing. */
void notify_open(void);

/* These never wait. After a flush, no descriptor of the notifier's is open. */
void notify_say(const char *line);
void notify_flush(void);

/* Waits a few seconds at most for the desktop to take what has been said. */
void notify_close(void);
