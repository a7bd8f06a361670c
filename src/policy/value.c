#include "policy/value.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

static int check_path(const char *path, struct error *err)
{
	if (!*path) {
		error_set(err, EINVAL, "the path is empty");
		return error_remedy(err, "name a path; the working directory is \".\"");
	}
	if (strlen(path) >= PATH_MAX) {
		error_set(err, ENAMETOOLONG, "the path is too long");
		return error_remedy(err, "use one of at most %d bytes", PATH_MAX - 1);
	}
	return 0;
}

int value_path(struct setting *setting, struct error *err)
{
	TRY(check_path(setting->text, err));
	return setting->second ? check_path(setting->second, err) : 0;
}

int value_variable(struct setting *setting, struct error *err)
{
	if (strcspn(setting->text, "=") > 0)
		return 0;
	error_set(err, EINVAL, "the variable has no name");
	return error_remedy(err, "write NAME=VALUE, or NAME to pass your own value");
}

int value_hostname(struct setting *setting, struct error *err)
{
	const char *name = setting->text;
	size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
				     "0123456789-._");

	if (length > 0 && length <= HOST_NAME_MAX && !name[length])
		return 0;
	error_set(err, EINVAL, "not a host name");
	return error_remedy(err, "use 1 to %d letters, digits, dots, hyphens and underscores",
			    HOST_NAME_MAX);
}

int value_descriptor(struct setting *setting, struct error *err)
{
	if (text_to_number(setting->text, INT_MAX - 1, &setting->number))
		return 0;
	error_set(err, EINVAL, "not a descriptor number");
	return error_remedy(err, "give the number of an open descriptor, such as 3");
}

int value_duration(struct setting *setting, struct error *err)
{
	static const struct {
		const char *suffix;
		double milliseconds;
	} units[] = {{"", 1e3}, {"ms", 1}, {"s", 1e3}, {"m", 60e3}, {"h", 3600e3}, {"d", 86400e3}};
	const double longest = 3650 * 86400e3;
	size_t digits = strspn(setting->text, "0123456789.");
	char *suffix = NULL;
	double amount = strtod(setting->text, &suffix);

	for (size_t i = 0; digits > 0 && suffix == setting->text + digits && i < COUNT_OF(units);
	     i++) {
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
