#include "feature/desktop/bus/send.h"

#include "base/program.h"
#include "base/text.h"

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

bool dbus_ask_bus(struct arena *arena, const char *method, const char *argument, text_list *words)
{
	const struct dbus_call call = {
		.destination = "org.freedesktop.DBus",
		.object = "/",
		.method = arena_format(arena, "org.freedesktop.DBus.%s", method),
		.argument = argument};
	const char *reply = "";
	struct error ignored;

	if (dbus_send(arena, &call, &reply, &ignored) < 0)
		return false;

	const text_list said = text_split(arena, reply, " \n");

	LIST_EACH(word, said)
		LIST_ADD(arena, *words, *word);
	return true;
}
