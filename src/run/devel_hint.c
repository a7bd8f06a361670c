#include "run/devel_hint.h"

#include <signal.h>
#include <string.h>
#include <sys/wait.h>

#include "base/path.h"
#include "base/text.h"
#include "probe/libraries.h"
#include "probe/resolve.h"

/* GCC's runtimes are libraries, and Clang's are linked in. */
static bool has_sanitizer(const struct host_path *program)
{
	AUTO_ARENA struct arena arena = {0};
	const struct bytes start = libraries_read_start(&arena, program);

	return libraries_mention(start, "__asan_init") || libraries_mention(start, "__lsan_init") ||
	       libraries_mention(start, "liblsan.");
}

/* At exit it stops each thread by ptrace. */
const char *devel_hint_for_sanitizer(struct arena *arena, const struct plan *plan, const char *name)
{
	static const char *const variables[] = {"ASAN_OPTIONS", "LSAN_OPTIONS"};

	for (size_t i = 0; i < COUNT_OF(variables); i++) {
		const char *options = plan_variable(plan, variables[i]);

		if (plan_may_trace(&plan->spec) || (options && strstr(options, "detect_leaks=0")))
			return NULL;
	}
	return arena_format(
		arena,
		"%s has LeakSanitizer, which needs ptrace; add --devel, or --env LSAN_OPTIONS=detect_leaks=0",
		name);
}

const char *devel_hint(struct facts *facts, const struct plan *plan, int wait_status)
{
	static const char *const tracers[] = {"gdb", "lldb", "strace", "ltrace", "perf", "rr"};
	const text_list *words = &plan->spec.command.words;

	if (wait_status == 0 || (WIFSIGNALED(wait_status) && WTERMSIG(wait_status) != SIGABRT) ||
	    words->count == 0 || plan_may_trace(&plan->spec))
		return NULL;

	const char *name = words->items[0];
	const struct host_path program = resolve_program(facts, plan_variable(plan, "PATH"), name);

	for (size_t i = 0; !program.error && i < COUNT_OF(tracers); i++)
		if (text_equal(path_name(program.path), tracers[i]))
			return arena_format(&facts->arena,
					    "%s cannot look into other processes here; add --devel",
					    name);
	return has_sanitizer(&program) ? devel_hint_for_sanitizer(&facts->arena, plan, name) : NULL;
}
