#include "feature/desktop/bus/send.h"

#include "base/program.h"

int dbus_send(struct arena *arena, const struct dbus_call *call, const char **reply,
	      struct error *err)
{
	const char *const arguments[] = {"dbus-send",
					 "--session",
					 "--print-reply=literal",
					 "--reply-timeout=5000",
					 arena_format(arena, "--dest=%s", call->destination),
					 call->object,
					 call->method,
					 call->argument,
					 NULL};

	return program_run(arena, arguments, reply, err);
}
