#include "proxy/sound/commands.h"

#include <sys/param.h>

#include "base/arena.h"

/* By their numbers, with their names in PulseAudio's native-common.h. */
/* clang-format off */
static const struct command commands[] = {
	[PULSE_AUTH] = {TREAT_AUTHENTICATE, "NC"},
	[9]  = {TREAT_PASS, "P"},				/* SET_CLIENT_NAME */
	[82] = {TREAT_PASS, "LP"},				/* UPDATE_CLIENT_PROPLIST */
	[85] = {TREAT_PASS, "K"},				/* REMOVE_CLIENT_PROPLIST */

	[10] = {TREAT_PASS, "t"},				/* LOOKUP_SINK */
	[11] = {TREAT_PASS, "t"},				/* LOOKUP_SOURCE */
	[13] = {TREAT_PASS, ""},				/* STAT */
	[20] = {TREAT_PASS, ""},				/* GET_SERVER_INFO */
	[PULSE_GET_SINK_INFO] = {TREAT_PASS, "Lt"},
	[22] = {TREAT_PASS, ""},				/* GET_SINK_INFO_LIST */
	[PULSE_GET_SOURCE_INFO] = {TREAT_PASS, "Lt"},
	[24] = {TREAT_PASS, ""},				/* GET_SOURCE_INFO_LIST */
	[35] = {TREAT_PASS, "L"},				/* SUBSCRIBE */
	[88] = {TREAT_PASS, "Lt"},				/* GET_CARD_INFO */
	[89] = {TREAT_PASS, ""},				/* GET_CARD_INFO_LIST */

	/* A module's arguments can hold a password. The cache of samples is everyone's. */
	[25] = {TREAT_ANSWER_ABSENT},				/* GET_MODULE_INFO */
	[26] = {TREAT_ANSWER_EMPTY},				/* GET_MODULE_INFO_LIST */
	[27] = {TREAT_ANSWER_ABSENT},				/* GET_CLIENT_INFO */
	[28] = {TREAT_ANSWER_EMPTY},				/* GET_CLIENT_INFO_LIST */
	[33] = {TREAT_ANSWER_ABSENT},				/* GET_SAMPLE_INFO */
	[34] = {TREAT_ANSWER_EMPTY},				/* GET_SAMPLE_INFO_LIST */
	[18] = {TREAT_ANSWER_ABSENT},				/* PLAY_SAMPLE */

	/* Programs try these by habit, and do without. */
	[15] = {TREAT_REFUSE_QUIETLY},				/* CREATE_UPLOAD_STREAM */
	[87] = {TREAT_REFUSE_QUIETLY},				/* EXTENSION */

	[PULSE_CREATE_PLAYBACK_STREAM] = {TREAT_CREATE, "amDdL1LLLLv" "111111111P" "111111XF", PLAYING},
	[PULSE_DELETE_PLAYBACK_STREAM] = {TREAT_DELETE, "S", PLAYING},
	[12] = {TREAT_CHANNEL, "S", PLAYING},			/* DRAIN_PLAYBACK_STREAM */
	[14] = {TREAT_CHANNEL, "ST", PLAYING},			/* GET_PLAYBACK_LATENCY */
	[41] = {TREAT_CHANNEL, "S1", PLAYING},			/* CORK_PLAYBACK_STREAM */
	[42] = {TREAT_CHANNEL, "S", PLAYING},			/* FLUSH_PLAYBACK_STREAM */
	[43] = {TREAT_CHANNEL, "S", PLAYING},			/* TRIGGER_PLAYBACK_STREAM */
	[46] = {TREAT_CHANNEL, "St", PLAYING},			/* SET_PLAYBACK_STREAM_NAME */
	[60] = {TREAT_CHANNEL, "S", PLAYING},			/* PREBUF_PLAYBACK_STREAM */
	[72] = {TREAT_CHANNEL, "SLLLL11", PLAYING},		/* SET_PLAYBACK_STREAM_BUFFER_ATTR */
	[74] = {TREAT_CHANNEL, "SL", PLAYING},			/* UPDATE_PLAYBACK_STREAM_SAMPLE_RATE */
	[81] = {TREAT_CHANNEL, "SLP", PLAYING},			/* UPDATE_PLAYBACK_STREAM_PROPLIST */
	[84] = {TREAT_CHANNEL, "SK", PLAYING},			/* REMOVE_PLAYBACK_STREAM_PROPLIST */
	[29] = {TREAT_INDEX, "S", PLAYING},			/* GET_SINK_INPUT_INFO */
	[30] = {TREAT_LIST, "", PLAYING},			/* GET_SINK_INPUT_INFO_LIST */
	[37] = {TREAT_INDEX, "Sv", PLAYING},			/* SET_SINK_INPUT_VOLUME */
	[67] = {TREAT_INDEX, "SLt", PLAYING},			/* MOVE_SINK_INPUT */
	[69] = {TREAT_INDEX, "S1", PLAYING},			/* SET_SINK_INPUT_MUTE */

	/* MOVE_SOURCE_OUTPUT is missing: pipewire-pulse sends audio before it says where from. */
	[PULSE_CREATE_RECORD_STREAM] = {TREAT_CREATE, "amDdL1L" "111111111PO" "111Fv1111X", RECORDING},
	[PULSE_DELETE_RECORD_STREAM] = {TREAT_DELETE, "S", RECORDING},
	[47] = {TREAT_CHANNEL, "St", RECORDING},		/* SET_RECORD_STREAM_NAME */
	[57] = {TREAT_CHANNEL, "ST", RECORDING},		/* GET_RECORD_LATENCY */
	[58] = {TREAT_CHANNEL, "S1", RECORDING},		/* CORK_RECORD_STREAM */
	[59] = {TREAT_CHANNEL, "S", RECORDING},			/* FLUSH_RECORD_STREAM */
	[73] = {TREAT_CHANNEL, "SLL11", RECORDING},		/* SET_RECORD_STREAM_BUFFER_ATTR */
	[75] = {TREAT_CHANNEL, "SL", RECORDING},		/* UPDATE_RECORD_STREAM_SAMPLE_RATE */
	[80] = {TREAT_CHANNEL, "SLP", RECORDING},		/* UPDATE_RECORD_STREAM_PROPLIST */
	[83] = {TREAT_CHANNEL, "SK", RECORDING},		/* REMOVE_RECORD_STREAM_PROPLIST */
	[31] = {TREAT_INDEX, "S", RECORDING},			/* GET_SOURCE_OUTPUT_INFO */
	[32] = {TREAT_LIST, "", RECORDING},			/* GET_SOURCE_OUTPUT_INFO_LIST */
	[98] = {TREAT_INDEX, "Sv", RECORDING},			/* SET_SOURCE_OUTPUT_VOLUME */
	[99] = {TREAT_INDEX, "S1", RECORDING},			/* SET_SOURCE_OUTPUT_MUTE */
};
/* clang-format on */

