/* What the filter knows of a sandbox's connections to the sound server. It does no I/O. */
#pragma once

#include "proxy/sound/commands.h"
#include "proxy/sound/sound.h"

enum side {
	CLIENT,
	SERVER,
	SIDE_COUNT
};

/* One connection. */
struct session {
	struct sound *sound;
	struct evbuffer *from[SIDE_COUNT], *to[SIDE_COUNT];
	bool has_version;
};

struct stream {
	const struct session *session; /* NULL if this place is free. */
	enum direction direction;
	struct evbuffer *request; /* It waits here until the server confirms the device. */
	bool is_open;		  /* The rest is known, and the client has been told. */
	bool is_withheld;	  /* It has been moved to a monitor. */
	uint32_t channel;	  /* Its number in the connection. */
	uint32_t index;		  /* Its number in the server. */
};

/*
 * A request whose answer the filter reads. It goes out under a tag of the filter's own, so that a
 * client cannot pass another answer off as that one.
 */
struct question {
	const struct session *session; /* NULL if this place is free. */
	enum direction direction;
	uint32_t tag, clients_tag;
	struct stream *stream; /* The one that is being made; NULL for a list. */
};

#define OWN_TAGS 0x80000000U

struct sound {
	const struct sound_plan *plan;
	struct stream streams[SOUND_MOST_STREAMS];
	struct question questions[2 * SOUND_MOST_STREAMS];
	uint32_t tags_used;
	unsigned int refusals; /* Bit N: there has been a sound_refusal N. */
};

/* session_close() must follow in any case. */
bool session_open(struct session *session, struct sound *sound);
void session_close(struct session *session);

/* Handles the whole frames that have come from SIDE. False, here and below, ends the session. */
bool session_hear(struct session *session, enum side side);

/* In requests.c and answers.c. */
bool session_judge_request(struct session *session, struct packet *packet);
bool session_judge_answer(struct session *session, struct packet *packet);

bool session_refuse(struct session *session, uint32_t tag, enum pulse_error error);
uint32_t sound_next_tag(struct sound *sound);

/* STREAM may be NULL. */
void stream_forget(struct stream *stream);

/* These find only open streams. */
struct stream *session_stream(const struct session *session, enum direction direction,
			      uint32_t channel);
bool sound_has_stream(const struct sound *sound, enum direction direction, uint32_t index);
