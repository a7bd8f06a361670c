#include "bwrap/options.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/capability.h>

#include "base/fd.h"
#include "base/text.h"

enum {
	LARGEST_ARGUMENTS = 64 << 20
};

struct parser {
	struct bwrap_policy *bwrap;
	struct error *err;
	/* These wait for the option that they belong to. */
	int perms;
	int64_t size;
	size_t layers;
};

static bool starts_with(enum bwrap_id id, const char *word)
{
	return bwrap_table[id].placeholder && text_after(bwrap_table[id].placeholder, word);
}

bool bwrap_takes_descriptor(enum bwrap_id id)
{
	return starts_with(id, "FD");
}

int bwrap_count_sources(enum bwrap_id id)
{
	return id == BWRAP_OVERLAY ? 2 : starts_with(id, "SRC");
}

/* Returns what the first word should have been, or NULL if it is fine. */
static const char *read_number(struct bwrap_use *use)
{
	const char *text = use->words[0];
	cap_value_t capability = BWRAP_ALL_CAPABILITIES;

	if (bwrap_takes_descriptor(use->id))
		return text_to_number(text, INT_MAX, &use->number) ? NULL : "a descriptor's number";
	if (starts_with(use->id, "ID"))
		return text_to_number(text, UINT32_MAX - 1, &use->number) ? NULL : "a number";
	if (starts_with(use->id, "BYTES"))
		return text_to_number(text, INT64_MAX, &use->number) && use->number > 0
			       ? NULL
			       : "a number of bytes above 0";
	if (starts_with(use->id, "OCTAL")) {
		use->number = strtoll(text, NULL, 8);
		return *text && !text[strspn(text, "01234567")] && use->number <= 07777
			       ? NULL
			       : "an octal mode of at most 07777";
	}
	if (starts_with(use->id, "CAP")) {
		if (strcasecmp(text, "ALL") != 0 && cap_from_name(text, &capability) < 0)
			return "a capability, such as CAP_NET_RAW";
		use->number = capability;
	}
	if ((use->id == BWRAP_SETENV || use->id == BWRAP_UNSETENV) && (!*text || strchr(text, '=')))
		return "the name of a variable";
	return NULL;
}

static int attach_modifiers(struct parser *parser, struct bwrap_use *use)
{
	const enum bwrap_id id = use->id;
	const bool is_overlay =
		id == BWRAP_OVERLAY || id == BWRAP_TMP_OVERLAY || id == BWRAP_RO_OVERLAY;

	if (parser->perms != BWRAP_NO_PERMS && id != BWRAP_SIZE && !bwrap_table[id].takes_perms)
		return error_set(
			parser->err, EINVAL,
			"%s: the --perms before it needs --dir, --file, --tmpfs or --[ro-]bind-data",
			use->origin);
	if (parser->size && id != BWRAP_PERMS && id != BWRAP_TMPFS)
		return error_set(parser->err, EINVAL, "%s: the --size before it needs --tmpfs",
				 use->origin);
	if (parser->layers && id != BWRAP_OVERLAY_SRC && !is_overlay)
		return error_set(parser->err, EINVAL,
				 "%s: the --overlay-src before it needs an overlay", use->origin);
	if (is_overlay && parser->layers < (id == BWRAP_RO_OVERLAY ? 2U : 1U))
		return error_set(parser->err, EINVAL, "%s: it needs %s before it", use->origin,
				 id == BWRAP_RO_OVERLAY ? "two --overlay-src" : "an --overlay-src");

	use->perms = parser->perms;
	use->size = parser->size;
	parser->perms = id == BWRAP_PERMS  ? (int)use->number
			: id == BWRAP_SIZE ? parser->perms
					   : BWRAP_NO_PERMS;
	parser->size = id == BWRAP_SIZE ? use->number : id == BWRAP_PERMS ? parser->size : 0;
	parser->layers = id == BWRAP_OVERLAY_SRC ? parser->layers + 1 : 0;
	return 0;
}

static int find_option(const char *argument, enum bwrap_id *id, struct error *err)
{
	struct text_guess guess = {.typed = text_after(argument, "--") ? argument + 2 : ""};

	for (*id = 0; *id < BWRAP_COUNT; (*id)++)
		if (text_equal(bwrap_table[*id].name, guess.typed))
			return 0;
	for (size_t i = 0; i < BWRAP_COUNT; i++)
		text_guess_consider(&guess, bwrap_table[i].name);
	return error_set(err, EINVAL, "unknown option %s%s%s", argument,
			 guess.nearest ? "; the nearest is --" : "",
			 guess.nearest ? guess.nearest : "");
}

