/*
 * Reads a sidecar's output, some of which the command chooses, in a confined helper. The launcher
 * gets only records of a fixed size. The helper starts with the first output.
 */
#pragma once

#include "base/message.h"
#include "base/process.h"
#include "base/refusal.h"

struct launcher;

enum {
	LOG_LINE_SIZE = 1024 /* With its NUL. A longer line comes in pieces. */
};

enum log_message {
	LOG_LINE = 1, /* A text for the user. */
	LOG_WARNING,  /* Likewise. */
	LOG_REFUSAL,
	LOG_RECORD, /* One of the feature's own. */
	LOG_END,
};

/*
 * Runs in the helper, on its copy of the LAUNCHER, and sends what LINE says on SOCKET. Returns
 * whether the user is to see the line itself.
 */
typedef bool log_parser(const struct launcher *launcher, int socket, const char *line);

struct log_reader {
	int pipe;	   /* It does not block. -1 after its end. */
	int socket;	   /* -1 unless the helper runs. */
	log_parser *parse; /* Or NULL. */
	const struct launcher *launcher;
	struct helpers helpers;
};

/* What to poll for input; -1 after the end. */
int log_reader_fd(const struct log_reader *reader);
/* Never waits. Returns whether there is a MESSAGE; its texts must still be ended by the caller. */
int log_reader_next(struct log_reader *reader, struct message *message, struct error *err);
/* Has the output end with what has been written so far. */
int log_reader_finish(struct log_reader *reader, struct error *err);
void log_reader_close(struct log_reader *reader);

/* For a parser. */
void log_send_text(int socket, enum log_message type, int value, const char *text);
void log_send_refusal(int socket, struct refusal refusal);
