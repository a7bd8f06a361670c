/* One description of the layout, code_plan(), serves both directions. */
#include "plan/codec.h"

#include <errno.h>
#include <string.h>

#include "base/text.h"
#include "version.h"

struct codec {
	struct arena *arena;
	char *output;	   /* NULL while only measuring, or decoding. */
	const char *input; /* NULL unless decoding. */
	size_t size, done;
	bool broken;
};

static void code_bytes(struct codec *codec, void *value, size_t size)
{
	codec->broken |= codec->input && size > codec->size - codec->done;
	if (codec->broken)
		return;
	if (codec->input)
		memcpy(value, codec->input + codec->done, size);
	else if (codec->output)
		memcpy(codec->output + codec->done, value, size);
	codec->done += size;
}

#define CODE(codec, value) code_bytes(codec, &(value), sizeof(value))

/* Each of COUNT things takes at least a byte, which bounds what a wrong count can cost. */
static size_t code_count(struct codec *codec, size_t count)
{
	CODE(codec, count);
	codec->broken |= codec->input && count > codec->size - codec->done;
	return codec->broken ? 0 : count;
}

/* SIZE counts the NUL that follows the bytes, so that 0 can stand for NULL. */
static void code_blob(struct codec *codec, const char **bytes, size_t size)
{
	size = code_count(codec, *bytes ? size + 1 : 0);
	if (codec->input)
		*bytes = size ? arena_alloc(codec->arena, size) : NULL;
	if (size && *bytes)
		code_bytes(codec, (void *)*bytes, size - 1);
}

static void code_text(struct codec *codec, const char **text)
{
	code_blob(codec, text, *text ? strlen(*text) : 0);
}

/* Afterwards the list has its items, which are zeroed if it is being decoded. */
#define CODE_LENGTH(codec, list)                                                                   \
	((list).count = code_count(codec, (list).count),                                           \
	 (list).items = (codec)->input ? arena_alloc((codec)->arena,                               \
						     ((list).count + 1) *                          \
							     sizeof(__typeof__(*(list).items)))    \
				       : (list).items)

static void code_mount(struct codec *codec, struct mount_op *op)
{
	CODE(codec, op->kind);
	CODE(codec, op->rank);
	CODE(codec, op->size);
	CODE(codec, op->mode);
	CODE(codec, op->read_only);
	CODE(codec, op->devices);
	CODE(codec, op->is_directory);
	CODE(codec, op->is_scratch);
	CODE(codec, op->is_optional);
	CODE(codec, op->is_watched);
	CODE(codec, op->is_carried);
	CODE(codec, op->allows_sockets);
	code_text(codec, &op->target);
	code_text(codec, &op->origin);
	if (op->kind == MOUNT_FILE)
		code_blob(codec, &op->source, op->size);
	else
		code_text(codec, &op->source);
}

static void code_rules(struct codec *codec, struct plan *plan)
{
	CODE(codec, plan->calls.allowed_families);
	CODE(codec, plan->calls.denied_families);
	CODE_LENGTH(codec, plan->calls.allowed);
	LIST_EACH(call, plan->calls.allowed)
		CODE(codec, *call);
	CODE_LENGTH(codec, plan->calls.denied);
	LIST_EACH(call, plan->calls.denied)
		CODE(codec, *call);
	CODE(codec, plan->relay.is_used);
	CODE(codec, plan->relay.only_observes);
	CODE_LENGTH(codec, plan->relay.host_ports);
	LIST_EACH(port, plan->relay.host_ports)
		CODE(codec, *port);
	CODE_LENGTH(codec, plan->command_rules);
	LIST_EACH(rule, plan->command_rules) {
		CODE(codec, rule->action);
		code_text(codec, &rule->program);
		code_text(codec, &rule->origin);
		CODE_LENGTH(codec, rule->words);
		LIST_EACH(word, rule->words)
			code_text(codec, word);
		CODE_LENGTH(codec, rule->files);
		LIST_EACH(file, rule->files)
			CODE(codec, *file);
	}
}

static void code_plan(struct codec *codec, struct plan *plan)
{
	const char *version = FORTIFY_VERSION;

	code_text(codec, &version);
	codec->broken |= !text_equal(version, FORTIFY_VERSION);
	CODE(codec, plan->ids.uid);
	CODE(codec, plan->ids.gid);
	CODE(codec, plan->host_network);
	CODE(codec, plan->filter);
	CODE(codec, plan->landlock);
	CODE(codec, plan->checks_access);
	CODE(codec, plan->waits);
	CODE(codec, plan->umask);
	CODE(codec, plan->new_session);
	CODE(codec, plan->linger_ms);
	CODE(codec, plan->lends_namespace);
	CODE(codec, plan->has_own_proc);
	CODE(codec, plan->reports_usage);
	CODE(codec, plan->monitored);
	CODE(codec, plan->limits.timeout_ms);
	CODE(codec, plan->limits.per_process);
	CODE(codec, plan->limits.tmpfs_size);
	code_rules(codec, plan);
	code_text(codec, &plan->hostname);
	code_text(codec, &plan->directory);
	code_text(codec, &plan->directory_origin);
	CODE_LENGTH(codec, plan->mounts);
	LIST_EACH(op, plan->mounts)
		code_mount(codec, op);
	CODE_LENGTH(codec, plan->command);
	LIST_EACH(word, plan->command)
		code_text(codec, word);
	CODE_LENGTH(codec, plan->variables);
	LIST_EACH(variable, plan->variables) {
		code_text(codec, &variable->name);
		code_text(codec, &variable->value);
	}
	CODE_LENGTH(codec, plan->kept_fds);
	LIST_EACH(fd, plan->kept_fds)
		CODE(codec, *fd);
}

const char *codec_encode(struct arena *arena, const struct plan *plan, size_t *size)
{
	struct plan copy = *plan;
	struct codec codec = {0};

	code_plan(&codec, &copy);
	*size = codec.done;
	codec = (struct codec){.output = arena_alloc(arena, *size)};
	code_plan(&codec, &copy);
	return codec.output;
}

int codec_decode(const char *bytes, size_t size, struct plan *plan, struct error *err)
{
	struct codec codec = {.arena = &plan->arena, .input = bytes, .size = size};

	code_plan(&codec, plan);
	if (!codec.broken && codec.done == size && plan->filter < FILTER_VARIANTS)
		return 0;
	error_set(err, EPROTO,
		  "the fortify that runs as the other UID cannot read this one's plan");
	return error_remedy(err, "make both the same version; that one is " FORTIFY_VERSION);
}
