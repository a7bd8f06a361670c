#include "run/installation.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"
#include "plan/tree.h"
#include "probe/resolve.h"

static bool shows_inside(struct arena *arena, const struct plan *plan, const char *path)
{
	const struct mount_op *op = tree_at(&plan->spec.mounts, path);

	return (op && op->kind == MOUNT_SYMLINK) ||
	       text_equal(tree_host_path(arena, &plan->spec.mounts, path), path);
}

const char *installation_first_unshared(struct arena *arena, const struct plan *plan,
					const struct host_path *program)
{
	if (!shows_inside(arena, plan, program->path))
		return program->path;
	LIST_EACH(link, program->links)
		if (!shows_inside(arena, plan, link->path))
			return link->path;
	return NULL;
}

const char *installation_read_start(struct arena *arena, const struct host_path *program)
{
	enum {
		START_SIZE = 256
	};
	char *start = arena_alloc(arena, START_SIZE + 1);
	AUTO_CLOSE int fd =
		S_ISREG(program->mode) ? fd_open_exact(program->path, O_RDONLY | O_NONBLOCK) : -1;

	if (fd >= 0 && read(fd, start, START_SIZE) < 0)
		start[0] = '\0';
	return start;
}

/* The name that a script's first line gives, past "env". NULL if it is no script. */
static const char *interpreter_of(struct arena *arena, const struct host_path *program)
{
	const char *script = text_after(installation_read_start(arena, program), "#!");
	const text_list words = text_split(
		arena, script ? arena_copy(arena, script, strcspn(script, "\n")) : "", " \t");

	if (words.count == 0 || fnmatch("*/env", words.items[0], 0) != 0)
		return words.count ? words.items[0] : NULL;
	LIST_EACH(word, words)
		if (word > words.items && **word != '-' && !strchr(*word, '='))
			return *word;
	return NULL;
}

struct needs {
	struct facts *facts;
	const struct plan *plan;
	text_list directories;
};

static bool exists(struct arena *arena, const char *directory, const char *name)
{
	return access(path_join(arena, directory, name), F_OK) == 0;
}

static void need(struct needs *needs, const char *directory)
{
	if (access(directory, F_OK) == 0 &&
	    !shows_inside(&needs->facts->arena, needs->plan, directory))
		LIST_ADD(&needs->facts->arena, needs->directories, directory);
}

/* These prefixes hold the user's data or tokens too. */
static bool holds_more(struct facts *facts, const char *prefix)
{
	return path_beneath(facts->home.path, prefix) || text_equal(path_name(prefix), ".local") ||
	       text_equal(path_name(prefix), ".cargo");
}

static void need_installation_of(struct needs *needs, const char *file)
{
	struct facts *facts = needs->facts;
	struct arena *arena = &facts->arena;
	const char *modules = strstr(file, "/node_modules/");
	const char *directory =
		modules ? arena_copy(arena, file,
				     (size_t)(modules - file) + strlen("/node_modules"))
			: path_parent(arena, file);
	const char *above = modules ? path_parent(arena, directory) : directory;
	const char *prefix = path_parent(arena, above);

	if (shows_inside(arena, needs->plan, file))
		return;
	if (fnmatch("@(bin|sbin|shims|lib|libexec)", path_name(above), FNM_EXTMATCH) != 0) {
		need(needs, path_beneath(facts->home.path, directory) ? file : directory);
	} else if (!holds_more(facts, prefix)) {
		need(needs, prefix);
	} else {
		need(needs, directory);
		if (!text_equal(prefix, "/"))
			need(needs, path_join(arena, prefix, "lib"));
		if (exists(arena, directory, "rustup"))
			need(needs, path_join(arena, facts->home.path, ".rustup"));
	}
}

static const char *as_options(struct facts *facts, text_list *directories)
{
	struct arena *arena = &facts->arena;
	text_list options = {0};

	path_drop_nested(directories);
	LIST_EACH(directory, *directories)
		LIST_ADD(arena, options,
			 arena_format(arena, "--ro %s",
				      text_equal(*directory, facts->caller.directory)
					      ? "."
					      : text_quote(arena, *directory)));
	return text_join(arena, &options, " ");
}

const char *installation_options(struct facts *facts, const struct plan *plan,
				 const struct host_path *program)
{
	enum {
		MOST_INTERPRETERS = 5 /* As in the kernel. */
	};
	struct needs needs = {.facts = facts, .plan = plan};
	struct host_path next = *program;

	for (int depth = 0; depth < MOST_INTERPRETERS && !next.error; depth++) {
		const char *interpreter = interpreter_of(&facts->arena, &next);

		need_installation_of(&needs, next.path);
		LIST_EACH(link, next.links)
			need_installation_of(&needs, link->path);
		if (!interpreter)
			break;
		next = resolve_program(facts, plan_variable(plan, "PATH"), interpreter);
	}
	return needs.directories.count ? as_options(facts, &needs.directories) : NULL;
}
