/* Whether a command has failed for want of a display. Programs say that in many ways, or not at
 * all. */

#include <signal.h>
#include <sys/wait.h>

#include "base/text.h"
#include "feature/list.h"
#include "probe/libraries.h"
#include "probe/resolve.h"
#include "run/run.h"

#define ADD_X11 "add --x11"

enum {
	START_MS = 10000 /* One that fails later had started. */
};

/* A later kind beats an earlier one, since toolkits' programs also link libX11. */
enum program_kind {
	PROGRAM_PLAIN,
	PROGRAM_HIDES_IT, /* A script or Java's launcher, behind which anything may run. */
	PROGRAM_X11,
	PROGRAM_EITHER,
	PROGRAM_QT, /* Its support for Wayland is a package apart. */
};

static const struct {
	const char *prefix;
	enum program_kind kind;
} libraries[] = {
	{.prefix = "libjli.", .kind = PROGRAM_HIDES_IT},
	{.prefix = "libX11.", .kind = PROGRAM_X11},
	{.prefix = "libxcb.", .kind = PROGRAM_X11},
	{.prefix = "libXt.", .kind = PROGRAM_X11},
	{.prefix = "libgtk-x11-", .kind = PROGRAM_X11},
	{.prefix = "libtk8.", .kind = PROGRAM_X11},
	{.prefix = "libfltk.", .kind = PROGRAM_X11},
	{.prefix = "libwayland-client.", .kind = PROGRAM_EITHER},
	{.prefix = "libgtk-3.", .kind = PROGRAM_EITHER},
	{.prefix = "libgtk-4.", .kind = PROGRAM_EITHER},
	{.prefix = "libSDL2-", .kind = PROGRAM_EITHER},
	{.prefix = "libQt5Gui.", .kind = PROGRAM_QT},
	{.prefix = "libQt5Widgets.", .kind = PROGRAM_QT},
	{.prefix = "libQt6Gui.", .kind = PROGRAM_QT},
	{.prefix = "libQt6Widgets.", .kind = PROGRAM_QT},
};

static enum program_kind kind_of(const struct host_path *program)
{
	AUTO_ARENA struct arena arena = {0};
	const struct bytes start = libraries_read_start(&arena, program);
	enum program_kind kind = text_after(start.start, "#!") ? PROGRAM_HIDES_IT : PROGRAM_PLAIN;

	for (size_t i = 0; i < COUNT_OF(libraries); i++)
		if (libraries[i].kind > kind && libraries_mention(start, libraries[i].prefix))
			kind = libraries[i].kind;
	return kind;
}

static const char *advice_for(enum program_kind kind, bool has_wayland, bool could_have_wayland,
			      bool has_aborted)
{
	if (kind == PROGRAM_X11)
		return "is an X11 program, and the sandbox has no X11 display; " ADD_X11;
	if (kind >= PROGRAM_EITHER && !has_wayland)
		return could_have_wayland
			       ? "is a graphical program, and the sandbox has no display; add --wayland"
			       : "is a graphical program, and the sandbox has no display; " ADD_X11;
	if (has_wayland && (kind == PROGRAM_HIDES_IT || (kind == PROGRAM_QT && has_aborted)))
		return "has failed at its start; if it cannot use Wayland, " ADD_X11;
	return NULL;
}

/* NULL unless the caller has a display, and the sandbox has none that the program can use. */
static const char *display_hint(struct facts *facts, const struct plan *plan,
				const struct run_outcome *outcome)
{
	const bool could_have_wayland = facts_nonempty_variable(facts, "WAYLAND_DISPLAY");
	const int status = outcome->wait_status;
	const int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
	const text_list *words = &plan->spec.command.words;

	if (status == 0 ||
	    (signal && signal != SIGABRT && signal != SIGTRAP && signal != SIGSEGV) ||
	    outcome->wall_ms > START_MS || words->count == 0 || plan->has_service[OPTION_X11] ||
	    (!could_have_wayland && !facts_nonempty_variable(facts, "DISPLAY")))
		return NULL;

	const struct host_path program =
		resolve_program(facts, plan_variable(plan, "PATH"), words->items[0]);
	const char *advice = advice_for(kind_of(&program), plan->has_service[OPTION_WAYLAND],
					could_have_wayland, signal == SIGABRT);

	return advice ? arena_format(&facts->arena, "%s %s", words->items[0], advice) : NULL;
}

const struct feature desktop_feature = {.hint = display_hint};
