/* The values that are amounts. */
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/rlimit_names.h"
#include "base/text.h"
#include "policy/value.h"

/* Reads the decimal number that TEXT starts with, and returns what follows; or NULL. */
static const char *read_amount(const char *text, double *amount)
{
	size_t digits = strspn(text, TEXT_DIGITS ".");
	char *rest = NULL;

	*amount = strtod(text, &rest);
	return digits > 0 && rest == text + digits ? rest : NULL;
}

int value_duration(struct arena *arena, struct setting *setting, struct error *err)
{
	static const struct {
		const char *suffix;
		double milliseconds;
	} units[] = {
		{.suffix = "", .milliseconds = 1e3},	 {.suffix = "ms", .milliseconds = 1},
		{.suffix = "s", .milliseconds = 1e3},	 {.suffix = "m", .milliseconds = 60e3},
		{.suffix = "h", .milliseconds = 3600e3}, {.suffix = "d", .milliseconds = 86400e3}};
	const double longest = 3650 * 86400e3;
	double amount = 0;
	const char *suffix = read_amount(setting->text, &amount);

	for (size_t i = 0; i < COUNT_OF(units); i++) {
		double milliseconds = amount * units[i].milliseconds;

		if (!text_equal(suffix, units[i].suffix))
			continue;
		if (milliseconds > longest) {
			error_set(err, ERANGE, "the duration is too long");
			return error_remedy(err, "the most is 3650d");
		}
		/* Rounded up, so that a tiny duration does not turn into none. */
		setting->number = (int64_t)(milliseconds + 0.999);
		return 0;
	}
	error_set(err, EINVAL, "not a duration");
	return error_remedy(err, "write seconds, or a number and ms, s, m, h or d: 30, 1.5s, 5m");
}

int value_count(struct arena *arena, struct setting *setting, struct error *err)
{
	if (text_to_number(setting->text, 4000000, &setting->number) && setting->number > 0)
		return 0;
	error_set(err, EINVAL, "not a number of processes");
	return error_remedy(err, "give one from 1 to 4000000");
}

/* Returns -1 if TEXT is none. */
static int64_t read_size(const char *text)
{
	static const char units[] = "KMGT";
	double bytes = 0;
	const char *rest = read_amount(text, &bytes);
	const char *unit = rest && *rest ? strchr(units, toupper((unsigned char)*rest)) : NULL;

	if (unit) {
		bytes *= (double)(INT64_C(1) << 10 * (unit - units + 1));
		rest += rest[1] == 'i' ? 2 : 1;
	}
	return !rest || (*rest && strcasecmp(rest, "B") != 0) || bytes > 0x1p60 ? -1
										: (int64_t)bytes;
}

int value_size(struct arena *arena, struct setting *setting, struct error *err)
{
	setting->number = read_size(setting->text);
	if (setting->number >= 1 << 20)
		return 0;
	error_set(err, EINVAL, "not a size of at least 1M");
	return error_remedy(err, "write bytes, or a number and K, M, G or T: 512M, 1.5G");
}

int value_bytes(struct arena *arena, struct setting *setting, struct error *err)
{
	setting->number = read_size(setting->text);
	if (setting->number >= 0)
		return 0;
	error_set(err, EINVAL, "not a size");
	return error_remedy(err, "write bytes, or a number and K, M, G or T: 64K, 1.5M");
}

int value_rlimit_resource(const char *text)
{
	for (int resource = 0; resource < RLIM_NLIMITS; resource++) {
		const char *rest =
			rlimit_name(resource) ? text_after(text, rlimit_name(resource)) : NULL;

		if (rest && *rest == '=')
			return resource;
	}
	return -1;
}

int value_rlimit(struct arena *arena, struct setting *setting, struct error *err)
{
	text_list names = {0};

	if (value_rlimit_resource(setting->text) < 0) {
		for (int resource = 0; resource < RLIM_NLIMITS; resource++)
			if (rlimit_name(resource))
				LIST_ADD(arena, names, rlimit_name(resource));
		error_set(err, EINVAL, "not NAME=VALUE with the name of a limit");
		return error_remedy(err, "the names are %s", text_join(arena, &names, ", "));
	}

	const char *value = strchr(setting->text, '=') + 1;

	setting->number = read_size(value);
	if (setting->number >= 0 || text_equal(value, "unlimited"))
		return 0;
	error_set(err, EINVAL, "not a value for a limit");
	return error_remedy(err, "write a number, which K, M, G or T may follow, or unlimited");
}

int value_processors(struct arena *arena, struct setting *setting, struct error *err)
{
	double count = 0;

	if (!text_equal(read_amount(setting->text, &count), "") || count < 0.01 || count > 8192) {
		error_set(err, EINVAL, "not a number of processors");
		return error_remedy(err, "give one from 0.01 to 8192");
	}
	setting->number = (int64_t)(count * 1000 + 0.1);
	return 0;
}
