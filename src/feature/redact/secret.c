#include "feature/redact/secret.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"

#define BLANKS " \t"
#define QUOTES "\"'\\"

enum {
	SHORTEST_TOKEN = 20,
	SHORTEST_RANDOM = 16,
	LONGEST_MIXED_WORD = 5, /* arm64 */
	LONGEST_NUMBER = 13,	/* A time in milliseconds. */
};

static bool is_digit(char byte)
{
	return isdigit((unsigned char)byte);
}

static bool is_upper(char byte)
{
	return isupper((unsigned char)byte);
}

static bool is_lower(char byte)
{
	return islower((unsigned char)byte);
}

/* How many letters, digits and bytes of ALSO start TEXT. strspn() would make a table each time. */
static size_t run_length(const char *text, const char *also)
{
	size_t length = 0;

	while (isalnum((unsigned char)text[length]) || (text[length] && strchr(also, text[length])))
		length++;
	return length;
}

/* The length of the first word of letters or of digits: "API" of "APIKey2", "Key" of "Key2". */
static size_t word_length(const char *text)
{
	size_t length = 0;

	if (is_digit(*text))
		return strspn(text, TEXT_DIGITS);
	while (is_upper(text[length]) && (length == 0 || !is_lower(text[length + 1])))
		length++;
	for (const bool is_acronym = length > 1; !is_acronym && is_lower(text[length]);)
		length++;
	return length;
}

/* The next word of letters, in lower case, or NULL. */
static const char *next_word(struct arena *arena, const char **text)
{
	while (**text && !isalpha((unsigned char)**text))
		++*text;
	if (!**text)
		return NULL;

	const size_t length = word_length(*text);
	char *word = arena_copy(arena, *text, length);

	for (size_t i = 0; i < length; i++)
		word[i] = (char)tolower(word[i]);
	*text += length;
	return word;
}

const char *redact_last_word(struct arena *arena, const char *name)
{
	const char *last = "";

	for (const char *word; (word = next_word(arena, &name));)
		last = word;
	return last;
}

/* A "*" may stand at either end. Each word of each value comes here, and fnmatch() is slow. */
static bool matches(const char *word, size_t length, const char *pattern)
{
	const bool has_head = *pattern == '*';
	const char *core = pattern + has_head;
	const size_t size = strcspn(core, "*");

	if (size > length || (!has_head && !core[size] && size != length))
		return false;
	if (has_head && core[size])
		return memmem(word, length, core, size);
	return memcmp(has_head ? word + length - size : word, core, size) == 0;
}

static bool matches_any(const char *word, const char *const *patterns, size_t count)
{
	const size_t length = strlen(word);

	for (size_t i = 0; i < count; i++)
		if (matches(word, length, patterns[i]))
			return true;
	return false;
}

static bool is_word_for_secret(const char *word)
{
	static const char *const secrets[] = {
		"*token*", "*passw*", "*passphr*", "*passcode", "*secret*", "*credential*",
		"*pass",   "*pwd",    "*pw",	   "*key",	"*keys",    "*auth",
		"*cookie", "cookies", "creds",	   "authident", "bearer",   "*authorization",
		"pat",	   "pin",     "*otp",	   "jwt",	"dsn",	    "salt",
		"webhook", "mnemonic"};
	static const char *const look_alikes[] = {"tokeni*", "bypass", "compass", "monkey"};

	return matches_any(word, secrets, COUNT_OF(secrets)) &&
	       !matches_any(word, look_alikes, COUNT_OF(look_alikes));
}

bool redact_names_secret(const char *name)
{
	/* A name that ends in one of these says where a secret is, or how it is used. */
	static const char *const about_secrets[] = {
		"*file", "*path",   "dir",    "directory", "*helper", "provider*", "*store",
		"type",	 "*method", "format", "*command",  "cmd",     "timeout",   "username"};
	AUTO_ARENA struct arena arena = {0};
	const char *last = "";
	bool has_word = false;

	for (const char *word; (word = next_word(&arena, &name)); last = word)
		has_word = has_word || is_word_for_secret(word);
	if (matches(last, strlen(last), "*header") || matches(last, strlen(last), "*headers"))
		return true;
	return has_word && !matches_any(last, about_secrets, COUNT_OF(about_secrets));
}

/* People's words are longer than the stretches of one case, or of digits, in a random string. */
static bool is_random(const char *run, size_t length)
{
	size_t words = 0;
	size_t numbers = 0;

	for (size_t i = 0; length >= SHORTEST_RANDOM && i < length; i += word_length(run + i)) {
		words++;
		numbers += is_digit(run[i]);
	}
	return words * 3 > length || numbers >= 3;
}

/* A directory of Nix's, an image's digest, or a commit that is a word of a command. */
static bool is_digest(const char *text, const char *run, size_t length)
{
	if (run == text || strspn(run, "abcdefghijklmnopqrstuvwxyz" TEXT_DIGITS) < length)
		return false;
	return run[-1] == '/' || (run - text >= 7 && text_after(run - 7, "sha256:")) ||
	       (run[-1] == ' ' && (length == 40 || length == 64));
}

