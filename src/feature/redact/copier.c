/* Reads one file, and has a helper make its copy. */
#include "feature/redact/copier.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/search_path.h"
#include "base/text.h"
#include "feature/redact/secret.h"
#include "probe/resolve.h"
#include "run/parser.h"

enum {
	LARGEST_SETTINGS = 1 << 20
};

const char *copier_absolute(struct copier *copier, const char *typed, const char *directory)
{
	const char *path =
		path_absolute(copier->arena, typed, directory, copier->facts->caller.home);

	return path ? path_clean(copier->arena, path) : NULL;
}

/* A list of patterns, or a template, has no keys to go by. */
static const char *without_token_lines(struct arena *arena, const char *text)
{
	text_list kept = {0};

	for (size_t length = 0; *text; text += length) {
		length = strcspn(text, "\n");
		length += text[length] == '\n';

		const char *line = redact_urls(arena, arena_copy(arena, text, length));

		if (!redact_finds_token(line))
			LIST_ADD(arena, kept, line);
	}
	return text_join(arena, &kept, "");
}

/* A private key may lie in the same file. */
static const char *only_certificates(struct arena *arena, const char *text)
{
	static const char *const labels[] = {"CERTIFICATE-----", "TRUSTED CERTIFICATE-----",
					     "X509 CERTIFICATE-----"};
	text_list kept = {0};

	for (; (text = strstr(text, "-----BEGIN ")); text++) {
		for (size_t i = 0; i < COUNT_OF(labels); i++) {
			const char *body = text_after(text + strlen("-----BEGIN "), labels[i]);
			const char *end =
				body ? text_after(body + strcspn(body, "-"), "-----END ") : NULL;

			if (end && (end = text_after(end, labels[i])))
				LIST_ADD(arena, kept,
					 arena_format(arena, "%.*s\n", (int)(end - text), text));
		}
	}
	return text_join(arena, &kept, "");
}

/* Lines of OpenSSH's public keys, with or without a signer's name in front. */
static const char *only_public_keys(struct arena *arena, const char *text)
{
	const text_list lines = text_split(arena, text, "\n");
	text_list kept = {0};

	LIST_EACH(line, lines)
		if (strstr(*line, " AAAA") && (strstr(*line, "ssh-") || strstr(*line, "ecdsa-")))
			LIST_ADD(arena, kept, arena_format(arena, "%s\n", *line));
	return text_join(arena, &kept, "");
}

/* Where TYPED leads as a value in the file at PATH, or NULL. */
static const char *locate_ca_path(struct copier *copier, const struct format *format,
				  const char *path, const char *typed)
{
	const char *in_home = text_after(typed, "${HOME}/");

	for (int i = 0; i < format->levels_up; i++)
		path = path_parent(copier->arena, path);
	return in_home ? copier_absolute(copier, in_home, copier->facts->caller.home)
		       : copier_absolute(copier, typed, format->levels_up ? path : NULL);
}

struct copy_order {
	const struct redacted *file;
	struct settings_file original;
	struct variables variables;
};

static int make_copy(struct arena *arena, const void *input, void *result, struct error *err)
{
	const struct copy_order *order = input;
	struct settings_copy *copy = result;

	if (order->file->holds_certificates)
		copy->text = only_certificates(arena, order->original.bytes);
	else if (order->file->holds_public_keys)
		copy->text = only_public_keys(arena, order->original.bytes);
	else if (order->file->holds_no_settings)
		copy->text = without_token_lines(arena, order->original.bytes);
	else
		return filter_settings(arena, &order->original, &order->variables, copy, err);
	return 0;
}

static void code_copy(struct codec *codec, void *value)
{
	struct settings_copy *copy = value;

	parser_code_text(codec, &copy->text);
	codec_flag(codec, &copy->lacks_secrets);
	codec_flag(codec, &copy->has_rules);
	codec_flag(codec, &copy->lacks_limits);
	parser_code_texts(codec, &copy->ca_paths);
}

