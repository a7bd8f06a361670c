#include "run/parser.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/message.h"
#include "base/search_path.h"
#include "helper/helper.h"

enum {
	PARSER_DONE = 1, /* The result is in the file. */
	PATIENCE_SECONDS = 30,
	END_PATIENCE_MS = 500,
};

struct parse_job {
	const struct parser *parser;
	const void *input;
	void *result;
	int file;
};

void parser_code_text(struct codec *codec, const char **text)
{
	codec_text(codec, text);
	codec->is_broken |= !*text;
}

void parser_code_texts(struct codec *codec, text_list *texts)
{
	CODE_LENGTH(codec, *texts);
	LIST_EACH(text, *texts)
		parser_code_text(codec, text);
}

static int serve(void *argument, int socket, struct error *err)
{
	const struct parse_job *job = argument;
	struct arena arena = {0};

	TRY(job->parser->parse(&arena, job->input, job->result, err));

	const struct bytes bytes = codec_encode(&arena, job->parser->layout, job->result);

	if (fd_write_all(job->file, bytes.start, bytes.size) < 0)
		return error_errno(err, "its parser cannot answer");
	message_send(socket, PARSER_DONE, 0);
	return 0;
}

static int await_answer(int socket, struct error *err)
{
	if (TEMP_FAILURE_RETRY(poll(&(struct pollfd){.fd = socket, .events = POLLIN}, 1,
				    PATIENCE_SECONDS * 1000)) <= 0)
		return error_set(err, ETIMEDOUT, "its parser has no answer after %d seconds",
				 PATIENCE_SECONDS);

	const int result = message_expect(socket, PARSER_DONE, NULL, err);

	return result == -EPIPE ? error_set(err, EPIPE, "its parser has died") : result;
}

int parser_run(struct arena *arena, const struct parser *parser, const char *path,
	       const void *input, void *result, struct error *err)
{
	if (path && !search_path_distrusts(path))
		return parser->parse(arena, input, result, err);

	AUTO_CLOSE int file = fd_from_bytes("", 0);
	AUTO_CLOSE int socket = -1;
	struct parse_job job = {.parser = parser, .input = input, .result = result, .file = file};

	if (file < 0)
		return error_errno(err, "cannot start its parser");

	const pid_t child = helper_start(&(struct helper_job){.role = ROLE_PARSER,
							      .serve = serve,
							      .argument = &job,
							      .kept = &file,
							      .kept_count = 1},
					 &socket, err);

	TRY(child);

	const int answer = await_answer(socket, err);

	process_kill(child, END_PATIENCE_MS);
	TRY(answer);
	lseek(file, 0, SEEK_SET);
	return codec_read(arena, parser->layout, file, result, err);
}
