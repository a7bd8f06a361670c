/* The little of Wayland's wire protocol that it takes to make a security context. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

#define MANAGER_INTERFACE "wp_security_context_manager_v1"

/* Objects, in the order in which they are made. */
enum {
	DISPLAY = 1,
	REGISTRY,
	SURVEY_DONE,
	MANAGER,
	CONTEXT,
	COMMIT_DONE,
};

enum {
	DISPLAY_SYNC = 0,
	DISPLAY_GET_REGISTRY = 1,
	DISPLAY_ERROR = 0,
	REGISTRY_BIND = 0,
	REGISTRY_GLOBAL = 0,
	MANAGER_CREATE_LISTENER = 1,
	CONTEXT_SET_SANDBOX_ENGINE = 1,
	CONTEXT_SET_APP_ID = 2,
	CONTEXT_SET_INSTANCE_ID = 3,
	CONTEXT_COMMIT = 4,

	WAYLAND_PATIENCE_SECONDS = 10,
	WAYLAND_MOST_WORDS = 1024, /* libwayland's limit on one message. */
};

/* Requests that are sent together. Their texts are IDs, of at most 255 bytes. */
struct wayland_batch {
	uint32_t words[256];
	size_t count;
	size_t header;
};

struct wayland_event {
	uint32_t object;
	uint32_t opcode;
	uint32_t words[WAYLAND_MOST_WORDS + 1]; /* A zero follows them, so any text in them ends. */
};

void wayland_put_request(struct wayland_batch *batch, uint32_t object, uint32_t opcode);
void wayland_put_word(struct wayland_batch *batch, uint32_t word);
void wayland_put_text(struct wayland_batch *batch, const char *text);
/* The object DONE gets an event once the compositor has dealt with the BATCH. */
int wayland_send_and_sync(int connection, struct wayland_batch *batch, uint32_t done,
			  const int *fds, size_t fd_count, struct error *err);
/* The compositor's own errors are failures. */
int wayland_read_event(int connection, struct wayland_event *event, struct error *err);
