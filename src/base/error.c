#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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

	*err = (struct error){.code = errno ? errno : EIO};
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

int error_classify(struct error *err, enum error_kind kind)
{
	err->kind = kind;
	return -err->code;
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
