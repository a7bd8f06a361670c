#include "feature/gateway/secrets.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"
#include "feature/gateway/orders.h"
#include "plan/join_terms.h"
#include "policy/gateway.h"
#include "probe/resolve.h"

enum {
	LONGEST_SECRET = 8192,
	SHORTEST_TELLING = 8, /* A shorter one could be in any text by chance. */
	SHORTEST_STAND_IN = 24,
	LONGEST_STAND_IN = 200,
};

struct value {
	char bytes[LONGEST_SECRET + 16];
};

#define AUTO_WIPE __attribute__((cleanup(wipe)))

static void wipe(struct value *value)
{
	explicit_bzero(value, sizeof(*value));
}

static void load(const struct secret_facts *secret, struct value *value)
{
	const ssize_t size = pread(secret->file, value->bytes, LONGEST_SECRET, 0);

	value->bytes[MAX(size, 0)] = '\0';
}

/* Clients check a token's prefix and length. It is the same at each launch, since some store it. */
static const char *make_stand_in(struct arena *arena, const char *name, const char *value)
{
	static const char *const prefixes[] = {
		"github_pat_", "ghp_",	"gho_",		 "ghs_",	  "ghu_",
		"glpat-",      "npm_",	"pypi-",	 "hf_",		  "AIza",
		"xoxb-",       "xoxp-", "sk-ant-api03-", "sk-ant-oat01-", "sk-ant-",
		"sk-proj-",    "sk-",	"sk_live_",	 "sk_test_",	  ""};
	const char *const *prefix = prefixes;

	while (!text_after(value, *prefix))
		prefix++;

	const size_t length =
		MIN(MAX(strlen(value) - strlen(*prefix), SHORTEST_STAND_IN), LONGEST_STAND_IN);

	return arena_format(arena, "%sfortify%016" PRIx64 "%0*d", *prefix, text_digest(name),
			    (int)length - 23, 0);
}

static int read_value(int file, const char *typed, struct value *value, struct error *err)
{
	size_t size = 0;
	ssize_t more = -1;

	while (file >= 0 &&
	       (more = read(file, value->bytes + size, sizeof(value->bytes) - 1 - size)) > 0)
		size += (size_t)more;
	if (more < 0)
		return error_errno(err, "cannot read %s", typed);
	if (strlen(value->bytes) < size)
		return error_set(err, EINVAL, "%s is not UTF-8 text", typed);
	while (size > 0 && strchr(" \t\r\n", value->bytes[size - 1]))
		value->bytes[--size] = '\0';

	size_t skipped = text_after(value->bytes, "\xef\xbb\xbf") ? 3 : 0;

	skipped += strspn(value->bytes + skipped, " \t\r\n");
	memmove(value->bytes, value->bytes + skipped, size - skipped + 1);
	return 0;
}

/* /dev/fd/3 names a file only in this process. */
static bool is_a_descriptor(const struct host_path *source)
{
	LIST_EACH(link, source->links)
		if (path_beneath(link->path, "/proc"))
			return true;
	return false;
}

/* It may be a pipe, as from <(pass show token). */
static int read_file(struct facts *facts, const char *typed, struct secret_facts *secret,
		     struct value *value, struct error *err)
{
	secret->source = resolve_typed(facts, typed);

	const bool is_regular = !secret->source.error && S_ISREG(secret->source.mode);
	AUTO_CLOSE int file =
		open(is_regular ? secret->source.path : typed, O_RDONLY | O_NOCTTY | O_CLOEXEC);

	TRY(read_value(file, typed, value, err));
	if (is_regular && !is_a_descriptor(&secret->source))
		secret->watched = path_absolute(&facts->arena, typed, facts->caller.directory,
						facts->caller.home);
	return 0;
}

static int check_value(const char *value, struct error *err)
{
	const size_t length = strlen(value);

	if (length == 0 || length > LONGEST_SECRET)
		return error_set(err, EINVAL, "a secret has from 1 to %d bytes", LONGEST_SECRET);
	for (const char *each = value; *each; each++)
		if ((unsigned char)*each < ' ' || *each == 0x7f)
			return error_set(
				err, EINVAL,
				"its value has a line break or another control character, which no header can carry");
	if (*value == ' ' || value[length - 1] == ' ')
		return error_set(
			err, EINVAL,
			"its value starts or ends with a space, which no header can carry");
	return 0;
}