static void read_formats(struct packet *packet, struct request *request)
{
	for (int left = packet_byte(packet); left > 0; left--) {
		packet_enter(packet, 'f');
		request->is_exclusive |= packet_byte(packet) != ENCODING_PCM;
		properties_sift(packet);
	}
}

static void read_value(struct packet *packet, char type, struct request *request)
{
	size_t size = 0;

	switch (type) {
	case 'S':
		request->stream = packet_number(packet);
		return;
	case 'D':
		request->device = packet_number(packet);
		return;
	case 'd':
		request->device_name = packet_text(packet);
		return;
	case 'O':
		request->overheard = packet_number(packet);
		return;
	case 'X':
		request->is_exclusive |= packet_flag(packet);
		return;
	case 'F':
		read_formats(packet, request);
		return;
	case 'P':
		properties_sift(packet);
		return;
	case 'K':
		properties_sift_keys(packet);
		return;
	case 'N':
		/* Without shared memory, the server opens no ring buffer for commands to go by. */
		request->version = packet_number(packet) & VERSION_MASK;
		packet_replace_number(packet, MIN(request->version, NEWEST_VERSION));
		return;
	case 'C':
		request->cookie = packet_blob(packet, &size);
		packet->is_broken |= size != COOKIE_SIZE;
		return;
	default:
		packet_skip(packet, (char[]){type, '\0'});
	}
}

/* A request points only at values that come before any property, and so do not move. */
bool request_read(struct packet *packet, struct request *request)
{
	static const struct command refused = {TREAT_REFUSE};

	*request = (struct request){.overheard = NO_INDEX};
	request->number = packet_number(packet);
	request->tag = packet_number(packet);
	request->command =
		request->number < COUNT_OF(commands) ? &commands[request->number] : &refused;
	if (!request->command->layout)
		return !packet->is_broken;
	for (const char *type = request->command->layout; *type; type++)
		read_value(packet, *type, request);
	packet_keep(packet);
	return !packet->is_broken && packet->read == packet->size;
}