/* Moves *NEXT past one option. */
static int read_option(struct parser *parser, char *const **next, struct bwrap_use *use)
{
	struct arena *arena = &parser->bwrap->arena;
	struct bwrap_policy *bwrap = parser->bwrap;

	*use = (struct bwrap_use){.origin = *(*next)++};
	TRY(find_option(use->origin, &use->id, parser->err));

	const struct bwrap_option *option = &bwrap_table[use->id];
	const char **word = use->words;

	for (const char *rest = option->placeholder; rest; rest = strchr(rest + 1, ' ')) {
		if (!**next)
			return error_set(parser->err, EINVAL, "--%s needs %s", option->name,
					 option->placeholder);
		use->last_word = *word++ = *(*next)++;
		use->origin = arena_format(arena, "%s %s", use->origin,
					   text_quote(arena, use->last_word));
	}

	const char *wanted = read_number(use);

	if (wanted)
		return error_set(parser->err, EINVAL, "%s: that is not %s", use->origin, wanted);
	TRY(attach_modifiers(parser, use));
	if (bwrap->last[use->id] && use->id == BWRAP_ARGV0)
		return error_set(parser->err, EINVAL, "--argv0 may be given only once");
	if (bwrap->last[use->id] && option->replaces)
		LIST_ADD(arena, bwrap->warnings,
			 arena_format(arena, "%s replaces an earlier --%s", use->origin,
				      option->name));
	LIST_ADD(arena, bwrap->uses, *use);
	bwrap->last[use->id] = bwrap->uses.count;
	return 0;
}

static bool has_option(const struct parser *parser, char *const *next)
{
	return next && *next && **next == '-' && !text_equal(*next, "--") &&
	       !parser->bwrap->last[BWRAP_HELP] && !parser->bwrap->last[BWRAP_VERSION];
}

/* What follows the options there is ignored. */
static int read_descriptor(struct parser *parser, const struct bwrap_use *source)
{
	struct arena *arena = &parser->bwrap->arena;
	size_t size = 0;
	const char *bytes = fd_read_all(arena, (int)source->number, LARGEST_ARGUMENTS, &size);
	struct bwrap_use use;

	if (!bytes)
		return error_errno(parser->err, "%s: cannot read up to 64 MiB", source->origin);
	const text_list words = text_split_nuls(arena, bytes, size);

	for (char *const *next = (char *const *)words.items; has_option(parser, next);) {
		TRY(read_option(parser, &next, &use));
		if (use.id == BWRAP_ARGS)
			return error_set(parser->err, EINVAL, "%s: it cannot hold another --args",
					 source->origin);
	}
	return 0;
}

static int check_combinations(const struct bwrap_policy *bwrap, struct error *err)
{
	static const struct {
		enum bwrap_id option, other;
		bool needs;
	} pairs[] = {
		{.option = BWRAP_USERNS_BLOCK_FD, .other = BWRAP_UNSHARE_USER, .needs = true},
		{.option = BWRAP_USERNS_BLOCK_FD, .other = BWRAP_INFO_FD, .needs = true},
		{.option = BWRAP_DISABLE_USERNS, .other = BWRAP_UNSHARE_USER, .needs = true},
		{.option = BWRAP_DISABLE_USERNS, .other = BWRAP_USERNS_BLOCK_FD},
		{.option = BWRAP_USERNS, .other = BWRAP_UNSHARE_USER},
		{.option = BWRAP_USERNS, .other = BWRAP_UNSHARE_USER_TRY},
		{.option = BWRAP_USERNS, .other = BWRAP_UNSHARE_ALL},
		{.option = BWRAP_SECCOMP, .other = BWRAP_ADD_SECCOMP_FD},
		{.option = BWRAP_AS_PID_1, .other = BWRAP_LOCK_FILE},
	};

	for (size_t i = 0; i < COUNT_OF(pairs); i++)
		if (bwrap->last[pairs[i].option] && !bwrap->last[pairs[i].other] == pairs[i].needs)
			return error_set(err, EINVAL, "--%s %s --%s",
					 bwrap_table[pairs[i].option].name,
					 pairs[i].needs ? "needs" : "does not go with",
					 bwrap_table[pairs[i].other].name);
	return 0;
}

int bwrap_parse(char *const *arguments, struct bwrap_policy *policy, struct error *err)
{
	struct parser parser = {.bwrap = policy, .err = err, .perms = BWRAP_NO_PERMS};
	struct bwrap_use use;

	while (has_option(&parser, arguments)) {
		TRY(read_option(&parser, &arguments, &use));
		if (use.id == BWRAP_ARGS)
			TRY(read_descriptor(&parser, &use));
	}
	if (parser.bwrap->last[BWRAP_HELP] || parser.bwrap->last[BWRAP_VERSION])
		return 0;
	if (parser.layers)
		return error_set(err, EINVAL, "the last --overlay-src needs an overlay after it");
	for (arguments += text_equal(*arguments, "--"); *arguments; arguments++)
		LIST_ADD(&policy->arena, policy->command, *arguments);
	return check_combinations(parser.bwrap, err);
}