/* The kernel's copy of the environment is in every fork, and shows in /proc. */
static void replace_variable(const struct secret_facts *secret)
{
	for (char **entry = environ; *entry; entry++) {
		char *rest = (char *)text_after(*entry, secret->name);

		if (rest && *rest == '=')
			explicit_bzero(rest + 1, strlen(rest + 1));
	}
	unsetenv(secret->name);
	setenv(secret->name, secret->stand_in, 1);
}

static const struct setting *file_for(const struct policy *policy, const char *name)
{
	const struct setting *found = NULL;

	POLICY_EACH(setting, policy, OPTION_SECRET_FILE)
		found = text_equal(setting->text, name) ? setting : found;
	return found;
}

static bool is_taken(const struct facts *facts, const char *name)
{
	LIST_EACH(secret, gateway_facts(facts)->secrets)
		if (text_equal(secret->name, name))
			return true;
	return false;
}

/* A pattern does not count: it says nothing of this variable in particular. */
static bool is_named_by_env(const struct policy *policy, const char *name)
{
	POLICY_EACH(setting, policy, OPTION_ENV) {
		const char *rest = text_after(setting->text, name);

		if (rest && (!*rest || *rest == '='))
			return true;
	}
	return false;
}

static int take(const struct policy *policy, const struct setting *setting, struct facts *facts,
		struct error *err)
{
	const struct gateway_facts *gateway = gateway_facts(facts);
	const char *name = setting->gateway->variable;
	const struct setting *file = file_for(policy, name);
	const char *variable = getenv(name);
	const bool is_tried = option_id(setting->option) == OPTION_SECRET_TRY;
	struct secret_facts secret = {
		.name = name,
		.is_variable = !file,
		.origin = policy_describe(&facts->arena, file ? file : setting)};

	if (is_taken(facts, name) || (is_tried && !file && (!variable || !*variable)))
		return 0;
	if (!file && (!variable || !*variable)) {
		error_set(err, ENOENT, "you have no variable %s", name);
		return error_remedy(err, "export it, or add --secret-file %s FILE", name);
	}
	if (!gateway->haproxy.path && !gateway->haproxy.error)
		probe_gateway_programs(facts);
	secret.is_optional = is_tried && !file;
	if (secret.is_optional && (gateway->haproxy.error || gateway->openssl.error) &&
	    is_named_by_env(policy, name)) {
		LIST_ADD(&facts->arena, gateway_facts_to_fill(facts)->secrets, secret);
		return 0;
	}

	AUTO_WIPE struct value value = {.bytes = ""};

	if (file)
		TRY(read_file(facts, file->second, &secret, &value, err));
	else
		memcpy(value.bytes, variable, strnlen(variable, sizeof(value.bytes) - 1));
	TRY(check_value(value.bytes, err));
	secret.stand_in = make_stand_in(&facts->arena, name, value.bytes);
	secret.file = fd_from_bytes(value.bytes, strlen(value.bytes));
	if (secret.file < 0)
		return error_errno(err, "cannot keep it");
	replace_variable(&secret);
	LIST_ADD(&facts->arena, gateway_facts_to_fill(facts)->secrets, secret);
	return 0;
}

int secrets_take(const struct policy *policy, struct facts *facts, struct error *err)
{
	POLICY_EACH_WITH(setting, policy, is_secret)
		if (take(policy, setting, facts, err) < 0)
			return error_context(err, policy_describe(&facts->arena, setting));
	facts->caller.environment = environ;
	POLICY_EACH(setting, policy, OPTION_SECRET_FILE) {
		if (is_taken(facts, setting->text))
			continue;
		error_set(err, EINVAL, "%s: no host is named for it",
			  policy_describe(&facts->arena, setting));
		return error_remedy(err, "add --secret %s=HOST", setting->text);
	}
	return 0;
}

static int check_one(const struct secret_facts *secret, const struct plan *plan, struct error *err)
{
	AUTO_WIPE struct value value;

	load(secret, &value);
	if (strlen(value.bytes) < SHORTEST_TELLING)
		return 0;
	LIST_EACH(variable, plan->variables) {
		if (!strstr(variable->value, value.bytes))
			continue;
		error_set(err, EPERM, "%s: the variable %s would give the command that secret",
			  secret->origin, variable->name);
		return error_remedy(err, "do not pass it, or give it a --secret of its own");
	}
	LIST_EACH(word, plan->spec.command.words) {
		if (!strstr(*word, value.bytes))
			continue;
		error_set(err, EPERM, "%s: an argument would give the command that secret",
			  secret->origin);
		return error_remedy(err, "have the sandbox's shell expand it: sh -c '... $%s ...'",
				    secret->name);
	}
	return 0;
}

