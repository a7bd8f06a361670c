/* Reads the files of --redact, and those that their settings name. */

#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/search_path.h"
#include "base/text.h"
#include "feature/git/git.h"
#include "feature/redact/filter.h"
#include "feature/redact/redact.h"
#include "feature/redact/secret.h"
#include "plan/places.h"
#include "plan/tree.h"
#include "policy/gateway.h"
#include "probe/moved.h"
#include "probe/probe.h"
#include "probe/resolve.h"
#include "probe/walk.h"
#include "run/parser.h"

enum {
	LARGEST_SETTINGS = 1 << 20,
	MOST_NAMED = 1000,
};

/* A file or directory of certificates that a setting names. */
struct ca_path {
	const struct setting *setting;
	const char *path;
};

struct copier {
	struct facts *facts;
	struct arena *arena;
	struct variables variables;
	size_t named_count;
	LIST(struct ca_path) ca_paths;
};

static text_list given_variables(struct arena *arena, const struct policy *policy)
{
	text_list names = {0};

	POLICY_EACH_WITH(setting, policy, names_variable)
		if (!setting->unsets)
			LIST_ADD(arena, names,
				 arena_copy(arena, setting->text, strcspn(setting->text, "=")));
	POLICY_EACH_WITH(setting, policy, is_secret)
		LIST_ADD(arena, names, setting->gateway->variable);
	return names;
}

static bool is_absent(const struct host_path *host)
{
	return host->error == ENOENT || host->error == ENOTDIR;
}

static const char *absolute(struct copier *copier, const char *typed, const char *directory)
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
	return in_home ? absolute(copier, in_home, copier->facts->caller.home)
		       : absolute(copier, typed, format->levels_up ? path : NULL);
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
		const char *inside = locate_ca_path(copier, format, file->inside, *typed);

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

/* Returns whether it is new, and has a copy. A link to /dev/null switches a file off. */
static bool add(struct copier *copier, const struct format *format, struct redacted file)
{
	struct error err;

	LIST_EACH(earlier, redact_facts(copier->facts)->files)
		if (text_equal(earlier->inside, file.inside) &&
		    text_equal(earlier->host.path, file.host.path))
			return false;
	if (text_equal(file.host.path, "/dev/null"))
		return false;
	if (!is_absent(&file.host)) {
		file.has_unknown_format = !format && !file.holds_no_settings;
		if (!file.has_unknown_format && read_copy(copier, format, &file, &err) < 0)
			file.problem = arena_text(copier->arena, err.text);
	}
	LIST_ADD(copier->arena, redact_facts_to_fill(copier->facts)->files, file);
	return file.text;
}

/* A file of git's, by the paths that git knows it by. */
struct git_file {
	const char *inside;
	const char *outside;
	size_t number; /* Among the files of the facts, from 1. */
};

static bool names_plain_file(const struct gitconfig_entry *entry)
{
	static const char *const keys[] = {"core.excludesfile", "core.attributesfile",
					   "commit.template", "diff.orderfile", "mailmap.file"};

	for (size_t i = 0; i < COUNT_OF(keys); i++)
		if (gitconfig_matches(entry, keys[i]))
			return true;
	return false;
}

/* Given a private key's path, ssh-keygen takes the public one beside it. ~/.ssh is --ssh-agent's.
 */
static void add_public_keys(struct copier *copier, const struct setting *setting,
			    const struct gitconfig_entry *entry)
{
	const bool is_key = gitconfig_matches(entry, "user.signingkey");
	const char *path = is_key || gitconfig_matches(entry, "gpg.ssh.allowedsignersfile")
				   ? absolute(copier, entry->value, NULL)
				   : NULL;

	if (!path || path_beneath(path, absolute(copier, "~/.ssh", NULL)) ||
	    copier->named_count++ >= MOST_NAMED)
		return;
	if (is_key && !text_equal(strrchr(path, '.'), ".pub"))
		path = arena_format(copier->arena, "%s.pub", path);
	add(copier, NULL,
	    (struct redacted){.setting = setting,
			      .inside = path,
			      .host = resolve_path(copier->arena, path),
			      .is_named_by_another = true,
			      .holds_no_settings = true,
			      .holds_public_keys = true});
}

