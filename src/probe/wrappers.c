#include "probe/wrappers.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "base/fd.h"
#include "base/path.h"
#include "plan/tree.h"
#include "probe/probe.h"
#include "probe/resolve.h"

enum {
	LARGEST_MARKED_FILE = 4 << 20
};

const char *wrapper_read_marked(struct arena *arena, const char *path)
{
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	struct stat status;

	if (fd < 0 || fstat(fd, &status) < 0 || !S_ISREG(status.st_mode) ||
	    status.st_size > LARGEST_MARKED_FILE)
		return NULL;

	const char *text = fd_read_all(arena, fd, LARGEST_MARKED_FILE, NULL);

	return text && strstr(text, WRAPPER_MARK) ? text : NULL;
}

/* A search of PATH passes over what is hidden, and so finds the program that a wrapper stands for.
 */
void probe_wrappers(const struct policy *policy, const struct plan *plan, struct facts *facts)
{
	const char *search = plan_variable(plan, "PATH");
	struct arena *arena = &facts->arena;
	text_list names = {0};

	if (!search || !strstr(search, WRAPPER_DIRECTORY))
		return;

	const char *directory = resolve_typed(facts, "~/" WRAPPER_DIRECTORY).path;

	LIST_EACH(name, policy->profile_names)
		LIST_ADD(arena, names, *name);
	if (policy->command.count > 0 && !strchr(policy->command.items[0], '/'))
		LIST_ADD(arena, names, policy->command.items[0]);
	/* One of an application's commands may run another, as firefox runs firefox-esr. */
	if (policy->desktop_entries.count > 0 &&
	    tree_inside_path(arena, &plan->spec.mounts, directory))
		names = fd_list_directory(arena, AT_FDCWD, directory, "");
	LIST_EACH(name, names) {
		const char *path = path_join(arena, directory, *name);

		if (tree_inside_path(arena, &plan->spec.mounts, path) &&
		    wrapper_read_marked(arena, path))
			LIST_ADD(arena, facts->covers,
				 (struct cover){.kind = COVER_HIDE,
						.path = path,
						.origin = "fortify's launcher",
						.mode = S_IFREG,
						.is_optional = true,
						.is_implicit = true});
	}
}
