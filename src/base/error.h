/* How failures travel: a negative errno as the result, and the words in the caller's record. */
#pragma once

#include <stdbool.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, format_index + 1)))

/* Returns from the calling function if CALL fails. It is not for one that returns -1 and sets
 * errno. */
#define TRY(call)                                                                                  \
	do {                                                                                       \
		int try_result = (call);                                                           \
		if (try_result < 0)                                                                \
			return try_result;                                                         \
	} while (0)

/* The failures that someone further up treats differently from the rest. */
enum error_kind {
	ERROR_GENERAL,
	ERROR_USAGE,	    /* An option or a profile is wrong. */
	ERROR_NAMESPACES,   /* The host refuses user namespaces. */
	ERROR_ID_MAPPING,   /* Root's sandbox cannot be moved to an unprivileged UID. */
	ERROR_ABSENT,	    /* A desktop service is not there. */
	ERROR_EXEC,	    /* The sandbox stood, but its command could not be executed. */
	ERROR_HOST_CHANGED, /* A path was replaced or deleted after it had been looked up. */
	ERROR_NAME_TAKEN,   /* A running sandbox has that name. */
	ERROR_PROC,	    /* The host refuses a new /proc. */
	ERROR_FUSE,	    /* The host refuses a FUSE mount. */
	ERROR_COPY,	    /* A private copy of a guarded directory cannot be made. */
	ERROR_RESCUE,	    /* There is no place on the disk for the files of --rescue. */
	ERROR_FULL_DISK,    /* There is no room for a placeholder, or for its record. */
	ERROR_FULL_STATE,   /* There is no room for a path of --persist. */
};

/* Holds no pointers, so that one process can send it to another as it is. */
struct error {
	int code;
	enum error_kind kind;
	bool is_from_call; /* The code is a failed call's errno, and not of our choosing. */
	char text[1024];
	char remedy[1024];
};

/*
 * All of these return the negated code. A message too long for the record loses its middle, since
 * the thing comes first and the cause last.
 */
int error_set(struct error *err, int code, const char *format, ...) PRINTF_LIKE(3);

/* Takes the code from errno and appends its description. */
int error_errno(struct error *err, const char *format, ...) PRINTF_LIKE(2);

/* Puts "CONTEXT: " before the text. */
int error_context(struct error *err, const char *context);

int error_remedy(struct error *err, const char *format, ...) PRINTF_LIKE(2);
/* Adds the text and the remedy of MORE to those of ERR, if they are new. An empty ERR becomes MORE.
 */
int error_append(struct error *err, const struct error *more);
int error_classify(struct error *err, enum error_kind kind);

/* One of the kinds that docs/embedding.md lists for the event "failed". */
const char *error_kind_name(const struct error *err);

/* Whether a call that has failed with this errno says nothing of its subject, and may work later.
 */
bool error_may_pass(int code);
/* Whether it says that the disk, or the caller's quota, is full. */
bool error_is_full_disk(int code);