/* A helper has no variables of its own. It gets those that a copy may show. */
static char *const *without_secrets(struct arena *arena, char *const *variables)
{
	LIST(char *) kept = {0};

	for (; *variables; variables++) {
		const char *name = arena_copy(arena, *variables, strcspn(*variables, "="));

		LIST_ADD(arena, kept,
			 redact_names_secret(name) ? arena_format(arena, "%s=", name)
						   : arena_text(arena, *variables));
	}
	return kept.items;
}

static int read_copy(struct copier *copier, const struct format *format, struct redacted *file,
		     struct error *err)
{
	static const struct parser copying = {.parse = make_copy, .layout = code_copy};
	AUTO_ARENA struct arena arena = {0};
	struct copy_order order = {
		.file = file, .original.format = format, .variables = copier->variables};
	struct settings_copy copy = {0};

	if (file->host.error)
		return error_set(err, file->host.error, "%s", strerror(file->host.error));
	if (!S_ISREG(file->host.mode))
		return error_set(err, EINVAL, "it is not a regular file");

	AUTO_CLOSE int fd = fd_open_exact(file->host.path, O_RDONLY | O_NONBLOCK);

	order.original.bytes =
		fd < 0 ? NULL : fd_read_all(&arena, fd, LARGEST_SETTINGS, &order.original.size);
	if (!order.original.bytes)
		return error_set(err, errno, "%s",
				 errno == EFBIG ? "it is larger than 1 MiB" : strerror(errno));
	if (format && format->expands_variables && search_path_distrusts(file->host.path))
		order.variables.callers = without_secrets(&arena, order.variables.callers);
	TRY(parser_run(copier->arena, &copying, file->host.path, &order, &copy, err));
	LIST_EACH(typed, copy.ca_paths) {
		const char *inside =
			format ? locate_ca_path(copier, format, file->inside, *typed) : NULL;

		if (inside)
			LIST_ADD(copier->arena, copier->ca_paths,
				 (struct ca_path){.setting = file->setting, .path = inside});
	}
	file->text = copy.text;
	file->has_secrets = copy.lacks_secrets;
	file->lacks_limits = copy.lacks_limits;
	file->only_hides = format && format->is_for_rules && !copy.has_rules;
	return 0;
}

/* A link to /dev/null switches a file off. */
bool copier_add(struct copier *copier, const struct format *format, struct redacted file)
{
	struct error err;

	LIST_EACH(earlier, redact_facts(copier->facts)->files)
		if (text_equal(earlier->inside, file.inside) &&
		    text_equal(earlier->host.path, file.host.path))
			return false;
	if (text_equal(file.host.path, "/dev/null"))
		return false;
	if (!copier_is_absent(&file.host)) {
		file.has_unknown_format = !format && !file.holds_no_settings;
		if (!file.has_unknown_format && read_copy(copier, format, &file, &err) < 0)
			file.problem = arena_text(copier->arena, err.text);
	}
	LIST_ADD(copier->arena, redact_facts_to_fill(copier->facts)->files, file);
	return file.text;
}

void copier_add_certificates(struct copier *copier, const struct ca_path *named)
{
	struct arena *arena = copier->arena;
	struct redacted file = {.setting = named->setting,
				.inside = named->path,
				.host = resolve_path(arena, named->path),
				.is_named_by_another = true,
				.holds_no_settings = true,
				.holds_certificates = true};

	if (file.host.error || !S_ISDIR(file.host.mode)) {
		if (copier->named_count++ < MOST_NAMED)
			copier_add(copier, NULL, file);
		return;
	}

	const text_list names = fd_list_directory(arena, AT_FDCWD, file.host.path, "");
	struct error ignored;

	/* Not even the names of its other files are shown. */
	for (size_t i = 0; i < names.count && copier->named_count++ < MOST_NAMED; i++) {
		file.inside = path_join(arena, named->path, names.items[i]);
		file.host = resolve_path(arena, file.inside);
		if (read_copy(copier, NULL, &file, &ignored) == 0 && !text_equal(file.text, ""))
			LIST_ADD(arena, redact_facts_to_fill(copier->facts)->files, file);
	}
}
