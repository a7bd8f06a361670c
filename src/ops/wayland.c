#include "ops/wayland.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/socket.h"
#include "base/text.h"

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

	PATIENCE_SECONDS = 10,
	MOST_WORDS = 1024, /* libwayland's limit on one message. */
};

static const struct {
	const char *power, *interfaces;
} powers[] = {
	{"screen capture", "zwlr_screencopy_manager_v1 zwlr_export_dmabuf_manager_v1 "
			   "ext_image_copy_capture_manager_v1 zkde_screencast_unstable_v1"},
	{"clipboard control", "zwlr_data_control_manager_v1 ext_data_control_manager_v1"},
	{"virtual input", "zwp_virtual_keyboard_manager_v1 zwlr_virtual_pointer_manager_v1 "
			  "zwp_input_method_manager_v2 org_kde_kwin_fake_input"},
};

/* Requests that are sent together. Their texts are IDs, of at most 255 bytes. */
struct batch {
	uint32_t words[256];
	size_t count;
	size_t header;
};

static void put_word(struct batch *batch, uint32_t word)
{
	batch->words[batch->count++] = word;
	batch->words[batch->header + 1] += sizeof(word) << 16;
}

static void put_request(struct batch *batch, uint32_t object, uint32_t opcode)
{
	batch->header = batch->count;
	batch->words[batch->count++] = object;
	batch->words[batch->count++] = 8 << 16 | opcode;
}

static void put_text(struct batch *batch, const char *text)
{
	size_t size = strlen(text) + 1;

	put_word(batch, (uint32_t)size);
	for (size_t done = 0; done < size; done += sizeof(uint32_t)) {
		uint32_t word = 0;

		memcpy(&word, text + done, strnlen(text + done, sizeof(word)));
		put_word(batch, word);
	}
}

struct event {
	uint32_t object;
	uint32_t opcode;
	uint32_t words[MOST_WORDS + 1]; /* A zero follows them, so any text in them ends. */
};

static int receive(int connection, void *bytes, size_t size, struct error *err)
{
	ssize_t got = size ? TEMP_FAILURE_RETRY(recv(connection, bytes, size, MSG_WAITALL)) : 0;

	if (got == (ssize_t)size)
		return 0;
	if (got < 0 && errno == EAGAIN)
		return error_set(err, ETIMEDOUT, "the compositor has not answered in %d seconds",
				 PATIENCE_SECONDS);
	return error_set(err, EPIPE, "the compositor closed the connection");
}

static int read_event(int connection, struct event *event, struct error *err)
{
	uint32_t header[2] = {0};

	TRY(receive(connection, header, sizeof(header), err));

	size_t size = (header[1] >> 16) - sizeof(header);

	*event = (struct event){header[0], header[1] & 0xffff};
	if (size > MOST_WORDS * sizeof(uint32_t))
		return error_set(err, EPROTO, "the server does not speak Wayland");
	TRY(receive(connection, event->words, size, err));
	if (event->object == DISPLAY && event->opcode == DISPLAY_ERROR)
		return error_set(err, EPROTO, "the compositor refuses: %s",
				 (char *)&event->words[3]);
	return 0;
}

static int send_and_sync(int connection, struct batch *batch, uint32_t done, const int *fds,
			 size_t fd_count, struct error *err)
{
	put_request(batch, DISPLAY, DISPLAY_SYNC);
	put_word(batch, done);
	if (socket_send(connection, batch->words, batch->count * sizeof(uint32_t), fds, fd_count) <
	    0)
		return error_errno(err, "cannot write to the compositor");
	return 0;
}

static void name_powers(struct arena *arena, const text_list *offered, struct wayland_facts *facts)
{
	for (size_t i = 0; i < COUNT_OF(powers); i++) {
		text_list interfaces = text_split(arena, powers[i].interfaces, " ");
		bool has_power = false;

		LIST_EACH(interface, interfaces)
			has_power |= text_find(offered, *interface) != NULL;
		if (has_power)
			LIST_ADD(arena, facts->powers, powers[i].power);
	}
}

int wayland_survey(struct arena *arena, struct wayland_facts *facts, struct error *err)
{
	const struct timeval patience = {.tv_sec = PATIENCE_SECONDS};
	struct batch batch = {0};
	struct event event = {0};
	text_list offered = {0};

	setsockopt(facts->connection, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience));
	put_request(&batch, DISPLAY, DISPLAY_GET_REGISTRY);
	put_word(&batch, REGISTRY);
	TRY(send_and_sync(facts->connection, &batch, SURVEY_DONE, NULL, 0, err));
	while (event.object != SURVEY_DONE) {
		const char *interface = (char *)&event.words[2];

		TRY(read_event(facts->connection, &event, err));
		if (event.object != REGISTRY || event.opcode != REGISTRY_GLOBAL)
			continue;
		if (text_equal(interface, MANAGER_INTERFACE))
			facts->security_manager = event.words[0];
		LIST_ADD(arena, offered, arena_text(arena, interface));
	}
	name_powers(arena, &offered, facts);
	return 0;
}

int wayland_serve(const struct plan *plan, int listener, int *lifeline, struct error *err)
{
	AUTO_CLOSE int hang_up = -1;
	struct batch batch = {0};
	struct event event = {0};

	if (fd_pipe(&hang_up, lifeline) < 0)
		return error_errno(err, "cannot make a security context");
	put_request(&batch, REGISTRY, REGISTRY_BIND);
	put_word(&batch, plan->wayland.manager);
	put_text(&batch, MANAGER_INTERFACE);
	put_word(&batch, 1);
	put_word(&batch, MANAGER);
	put_request(&batch, MANAGER, MANAGER_CREATE_LISTENER);
	put_word(&batch, CONTEXT);
	put_request(&batch, CONTEXT, CONTEXT_SET_SANDBOX_ENGINE);
	put_text(&batch, "fortify");
	put_request(&batch, CONTEXT, CONTEXT_SET_APP_ID);
	put_text(&batch, plan->application);
	put_request(&batch, CONTEXT, CONTEXT_SET_INSTANCE_ID);
	put_text(&batch, plan->id);
	put_request(&batch, CONTEXT, CONTEXT_COMMIT);
	TRY(send_and_sync(plan->wayland.connection, &batch, COMMIT_DONE, (int[]){listener, hang_up},
			  2, err));
	while (event.object != COMMIT_DONE)
		TRY(read_event(plan->wayland.connection, &event, err));
	return 0;
}