int secrets_check(const struct facts *facts, const struct plan *plan, struct error *err)
{
	LIST_EACH(secret, gateway_facts(facts)->secrets)
		if (secret->stand_in)
			TRY(check_one(secret, plan, err));
	return 0;
}

struct line {
	char text[2 * LONGEST_SECRET + 128];
};

#define AUTO_WIPE_LINE __attribute__((cleanup(wipe_line)))

static void wipe_line(struct line *line)
{
	explicit_bzero(line, sizeof(*line));
}

/* In hexadecimal, no character of it means anything to HAProxy's parsers. */
static void spell_setting(const char *verb, size_t number, const struct value *value,
			  struct line *line)
{
	static const char digits[] = "0123456789abcdef";
	char *end = line->text + sprintf(line->text, "%s proc.secret%zu bin(", verb, number);

	for (const char *each = value->bytes; *each; each++) {
		*end++ = digits[(unsigned char)*each >> 4];
		*end++ = digits[*each & 15];
	}
	stpcpy(end, ")\n");
}

int secrets_for_gateway(const struct gateway_plan *gateway)
{
	AUTO_CLOSE int file = memfd_create("secrets", MFD_CLOEXEC);

	for (size_t i = 0; file >= 0 && i < gateway->facts->secrets.count; i++) {
		if (!gateway->facts->secrets.items[i].stand_in)
			continue;

		AUTO_WIPE struct value value;
		AUTO_WIPE_LINE struct line line;

		load(&gateway->facts->secrets.items[i], &value);
		spell_setting("global\n set-var", i, &value, &line);
		if (fd_write_all(file, line.text, strlen(line.text)) < 0)
			return -1;
	}
	return fd_take(&file);
}

/* Any answer but an empty line is an error, which may quote the order. */
static int send_value(const struct gateway_plan *gateway, size_t number, const struct value *value,
		      struct error *err)
{
	AUTO_WIPE_LINE struct line line;
	char first = 0;

	spell_setting("experimental-mode on; set var", number, value, &line);

	AUTO_CLOSE int answer = gateway_order(gateway, line.text);
	ssize_t size = answer < 0 ? -1 : 1;
	bool has_answered = false;

	while (size > 0 && (size = read(answer, &first, 1)) > 0 && first == '\n')
		has_answered = true;
	return size == 0 && has_answered ? 0 : error_set(err, EPROTO, "HAProxy does not take it");
}

int secrets_renew(const struct gateway_plan *gateway, size_t number, int file, struct error *err)
{
	const struct secret_facts *secret = &gateway->facts->secrets.items[number];
	AUTO_WIPE struct value old;
	AUTO_WIPE struct value value = {.bytes = ""};

	load(secret, &old);
	TRY(read_value(file, "it", &value, err));
	if (text_equal(value.bytes, old.bytes))
		return 0;
	TRY(check_value(value.bytes, err));
	TRY(send_value(gateway, number, &value, err));
	if (pwrite(secret->file, value.bytes, sizeof(value.bytes), 0) < 0)
		return error_errno(err, "cannot keep it");
	return 0;
}

void secrets_add_terms(struct arena *arena, const struct policy *policy, const struct facts *facts,
		       text_list *terms)
{
	LIST_EACH(secret, gateway_facts(facts)->secrets) {
		if (!secret->stand_in)
			continue;

		AUTO_WIPE struct value value;

		load(secret, &value);
		terms_add_secret(arena, terms, secret->name, text_digest(value.bytes));
	}
}

void secrets_restore(const struct gateway_plan *gateway)
{
	for (size_t i = 0; gateway->facts && i < gateway->facts->secrets.count; i++) {
		const struct secret_facts *secret = &gateway->facts->secrets.items[i];
		AUTO_WIPE struct value value;

		load(secret, &value);
		if (secret->stand_in && secret->is_variable)
			setenv(secret->name, value.bytes, 1);
		else if (secret->stand_in)
			unsetenv(secret->name);
	}
}
