#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/arena.h"

__attribute__((format(printf, 3, 0))) static void format_fitting(char *buffer, size_t size,
								 const char *format, va_list values)
{
	char *whole = NULL;
	int length = vasprintf(&whole, format, values);
	int half = (int)(size - sizeof("...")) / 2;

	if (length < 0) {
		snprintf(buffer, size, "out of memory");
		return;
	}
	if ((size_t)length < size)
		memcpy(buffer, whole, (size_t)length + 1);
	else
		snprintf(buffer, size, "%.*s...%s", half, whole, whole + length - half);
	free(whole);
}

PRINTF_LIKE(2) static void set_text(struct error *err, const char *format, ...)
{
	va_list values;

	va_start(values, format);
	format_fitting(err->text, sizeof(err->text), format, values);
	va_end(values);
}

int error_set(struct error *err, int code, const char *format, ...)
{
	va_list values;

	*err = (struct error){.code = code};
	va_start(values, format);
	format_fitting(err->text, sizeof(err->text), format, values);
	va_end(values);
	return -code;
}

int error_errno(struct error *err, const char *format, ...)
{
	va_list values;

	*err = (struct error){.code = errno ? errno : EIO, .is_from_call = true};
	va_start(values, format);
	format_fitting(err->text, sizeof(err->text), format, values);
	va_end(values);
	set_text(err, "%s: %s", err->text, strerror(err->code));
	return -err->code;
}

int error_context(struct error *err, const char *context)
{
	set_text(err, "%s: %s", context, err->text);
	return -err->code;
}

int error_remedy(struct error *err, const char *format, ...)
{
	va_list values;

	va_start(values, format);
	format_fitting(err->remedy, sizeof(err->remedy), format, values);
	va_end(values);
	return -err->code;
}

/* TEXT without the contexts at its start that KNOWN has already. */
static const char *past_known_context(const char *known, const char *text)
{
	const char *rest = text;

	for (const char *end = text; (end = strstr(end, ": "));) {
		end += 2;
		if (memmem(known, strlen(known), text, (size_t)(end - text)))
			rest = end;
	}
	return rest;
}

int error_append(struct error *err, const struct error *more)
{
	if (!err->code)
		*err = *more;

	const char *text = past_known_context(err->text, more->text);

	if (strstr(err->text, text))
		return -err->code;
	set_text(err, "%s. Also, %s", err->text, text);
	if (!strstr(err->remedy, more->remedy))
		error_remedy(err, "%s%s%s", err->remedy, *err->remedy ? ". Also " : "",
			     more->remedy);
	return -err->code;
}

int error_classify(struct error *err, enum error_kind kind)
{
	err->kind = kind;
	return -err->code;
}

static const char *const names_of_kinds[] = {
	[ERROR_USAGE] = "invalid",	    [ERROR_NAMESPACES] = "unsupported",
	[ERROR_ID_MAPPING] = "unsupported", [ERROR_PROC] = "unsupported",
	[ERROR_FUSE] = "unsupported",	    [ERROR_ABSENT] = "missing",
	[ERROR_NAME_TAKEN] = "name_taken",
};

static const struct {
	const char *name;
	int codes[8];
} names_of_codes[] = {
	{.name = "missing", .codes = {ENOENT, ENOTDIR, ELOOP, ECONNREFUSED}},
	{.name = "unsupported", .codes = {ENOTSUP, ENOSYS, ENODEV}},
	{.name = "denied", .codes = {EPERM, EACCES, EROFS}},
	{.name = "in_use", .codes = {EBUSY, EADDRINUSE}},
	{.name = "no_sandbox", .codes = {ESRCH}},
	{.name = "interrupted", .codes = {EINTR}},
};

static bool is_shortage(int code)
{
	return code == ENOMEM || code == EAGAIN || code == EMFILE || code == ENFILE ||
	       code == ENOBUFS || code == ETOOMANYREFS || error_is_full_disk(code);
}

static bool refuses_request(const struct error *err)
{
	return !err->is_from_call &&
	       (err->code == EINVAL || err->code == EEXIST || err->code == E2BIG ||
		err->code == EBADF || err->code == EISDIR);
}

const char *error_kind_name(const struct error *err)
{
	if (err->kind == ERROR_EXEC && (err->code == ENOENT || err->code == ENOTDIR))
		return "command_not_found";
	/* A host that forbids namespaces by a limit of 0 answers ENOSPC. */
	if (is_shortage(err->code) && !(err->kind == ERROR_NAMESPACES && err->code == ENOSPC))
		return "resources";
	if (err->kind == ERROR_EXEC)
		return "not_executable";
	if (err->kind < COUNT_OF(names_of_kinds) && names_of_kinds[err->kind])
		return names_of_kinds[err->kind];
	for (size_t i = 0; i < COUNT_OF(names_of_codes); i++)
		for (const int *code = names_of_codes[i].codes; *code; code++)
			if (*code == err->code)
				return names_of_codes[i].name;
	return refuses_request(err) ? "invalid" : "internal";
}

bool error_may_pass(int code)
{
	return code == EDQUOT || code == EINTR || code == EIO || code == EMFILE || code == ENFILE ||
	       code == ENOMEM || code == ENOSPC || code == EPERM;
}

bool error_is_full_disk(int code)
{
	return code == ENOSPC || code == EDQUOT;
}
