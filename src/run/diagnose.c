#include "run/diagnose.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"
#include "plan/tree.h"
#include "probe/probe.h"
#include "probe/resolve.h"
#include "run/devel_hint.h"
#include "run/installation.h"
#include "run/socket_hint.h"

static struct host_path find_on_host(struct facts *facts, const struct plan *plan, const char *name)
{
	return resolve_program(facts, plan_variable(plan, "PATH"), name);
}

static int suggest_sharing(struct facts *facts, const struct plan *plan,
			   const struct host_path *program, struct error *err)
{
	const char *options = installation_options(facts, plan, program);

	if (!options)
		return -err->code;
	return error_remedy(err, "add %s%s", options,
			    text_equal(options, "--ro .") ? " or --rw ." : "");
}

static int explain_missing_interpreter(struct facts *facts, const struct plan *plan,
				       const struct host_path *program, struct error *err)
{
	const char *name = plan->spec.command.words.items[0];
	const char *line = text_after(installation_read_start(&facts->arena, program), "#!");
	text_list words = text_split(&facts->arena, line ? line : "", " \t\n");

	if (words.count == 0)
		return error_set(
			err, ENOENT,
			"cannot run %s: it is shared, but not found under that name, or its dynamic loader is missing",
			name);

	struct host_path interpreter = resolve_typed(facts, words.items[0]);

	error_set(err, ENOENT, "cannot run %s: its interpreter %s %s", name, words.items[0],
		  interpreter.error ? "does not exist" : "is not shared");
	return interpreter.error ? -ENOENT : suggest_sharing(facts, plan, program, err);
}

static int explain_not_found(struct facts *facts, const struct plan *plan, struct error *err)
{
	const char *name = plan->spec.command.words.items[0];
	struct host_path program = find_on_host(facts, plan, name);

	if (program.error)
		return error_set(err, ENOENT, "cannot run %s: %s", name,
				 strchr(name, '/') ? strerror(ENOENT) : "command not found");

	const char *unshared = installation_first_unshared(&facts->arena, plan, &program);
	const struct mount_op *holder = unshared ? tree_holder(&plan->spec.mounts, unshared) : NULL;

	if (!unshared)
		return explain_missing_interpreter(facts, plan, &program, err);
	if (holder && holder->cause != CAUSE_DEFAULT)
		return error_set(err, ENOENT, "cannot run %s: it exists on the host, but not in %s",
				 name, holder->origin);
	error_set(err, ENOENT,
		  "cannot run %s: it exists on the host, but its directory is not shared", name);
	return suggest_sharing(facts, plan, &program, err);
}

static void explain_denied(struct facts *facts, const struct plan *plan, struct error *err)
{
	const char *name = plan->spec.command.words.items[0];
	const char *path = plan_variable(plan, "PATH");
	text_list directories =
		text_split(&facts->arena,
			   strchr(name, '/') || !path ? plan->spec.command.directory : path, ":");

	LIST_EACH(directory, directories) {
		const char *inside = resolve_inside(
			&facts->arena, plan,
			name[0] == '/' ? name : path_join(&facts->arena, *directory, name));
		const struct mount_op *holder =
			inside ? tree_holder(&plan->spec.mounts, inside) : NULL;

		if (holder && mount_hides(holder)) {
			error_set(err, EACCES, "cannot run %s: refused by %s", name,
				  holder->origin);
			error_classify(err, ERROR_EXEC);
		}
	}
}

/* Landlock answers EACCES for a file that namespaces would not show at all. */
static bool is_left_out(struct facts *facts, const struct plan *plan, const struct error *err)
{
	if (plan->engine != ENGINE_LANDLOCK || err->code != EACCES)
		return false;

	const struct host_path program =
		find_on_host(facts, plan, plan->spec.command.words.items[0]);

	return !program.error && installation_first_unshared(&facts->arena, plan, &program);
}

int diagnose_failure(struct facts *facts, const struct plan *plan, struct error *err)
{
	if (err->kind == ERROR_NAMESPACES) {
		struct namespace_facts namespaces = probe_namespaces(&facts->arena);

		namespace_error_explain(
			&namespaces,
			namespaces.proc_missing || facts->landlock_abi == 0
				? NULL
				: "add --engine auto, for a weaker sandbox that needs none",
			err);
	} else if (err->kind == ERROR_EXEC &&
		   (err->code == ENOENT || is_left_out(facts, plan, err))) {
		explain_not_found(facts, plan, err);
		error_classify(err, ERROR_EXEC);
	} else if (err->kind == ERROR_EXEC && err->code == EACCES) {
		explain_denied(facts, plan, err);
	}
	return -err->code;
}

