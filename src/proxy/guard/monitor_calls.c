/* Gives the filter's own answer to a system call that it has reported, and names the rule. */
#include <stdlib.h>
#include <string.h>

#include "base/fd.h"
#include "base/text.h"
#include "policy/remedy.h"
#include "proxy/guard/state.h"
#include "seccomp/names.h"

static bool is_refused(const filter_program *program, const struct seccomp_notif *call)
{
	uint32_t answer = 0;

	return program->count > 0 &&
	       (filter_evaluate(program, &call->data, sizeof(call->data), &answer) < 0 ||
		answer != SECCOMP_RET_ALLOW);
}

/* -1 if that cannot be told. */
static long count_filters(unsigned int process)
{
	static const char label[] = "\nSeccomp_filters:";
	AUTO_ARENA struct arena arena = {0};
	const char *status =
		fd_read_file(&arena, arena_format(&arena, "%u/status", process), 1 << 20, NULL);
	const char *line = status ? strstr(status, label) : NULL;

	return line ? strtol(line + strlen(label), NULL, 10) : -1;
}

/* No process can shed a filter, so one that has no more than init has not become a command. */
static bool is_ours(const struct guard *guard, unsigned int process)
{
	const unsigned int init = (unsigned int)guard->init;
	long count = process == init ? 0 : count_filters(process);

	return process == init || (count > 0 && count == count_filters(init));
}

int monitor_prepare_filters(struct guard *guard, enum watch_way way, struct error *err)
{
	const struct spec *spec = guard->spec;
	const struct filter_calls reported = watch_denials(&guard->arena, &spec->calls, way, true);

	if (!spec->watch.refusals)
		return 0;
	TRY(filter_choose(&guard->arena, spec->filter, &spec->calls, &guard->filter, err));
	return filter_denies(&reported) ? filter_compile_denials(&guard->arena, spec->filter,
								 &reported, &guard->denials, err)
					: 0;
}

static struct remedy remedy_for(struct arena *arena, const char *name)
{
	if (text_equal(name, "clone") || text_equal(name, "unshare"))
		return remedy_adding(OPTION_USERNS, NULL);
	if (filter_call_sets_mode(name))
		return remedy_adding(OPTION_ALLOW_SETUID, NULL);
	if (text_equal(name, "ioctl"))
		return remedy_advising("no option allows typing into a terminal");
	for (size_t i = 0; i < filter_group_count; i++) {
		const unsigned int needs = filter_groups[i].needs;
		text_list names = text_split(arena, filter_groups[i].names, " ");

		if (!text_find(&names, name))
			continue;
		/* The first is the one that gives the least. */
		OPTION_EACH_WITH(id, filter_features & needs)
			return remedy_adding(id, NULL);
	}
	return remedy_adding(OPTION_ALLOW_SYSCALL, name);
}

bool monitor_refuses(struct guard *guard, const struct seccomp_notif *call)
{
	bool is_denied = is_refused(&guard->denials, call) && !is_ours(guard, call->pid);

	if (!is_denied && !is_refused(&guard->filter, call))
		return false;

	AUTO_ARENA struct arena arena = {0};
	const char *known = call_name(&arena, call->data.arch, call->data.nr);
	const char *name = known ? known : "an unknown call";
	bool by_family = text_after(name, "socket");
	const char *family = arena_format(&arena, "%d", (int)call->data.args[0]);

	LIST_EACH(number, guard->spec->calls.denied)
		if (*number == call->data.nr)
			by_family = false;

	const char *rule = !is_denied  ? "the system call filter"
			   : by_family ? arena_format(&arena, "--deny-socket %s", family)
				       : arena_format(&arena, "--deny-syscall %s", name);
	const struct remedy remedy =
		is_denied   ? remedy_advising("leave that rule out")
		: by_family ? remedy_adding(OPTION_ALLOW_SOCKET, family)
		: known	    ? remedy_for(&arena, name)
			    : remedy_advising("add --allow-syscall an unknown call");

	refusal_send(&guard->launcher, refusal_with(REFUSAL_SYSCALL, name, rule, remedy));
	return true;
}