/* Its number is 0 unless ENTRY names a new file of settings. */
static struct git_file add_named(struct copier *copier, const struct setting *setting,
				 const struct git_file *from, const struct gitconfig_entry *entry)
{
	struct arena *arena = copier->arena;
	const bool is_included = gitconfig_matches(entry, "include.path") ||
				 gitconfig_matches(entry, "includeif.*.path");
	const char *optional = text_after(entry->value, ":(optional)");
	const char *typed = optional ? optional : entry->value;
	struct git_file named = {0};

	if (!*typed || (!is_included && !names_plain_file(entry)) ||
	    copier->named_count++ >= MOST_NAMED)
		return named;
	named.inside =
		absolute(copier, typed, is_included ? path_parent(arena, from->inside) : NULL);
	named.outside =
		absolute(copier, typed, is_included ? path_parent(arena, from->outside) : NULL);
	if (named.inside &&
	    add(copier, &format_git,
		(struct redacted){.setting = setting,
				  .inside = named.inside,
				  .host = resolve_path(arena, named.outside),
				  .is_named_by_another = true,
				  .holds_excludes = gitconfig_matches(entry, "core.excludesfile"),
				  .holds_no_settings = !is_included}) &&
	    is_included)
		named.number = redact_facts(copier->facts)->files.count;
	return named;
}

/* Without its included files, git would commit under another name, or none. */
static void follow_git(struct copier *copier, const struct setting *setting, struct git_file first)
{
	LIST(struct git_file) pending = {0};

	LIST_ADD(copier->arena, pending, first);
	for (size_t i = 0; i < pending.count; i++) {
		const struct git_file from = pending.items[i];
		struct redacted *file = &redact_facts(copier->facts)->files.items[from.number - 1];
		gitconfig_list entries = {0};
		struct error err;

		if (gitconfig_parse(copier->arena, file->host.path, file->text, &entries, &err) <
		    0) {
			file->text = NULL;
			file->problem = arena_text(copier->arena, err.text);
		}
		LIST_EACH(entry, entries) {
			const struct git_file named = add_named(copier, setting, &from, entry);

			add_public_keys(copier, setting, entry);
			if (named.number)
				LIST_ADD(copier->arena, pending, named);
		}
	}
}

static void add_certificates(struct copier *copier, const struct ca_path *named)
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
			add(copier, NULL, file);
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

/* ~/dotfiles/git is what ~/.gitconfig is, if that is a link to it or a variable names it. */
static const struct format *format_by_use(struct copier *copier, const struct host_path *host)
{
	AUTO_ARENA struct arena arena = {0};
	const char *home = copier->facts->caller.home;
	const text_list usuals = places_around(&arena, home, NULL).settings;

	LIST_EACH(usual, usuals) {
		const char *name = *usual + strlen("~/");
		const char *path = path_join(&arena, home, name);
		text_list paths = moved_by_variables(&arena, name, false);

		LIST_ADD(&arena, paths, path);
		LIST_EACH(candidate, paths)
			if (text_equal(resolve_path(&arena, *candidate).path, host->path))
				return format_for(path);
	}
	return NULL;
}

static void add_asked(struct copier *copier, struct redacted file, const char *outside)
{
	const struct format *format = is_absent(&file.host) ? NULL : format_for(file.inside);

	if (!format && !is_absent(&file.host))
		format = format_by_use(copier, &file.host);
	if (add(copier, format, file) && format == &format_git)
		follow_git(copier, file.setting,
			   (struct git_file){.inside = file.inside,
					     .outside = outside,
					     .number = redact_facts(copier->facts)->files.count});
}

static void add_match(void *context, const struct walk_rule *rule, const char *path, int error)
{
	struct copier *copier = context;
	const char *kept = arena_text(copier->arena, path);

	if (!error)
		add_asked(copier,
			  (struct redacted){.setting = rule->owner,
					    .inside = kept,
					    .host = resolve_path(copier->arena, kept),
					    .is_match = true},
			  kept);
}

static void add_matches(struct copier *copier, const struct setting *setting, const char *pattern)
{
	const struct walk_rule rule = {.pattern = pattern_parse(copier->arena, pattern),
				       .owner = setting};
	const struct walk walk = {.rules = &rule,
				  .rule_count = 1,
				  .matches_dotfiles = true,
				  .context = copier,
				  .found = add_match,
				  .follows_no_link = true};
	const struct host_path base = resolve_typed(copier->facts, rule.pattern.base);

	if (rule.pattern.parts.count > 0 && S_ISDIR(base.mode) &&
	    walk_patterns(&walk, base.path, ""))
		copier->facts->too_wide = policy_describe(copier->arena, setting);
}