/* A 32-bit program that gets ENOSYS for everything, even for exit, can only crash. */
static const char *multiarch_hint(struct facts *facts, const struct plan *plan, int wait_status)
{
	if (!WIFSIGNALED(wait_status) || plan->spec.filter & FILTER_MULTIARCH ||
	    sizeof(long) == 4 || plan->spec.command.words.count == 0 ||
	    (WTERMSIG(wait_status) != SIGSEGV && WTERMSIG(wait_status) != SIGILL))
		return NULL;

	struct host_path program = find_on_host(facts, plan, plan->spec.command.words.items[0]);
	const char *start = installation_read_start(&facts->arena, &program);

	if (!text_after(start, ELFMAG) || start[EI_CLASS] != ELFCLASS32)
		return NULL;
	return arena_format(&facts->arena, "%s is a 32-bit program; add --multiarch",
			    plan->spec.command.words.items[0]);
}

static bool is_setuid_mode(const char *word)
{
	return fnmatch("?(-m)@(*([ugoa])[+=]*([rwx])s*([rwx])|?(0)[2-7][0-7][0-7][0-7])", word,
		       FNM_EXTMATCH) == 0;
}

/* Only --monitor sees the call itself. */
static const char *setuid_hint(struct facts *facts, const struct plan *plan, int wait_status)
{
	if (wait_status == 0 || !plan->spec.calls.modes.refused ||
	    plan_monitors(plan, REFUSAL_SYSCALL))
		return NULL;

	const text_list words = text_split(
		&facts->arena, text_join(&facts->arena, &plan->spec.command.words, " "), " ,;\n");
	size_t left = 0; /* How many more words may be the mode. */

	LIST_EACH(word, words) {
		if (left > 0 && strlen(*word) < 16 && is_setuid_mode(*word))
			return "no file can be made setuid or setgid here; add --allow-setuid";
		if (text_equal(*word, "chmod") || text_equal(*word, "install"))
			left = 3;
		else if (left > 0)
			left--;
	}
	return NULL;
}

/* After "#!/usr/bin/env node", it is env that fails. */
static const char *interpreter_hint(struct facts *facts, const struct plan *plan, int wait_status)
{
	if (wait_status != W_EXITCODE(127, 0) || plan->spec.command.words.count == 0)
		return NULL;

	const struct host_path program =
		find_on_host(facts, plan, plan->spec.command.words.items[0]);
	const char *options =
		program.error || installation_first_unshared(&facts->arena, plan, &program)
			? NULL
			: installation_options(facts, plan, &program);

	return options ? arena_format(&facts->arena, "the interpreter of %s is not shared; add %s",
				      plan->spec.command.words.items[0], options)
		       : NULL;
}

const char *diagnose_exit(struct facts *facts, const struct plan *plan,
			  const struct run_outcome *outcome)
{
	if (outcome->reason == END_TIMEOUT)
		return arena_format(&facts->arena, "%s: the time is up", plan->origins.timeout);
	if (outcome->reason == END_CPU)
		return arena_format(&facts->arena, "%s: the processor time is used up",
				    plan->origins.cpu_time);
	if (outcome->reason == END_DISK)
		return arena_format(&facts->arena,
				    "%s: the private directories are full; allow more with --disk",
				    plan->origins.disk);
	if (outcome->reason == END_OUTPUT)
		return arena_format(&facts->arena, "%s: the command wrote more, which is cut off",
				    plan->origins.output_size);
	if (outcome->reason == END_MEMORY)
		return arena_format(
			&facts->arena, "%s: the sandbox ran out of memory, and was killed",
			plan->origins.limits[LIMIT_MEMORY] ? plan->origins.limits[LIMIT_MEMORY]
							   : "your own limit");

	const char *hint = multiarch_hint(facts, plan, outcome->wait_status);

	if (!hint)
		hint = devel_hint(facts, plan, outcome->wait_status);

	if (!hint)
		hint = interpreter_hint(facts, plan, outcome->wait_status);
	if (!hint)
		hint = setuid_hint(facts, plan, outcome->wait_status);
	if (!hint)
		hint = socket_hint(&facts->arena, plan, outcome->wait_status);
	LIST_EACH(feature, plan->features)
		if (!hint && (*feature)->hint)
			hint = (*feature)->hint(facts, plan, outcome);
	return hint;
}

int diagnose_entry(const char *name, const char *program, struct error *err)
{
	AUTO_FACTS struct facts facts = {0};

	probe_caller(&(struct policy){0}, &facts);

	const struct host_path found =
		resolve_program(&facts, facts_variable(&facts, "PATH"), program);

	if (found.error)
		return -err->code;
	return error_remedy(err, "the host has %s; to share it: fortify grant %s --ro %s",
			    found.path, text_quote(&facts.arena, name),
			    text_quote(&facts.arena, path_parent(&facts.arena, found.path)));
}
