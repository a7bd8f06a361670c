/*
 * Why an application has not started. Each hint names something that the program's files or its
 * arguments show it to need, and that the sandbox lacks. Where they show nothing, there is no hint.
 */
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/path.h"
#include "base/text.h"
#include "feature/desktop/desktop.h"
#include "feature/list.h"
#include "plan/tree.h"
#include "probe/libraries.h"
#include "probe/probe.h"
#include "probe/resolve.h"
#include "run/run.h"

/* A later kind beats an earlier one, since toolkits' programs also link libX11. */
enum program_kind {
	PROGRAM_UNKNOWN,
	PROGRAM_X11,
	PROGRAM_EITHER,
	PROGRAM_QT5, /* Its support for Wayland is a package apart. */
	PROGRAM_QT6,
	PROGRAM_DOES_WITHOUT, /* As Vim and mpv, which also work in a terminal. */
};

static const struct {
	char prefix[20];
	enum program_kind kind;
} libraries[] = {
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
	{.prefix = "libQt5Gui.", .kind = PROGRAM_QT5},
	{.prefix = "libQt5Widgets.", .kind = PROGRAM_QT5},
	{.prefix = "libQt6Gui.", .kind = PROGRAM_QT6},
	{.prefix = "libQt6Widgets.", .kind = PROGRAM_QT6},
	{.prefix = "libtinfo.", .kind = PROGRAM_DOES_WITHOUT},
	{.prefix = "libncurses", .kind = PROGRAM_DOES_WITHOUT},
	{.prefix = "libavformat.", .kind = PROGRAM_DOES_WITHOUT},
};

static enum program_kind kind_of(const struct host_path *program)
{
	AUTO_ARENA struct arena arena = {0};
	const struct bytes start = libraries_read_start(&arena, program);
	enum program_kind kind = PROGRAM_UNKNOWN;

	for (size_t i = 0; i < COUNT_OF(libraries); i++)
		if (libraries[i].kind > kind && libraries_mention(start, libraries[i].prefix))
			kind = libraries[i].kind;
	return kind;
}

/* It is told to use X11, or the system's list of libraries has that Qt but not its Wayland client.
 */
static bool qt_lacks_wayland(struct facts *facts, const struct plan *plan, int version)
{
	struct arena *arena = &facts->arena;
	const struct host_path cache = resolve_path(arena, "/etc/ld.so.cache");
	const struct bytes known = libraries_read_start(arena, &cache);
	const char *gui = arena_format(arena, "libQt%dGui.", version);
	const char *client = arena_format(arena, "libQt%dWaylandClient.", version);

	return text_equal(plan_variable(plan, "QT_QPA_PLATFORM"), "xcb") ||
	       (memmem(known.start, known.size, gui, strlen(gui)) &&
		!memmem(known.start, known.size, client, strlen(client)));
}

/* NULL unless the caller has a display, and the sandbox has none that the program can use. */
static const char *lacks_display(struct facts *facts, const struct plan *plan,
				 const struct host_path *program)
{
	const bool could_have_wayland = facts_nonempty_variable(facts, "WAYLAND_DISPLAY");

	if (plan->has_service[OPTION_X11] ||
	    (!could_have_wayland && !facts_nonempty_variable(facts, "DISPLAY")))
		return NULL;

	const enum program_kind kind = kind_of(program);

	if (kind == PROGRAM_UNKNOWN || kind == PROGRAM_DOES_WITHOUT)
		return NULL;
	if (kind == PROGRAM_X11 ||
	    (kind >= PROGRAM_QT5 && qt_lacks_wayland(facts, plan, kind == PROGRAM_QT5 ? 5 : 6)))
		return "is an X11 program, and the sandbox has no X11 display; add --x11";
	if (plan->has_service[OPTION_WAYLAND])
		return NULL;
	return could_have_wayland
		       ? "is a graphical program, and the sandbox has no display; add --wayland"
		       : "is a graphical program, and the sandbox has no display; add --x11";
}

/* Its command is usually a script: beside its files, in their bin, or of their directory's name. */
static bool is_built_on_chromium(struct arena *arena, const char *program)
{
	const char *const directories[] = {".", "..",
					   arena_format(arena, "../lib/%s", path_name(program)),
					   arena_format(arena, "../lib64/%s", path_name(program))};

	for (size_t i = 0; i < COUNT_OF(directories); i++)
		if (access(arena_format(arena, "%s/%s/chrome_100_percent.pak",
					path_parent(arena, program), directories[i]),
			   F_OK) == 0)
			return true;
	return false;
}

/* Its other way, a setuid helper, gains nothing here. */
static const char *lacks_namespaces(struct facts *facts, const struct plan *plan,
				    const struct host_path *program)
{
	return plan->spec.filter & FILTER_USERNS ||
			       text_find(&plan->spec.command.words, "--no-sandbox") ||
			       !is_built_on_chromium(&facts->arena, program->path)
		       ? NULL
		       : "needs user namespaces for Chromium's own sandbox; add --userns";
}

/* Nothing can be at PATH inside, unless the command has made it. */
static bool is_left_out(struct arena *arena, const struct plan *plan, const char *path)
{
	const mount_list *ops = &plan->spec.mounts;
	const char *inside = resolve_inside(arena, plan, path);
	const struct mount_op *holder = inside ? tree_holder(ops, inside) : NULL;

	return inside && !tree_first_beneath(ops, inside) &&
	       (!holder || holder->kind == MOUNT_TMPFS || mount_is_rescued(holder));
}

static const char *lacks_argument(struct facts *facts, const struct plan *plan)
{
	const text_list *words = &plan->spec.command.words;

	/* With --share-args, those are known and shared. --monitor sees what is really missed. */
	if (facts->arguments.count > 0 || plan_monitors(plan, REFUSAL_FILE))
		return NULL;
	probe_arguments(&(struct policy){.command = *words, .argument_count = words->count - 1},
			facts);
	LIST_EACH(argument, facts->arguments) {
		const char *word = words->items[argument->index];

		/* A word such as "test" may name a directory by chance. Dotfiles hold secrets. */
		if (S_ISREG(argument->host.mode) && !strstr(argument->host.path, "/.") &&
		    !tree_inside_path(&facts->arena, &plan->spec.mounts, argument->host.path) &&
		    is_left_out(&facts->arena, plan, argument->path))
			return arena_format(
				&facts->arena,
				"%s is not shared; add --share-args, or --share-args=rw to change it",
				word);
	}
	return NULL;
}

static const char *start_hint(struct facts *facts, const struct plan *plan,
			      const struct run_outcome *outcome)
{
	const text_list *words = &plan->spec.command.words;
	const bool has_failed = run_has_failed_at_start(outcome);
	/* With a window, a program tells of a missing file there, and does not fail. */
	const bool has_window = plan->has_service[OPTION_WAYLAND] || plan->has_service[OPTION_X11];
	const char *lack = NULL;

	if (words->count == 0 || (!has_failed && !(has_window && WIFEXITED(outcome->wait_status))))
		return NULL;

	const struct host_path program =
		resolve_program(facts, plan_variable(plan, "PATH"), words->items[0]);

	if (has_failed && !program.error)
		lack = lacks_namespaces(facts, plan, &program);
	if (has_failed && !lack)
		lack = lacks_display(facts, plan, &program);
	return lack ? arena_format(&facts->arena, "%s %s", words->items[0], lack)
		    : lacks_argument(facts, plan);
}

const struct feature desktop_feature = {.plan[PLAN_SHARES] = desktop_browser_hint,
					.hint = start_hint};