static bool has_known_prefix(const char *word)
{
	static const char *const prefixes[] = {"github_pat_", "ghp_", "gho_",  "ghs_", "ghu_",
					       "glpat-",      "npm_", "pypi-", "hf_",  "AIza",
					       "AKIA",	      "xox",  "sk-",   "sk_",  "eyJ"};

	for (size_t i = 0; i < COUNT_OF(prefixes); i++)
		if (text_after(word, prefixes[i]))
			return true;
	return false;
}

bool redact_finds_token(const char *text)
{
	size_t length = 0;

	if (strnlen(text, SHORTEST_RANDOM) < SHORTEST_RANDOM)
		return false;
	for (const char *word = text; *word; word += length ? length : 1) {
		length = run_length(word, "_-");
		if (length >= SHORTEST_TOKEN && has_known_prefix(word) &&
		    strspn(word, TEXT_LETTERS "_-") < length)
			return true;
	}
	for (const char *run = text; *run; run += length ? length : 1) {
		length = run_length(run, "");
		if (is_random(run, length) && !is_digest(text, run, length))
			return true;
	}
	return strstr(text, "PRIVATE KEY-----");
}

/* A word, a number, a number with its unit, or a short name with its version. */
static bool is_plain_run(const char *run, size_t length)
{
	static const char *const versioned[] = {"python", "manylinux", "musllinux", "sha",  "java",
						"jdk",	  "node",      "ubuntu",    "aarch"};

	if (length <= LONGEST_MIXED_WORD)
		return true;

	const size_t letters = strspn(run, TEXT_LETTERS);
	const size_t digits = strspn(run + letters, TEXT_DIGITS);
	const size_t unit = length - letters - digits;
	size_t words = 0;

	if (letters == 0)
		return digits <= LONGEST_NUMBER && unit <= 2;
	for (size_t i = 0; i < COUNT_OF(versioned); i++)
		if (unit == 0 && digits <= 4 && text_after(run, versioned[i]) == run + letters)
			return true;
	for (size_t i = 0; i < letters; i += word_length(run + i))
		words++;
	return letters == length && words * 3 <= length + 1;
}

bool redact_is_plain(const char *text)
{
	size_t length = 0;

	for (const char *run = text; *run; run += length ? length : 1) {
		length = run_length(run, "");
		if (!is_plain_run(run, length))
			return false;
	}
	return true;
}

bool redact_is_reference(const char *text)
{
	if (*text != '$')
		return false;

	const size_t length = run_length(++text, "_");

	if (length == 0)
		return *text && strchr("{(@*", *text);
	return strspn(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_" TEXT_DIGITS) == length ||
	       strspn(text, "abcdefghijklmnopqrstuvwxyz_") == length;
}

/* "-u me:password", as curl takes it. "-u 1000:1000" is Docker's. */
static bool is_login(const char *name, const char *value)
{
	if (!text_equal(name, "-u") && !text_equal(name, "--user"))
		return false;

	const char *colon = value + strcspn(value, BLANKS ":");

	return *colon == ':' && !is_digit(*value) && !redact_is_reference(colon + 1);
}

/* As in "--key=2", "auth=false" and "Authorization: Bearer $TOKEN". */
static bool is_no_secret(const char *value)
{
	const size_t length = run_length(value, "");
	const bool is_whole = strchr(BLANKS QUOTES ",\n", value[length]);

	if (is_whole && ((length > 0 && length <= 2 && strspn(value, TEXT_DIGITS) == length) ||
			 (length == 4 && text_after(value, "true")) ||
			 (length == 5 && text_after(value, "false"))))
		return true;
	if (text_after(value, "Bearer ") || text_after(value, "token ") ||
	    text_after(value, "Basic "))
		value += length + 1;
	return redact_is_reference(value);
}

/* Whether NAME is given a secret by what comes AFTER it: "=x", ": x", or " x" after a flag. */
static bool is_given_secret(const char *name, const char *after)
{
	const char *sign = after + strspn(after, QUOTES BLANKS);
	const bool is_assigned = *sign == '=' || *sign == ':';
	const char *value = sign + is_assigned + strspn(sign + is_assigned, QUOTES BLANKS);

	if (!*value || (!is_assigned && (sign == after || *value == '-')))
		return false;
	if (is_login(name, value))
		return true;
	if (!is_assigned && *name != '-' && is_plain_run(value, run_length(value, "")))
		return false;
	/* Before a colon may stand a host, such as auth.example.org. */
	return redact_names_secret(*sign == ':' && strchr(name, '.') ? strrchr(name, '.') : name) &&
	       !is_no_secret(value);
}

/* A host's name may look random, and redact_urls() judges the rest. */
static const char *without_urls(struct arena *arena, const char *text)
{
	char *copy = arena_text(arena, text);

	for (char *word = copy; *word;) {
		const size_t url = redact_url_length(word);
		const size_t length = url ? url : run_length(word, "+.-");

		if (url)
			memset(word, '/', url);
		word += length ? length : 1;
	}
	return copy;
}

bool redact_finds_secret(const char *text)
{
	AUTO_ARENA struct arena arena = {0};
	const char *rest = strstr(text, "://") ? without_urls(&arena, text) : text;
	size_t length = 0;

	for (const char *name = rest; *name; name += length ? length : 1) {
		length = run_length(name, "_-.");
		if (length && (name == rest || name[-1] != '$') &&
		    is_given_secret(arena_copy(&arena, name, length), name + length))
			return true;
	}
	return redact_finds_token(rest) || !text_equal(redact_urls(&arena, text), text);
}
