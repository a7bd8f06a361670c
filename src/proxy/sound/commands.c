#include "proxy/sound/commands.h"

#include <sys/param.h>

#include "base/arena.h"

/* By their numbers, with their names in PulseAudio's native-common.h. */
/* clang-format off */
static const struct command commands[] = {
	[PULSE_AUTH] = {.treatment = TREAT_AUTHENTICATE, .layout = "NC"},
	[9]  = {.treatment = TREAT_PASS, .layout = "P"},				/* SET_CLIENT_NAME */
	[82] = {.treatment = TREAT_PASS, .layout = "LP"},				/* UPDATE_CLIENT_PROPLIST */
	[85] = {.treatment = TREAT_PASS, .layout = "K"},				/* REMOVE_CLIENT_PROPLIST */

	[10] = {.treatment = TREAT_PASS, .layout = "t"},				/* LOOKUP_SINK */
	[11] = {.treatment = TREAT_PASS, .layout = "t"},				/* LOOKUP_SOURCE */
	[13] = {.treatment = TREAT_PASS, .layout = ""},				/* STAT */
	[20] = {.treatment = TREAT_PASS, .layout = ""},				/* GET_SERVER_INFO */
	[PULSE_GET_SINK_INFO] = {.treatment = TREAT_PASS, .layout = "Lt"},
	[22] = {.treatment = TREAT_PASS, .layout = ""},				/* GET_SINK_INFO_LIST */
	[PULSE_GET_SOURCE_INFO] = {.treatment = TREAT_PASS, .layout = "Lt"},
	[24] = {.treatment = TREAT_PASS, .layout = ""},				/* GET_SOURCE_INFO_LIST */
	[35] = {.treatment = TREAT_PASS, .layout = "L"},				/* SUBSCRIBE */
	[88] = {.treatment = TREAT_PASS, .layout = "Lt"},				/* GET_CARD_INFO */
	[89] = {.treatment = TREAT_PASS, .layout = ""},				/* GET_CARD_INFO_LIST */

	/* A module's arguments can hold a password. The cache of samples is everyone's. */
	[25] = {.treatment = TREAT_ANSWER_ABSENT},				/* GET_MODULE_INFO */
	[26] = {.treatment = TREAT_ANSWER_EMPTY},				/* GET_MODULE_INFO_LIST */
	[27] = {.treatment = TREAT_ANSWER_ABSENT},				/* GET_CLIENT_INFO */
	[28] = {.treatment = TREAT_ANSWER_EMPTY},				/* GET_CLIENT_INFO_LIST */
	[33] = {.treatment = TREAT_ANSWER_ABSENT},				/* GET_SAMPLE_INFO */
	[34] = {.treatment = TREAT_ANSWER_EMPTY},				/* GET_SAMPLE_INFO_LIST */
	[18] = {.treatment = TREAT_ANSWER_ABSENT},				/* PLAY_SAMPLE */

	/* Programs try these by habit, and do without. */
	[15] = {.treatment = TREAT_REFUSE_QUIETLY},				/* CREATE_UPLOAD_STREAM */
	[87] = {.treatment = TREAT_REFUSE_QUIETLY},				/* EXTENSION */

	[PULSE_CREATE_PLAYBACK_STREAM] = {.treatment = TREAT_CREATE, .layout = "amDdL1LLLLv" "111111111P" "111111XF", .direction = PLAYING},
	[PULSE_DELETE_PLAYBACK_STREAM] = {.treatment = TREAT_DELETE, .layout = "S", .direction = PLAYING},
	[12] = {.treatment = TREAT_CHANNEL, .layout = "S", .direction = PLAYING},			/* DRAIN_PLAYBACK_STREAM */
	[14] = {.treatment = TREAT_CHANNEL, .layout = "ST", .direction = PLAYING},			/* GET_PLAYBACK_LATENCY */
	[41] = {.treatment = TREAT_CHANNEL, .layout = "S1", .direction = PLAYING},			/* CORK_PLAYBACK_STREAM */
	[42] = {.treatment = TREAT_CHANNEL, .layout = "S", .direction = PLAYING},			/* FLUSH_PLAYBACK_STREAM */
	[43] = {.treatment = TREAT_CHANNEL, .layout = "S", .direction = PLAYING},			/* TRIGGER_PLAYBACK_STREAM */
	[46] = {.treatment = TREAT_CHANNEL, .layout = "St", .direction = PLAYING},			/* SET_PLAYBACK_STREAM_NAME */
	[60] = {.treatment = TREAT_CHANNEL, .layout = "S", .direction = PLAYING},			/* PREBUF_PLAYBACK_STREAM */
	[72] = {.treatment = TREAT_CHANNEL, .layout = "SLLLL11", .direction = PLAYING},		/* SET_PLAYBACK_STREAM_BUFFER_ATTR */
	[74] = {.treatment = TREAT_CHANNEL, .layout = "SL", .direction = PLAYING},			/* UPDATE_PLAYBACK_STREAM_SAMPLE_RATE */
	[81] = {.treatment = TREAT_CHANNEL, .layout = "SLP", .direction = PLAYING},			/* UPDATE_PLAYBACK_STREAM_PROPLIST */
	[84] = {.treatment = TREAT_CHANNEL, .layout = "SK", .direction = PLAYING},			/* REMOVE_PLAYBACK_STREAM_PROPLIST */
	[29] = {.treatment = TREAT_INDEX, .layout = "S", .direction = PLAYING},			/* GET_SINK_INPUT_INFO */
	[30] = {.treatment = TREAT_LIST, .layout = "", .direction = PLAYING},			/* GET_SINK_INPUT_INFO_LIST */
	[37] = {.treatment = TREAT_INDEX, .layout = "Sv", .direction = PLAYING},			/* SET_SINK_INPUT_VOLUME */
	[67] = {.treatment = TREAT_INDEX, .layout = "SLt", .direction = PLAYING},			/* MOVE_SINK_INPUT */
	[69] = {.treatment = TREAT_INDEX, .layout = "S1", .direction = PLAYING},			/* SET_SINK_INPUT_MUTE */

	/* MOVE_SOURCE_OUTPUT is missing: pipewire-pulse sends audio before it says where from. */
	[PULSE_CREATE_RECORD_STREAM] = {.treatment = TREAT_CREATE, .layout = "amDdL1L" "111111111PO" "111Fv1111X", .direction = RECORDING},
	[PULSE_DELETE_RECORD_STREAM] = {.treatment = TREAT_DELETE, .layout = "S", .direction = RECORDING},
	[47] = {.treatment = TREAT_CHANNEL, .layout = "St", .direction = RECORDING},		/* SET_RECORD_STREAM_NAME */
	[57] = {.treatment = TREAT_CHANNEL, .layout = "ST", .direction = RECORDING},		/* GET_RECORD_LATENCY */
	[58] = {.treatment = TREAT_CHANNEL, .layout = "S1", .direction = RECORDING},		/* CORK_RECORD_STREAM */
	[59] = {.treatment = TREAT_CHANNEL, .layout = "S", .direction = RECORDING},			/* FLUSH_RECORD_STREAM */
	[73] = {.treatment = TREAT_CHANNEL, .layout = "SLL11", .direction = RECORDING},		/* SET_RECORD_STREAM_BUFFER_ATTR */
	[75] = {.treatment = TREAT_CHANNEL, .layout = "SL", .direction = RECORDING},		/* UPDATE_RECORD_STREAM_SAMPLE_RATE */
	[80] = {.treatment = TREAT_CHANNEL, .layout = "SLP", .direction = RECORDING},		/* UPDATE_RECORD_STREAM_PROPLIST */
	[83] = {.treatment = TREAT_CHANNEL, .layout = "SK", .direction = RECORDING},		/* REMOVE_RECORD_STREAM_PROPLIST */
	[31] = {.treatment = TREAT_INDEX, .layout = "S", .direction = RECORDING},			/* GET_SOURCE_OUTPUT_INFO */
	[32] = {.treatment = TREAT_LIST, .layout = "", .direction = RECORDING},			/* GET_SOURCE_OUTPUT_INFO_LIST */
	[98] = {.treatment = TREAT_INDEX, .layout = "Sv", .direction = RECORDING},			/* SET_SOURCE_OUTPUT_VOLUME */
	[99] = {.treatment = TREAT_INDEX, .layout = "S1", .direction = RECORDING},			/* SET_SOURCE_OUTPUT_MUTE */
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
	static const struct command refused = {.treatment = TREAT_REFUSE};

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
