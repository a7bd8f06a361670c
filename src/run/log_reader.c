#include "run/log_reader.h"

#include <poll.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/fd.h"
#include "helper/helper.h"

static const struct message_rule messages[] = {
	{.type = LOG_LINE, .phases = PHASE_ONLY},    {.type = LOG_WARNING, .phases = PHASE_ONLY},
	{.type = LOG_REFUSAL, .phases = PHASE_ONLY}, {.type = LOG_RECORD, .phases = PHASE_ONLY},
	{.type = LOG_END, .phases = PHASE_ONLY},     {0},
};

struct line {
	char text[LOG_LINE_SIZE];
	size_t length;
};

void log_send_text(int socket, enum log_message type, int value, const char *text)
{
	message_send_data(socket, (int)type, value, text, strnlen(text, LOG_LINE_SIZE - 1));
}

void log_send_refusal(int socket, struct refusal refusal)
{
	message_send_data(socket, LOG_REFUSAL, 0, &refusal, sizeof(refusal));
}

static void end_line(const struct log_reader *reader, int socket, struct line *line)
{
	line->text[line->length] = '\0';
	line->length = 0;
	if (*line->text && (!reader->parse || reader->parse(reader->launcher, socket, line->text)))
		log_send_text(socket, LOG_LINE, 0, line->text);
}

/* Another process may still hold the pipe's other end, so the launcher says when it is over. */
static int serve(void *self, int socket, struct error *err)
{
	const struct log_reader *reader = self;
	struct pollfd polled[] = {{.fd = reader->pipe, .events = POLLIN},
				  {.fd = socket, .events = POLLIN}};
	struct line line = {0};
	char bytes[4096];
	ssize_t size = 0;

	do {
		poll(polled, COUNT_OF(polled), -1);
		size = read(reader->pipe, bytes, sizeof(bytes));
		for (ssize_t i = 0; i < size; i++) {
			if (bytes[i] != '\n')
				line.text[line.length++] = bytes[i];
			if (bytes[i] == '\n' || line.length == sizeof(line.text) - 1)
				end_line(reader, socket, &line);
		}
	} while (size > 0 || (size < 0 && !polled[1].revents));
	end_line(reader, socket, &line);
	message_send(socket, LOG_END, 0);
	return 0;
}

/* Call this when the pipe has output, or is to get no more. */
static int start_or_close(struct log_reader *reader, struct error *err)
{
	int waiting = 0;

	if (ioctl(reader->pipe, FIONREAD, &waiting) < 0 || waiting == 0) {
		log_reader_close(reader);
		return 0;
	}
	TRY(helper_start(&(struct helper_job){.role = ROLE_LOG_READER,
					      .serve = serve,
					      .argument = reader,
					      .kept = &reader->pipe,
					      .kept_count = 1,
					      .group = &reader->helpers},
			 &reader->socket, err));
	return 0;
}

int log_reader_fd(const struct log_reader *reader)
{
	return reader->socket >= 0 ? reader->socket : reader->pipe;
}

int log_reader_next(struct log_reader *reader, struct message *message, struct error *err)
{
	if (poll(&(struct pollfd){.fd = log_reader_fd(reader), .events = POLLIN}, 1, 0) <= 0)
		return false;
	if (reader->socket < 0)
		return start_or_close(reader, err);
	TRY(message_receive(reader->socket, messages, PHASE_ONLY, message, err));
	if (message->type == LOG_END)
		log_reader_close(reader);
	return message->type != LOG_END;
}

int log_reader_finish(struct log_reader *reader, struct error *err)
{
	if (reader->socket < 0)
		TRY(start_or_close(reader, err));
	shutdown(reader->socket, SHUT_WR);
	return 0;
}

void log_reader_close(struct log_reader *reader)
{
	fd_close(&reader->pipe);
	fd_close(&reader->socket);
	helpers_end(&reader->helpers);
}