/* A toolchain that a variable has moved is shared where it is. */
static void add_all_matches(struct copier *copier, const struct setting *setting)
{
	const char *name = setting->source ? text_after(setting->text, "~/") : NULL;
	const text_list moved =
		name ? moved_by_variables(copier->arena, name, false) : (text_list){0};

	add_matches(copier, setting, setting->text);
	LIST_EACH(pattern, moved)
		add_matches(copier, setting, *pattern);
}

/* A rule must not be lost because its file is a link, or a variable has moved its directory. */
static void add_rule_files(struct copier *copier, const struct setting *setting,
			   const char *pattern)
{
	struct arena *arena = copier->arena;
	const char *usual = path_parent(arena, pattern);
	struct setting parent = *setting;

	parent.text = path_parent(arena, setting->text);

	const text_list moved = moved_for_setting(arena, &parent);
	const char *directory = moved.count ? moved.items[0] : usual;
	const text_list names =
		fd_list_directory(arena, AT_FDCWD, resolve_path(arena, directory).path, "");

	LIST_EACH(name, names) {
		const char *outside = path_join(arena, directory, *name);

		if (fnmatch(path_name(pattern), *name, 0) == 0)
			add_asked(copier,
				  (struct redacted){.setting = setting,
						    .inside = path_join(arena, usual, *name),
						    .host = resolve_path(arena, outside)},
				  outside);
	}
}

static bool names_rule_files(const char *pattern)
{
	const struct format *format =
		strpbrk(path_name(pattern), "*?[") ? format_for(pattern) : NULL;

	return format && format->is_for_rules;
}

/* The variable that has moved a file is not passed, so its tool looks in the usual place. */
void probe_redacted(const struct policy *policy, struct facts *facts)
{
	struct copier copier = {.facts = facts, .arena = &facts->arena};

	if (!policy_get(policy, OPTION_REDACT))
		return;
	copier.variables = (struct variables){.callers = facts->caller.environment,
					      .given = given_variables(copier.arena, policy)};
	POLICY_EACH(setting, policy, OPTION_REDACT) {
		const text_list moved = moved_for_setting(copier.arena, setting);
		struct redacted file = {
			.setting = setting,
			.inside = absolute(&copier, setting->text, facts->caller.directory)};

		if (!file.inside || redact_dotenv_name(setting))
			continue;
		LIST_EACH(path, moved) {
			file.host = resolve_path(copier.arena, *path);
			add_asked(&copier, file, *path);
		}
		file.host = *facts_path(facts, policy, setting);
		if (names_rule_files(file.inside))
			add_rule_files(&copier, setting, file.inside);
		else if (is_absent(&file.host) && strpbrk(setting->text, "*?["))
			add_all_matches(&copier, setting);
		else
			add_asked(&copier, file, file.inside);
	}
	LIST_EACH(named, copier.ca_paths)
		add_certificates(&copier, named);
}

void probe_redacted_trust(struct facts *facts, const char *authority)
{
	LIST_EACH(file, redact_facts(facts)->files)
		if (file->holds_certificates && file->text)
			file->text = arena_format(&facts->arena, "%s%s", file->text, authority);
}

static bool is_asked_and_unwritten(const struct mount_op *share)
{
	return (share->bind.is_scratch && !mount_is_stage(share)) ||
	       (share->read_only && share->rank == RANK_ASKED);
}

/*
 * An absent file may yet be made, by `npm login` say. One that is there is replaced through its
 * lock file; hiding that also gives the share a view, in which the copy outlasts a replacement.
 */
void probe_redacted_covers(const struct plan *plan, struct facts *facts)
{
	struct arena *arena = &facts->arena;
	const mount_list shares = redact_facts(facts)->files.count
					  ? tree_by_source(arena, &plan->spec.mounts)
					  : (mount_list){0};

	LIST_EACH(file, redact_facts(facts)->files) {
		const struct mount_op *share = tree_holder(&shares, file->host.path);

		if (!share || !share->is_directory || !redacted_hides_original(file) ||
		    (!file->problem && !is_asked_and_unwritten(share)))
			continue;

		const struct cover cover = {.kind = COVER_HIDE,
					    .origin = policy_describe(arena, file->setting)};
		const struct host_path hidden =
			file->text ? resolve_path(arena,
						  arena_format(arena, "%s.lock", file->host.path))
				   : file->host;

		probe_cover(facts, cover, &hidden);
	}
}
