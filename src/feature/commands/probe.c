/* Where the sandbox has the programs that command rules name, and what else those files serve. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/path.h"
#include "base/text.h"
#include "feature/commands/commands.h"
#include "plan/tree.h"
#include "probe/probe.h"
#include "probe/resolve.h"

#define SYSTEM_PATH                                                                                \
	"/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin:/run/current-system/sw/bin"
/* Without these, hardly a script runs. The most missed come first. */
#define ESSENTIAL                                                                                  \
	"ls cat sh cp mv rm mkdir env head tail grep sed awk find sort echo test touch chmod ln "  \
	"wc cut tr uniq dirname basename printf pwd date sleep xargs tee mktemp"

struct installed {
	const char *name;
	const char *path; /* On the host; NULL if no program has that name. */
	struct file_identity file;
	bool has_links;
};

typedef LIST(struct installed) installed_list;

struct catalogue {
	struct facts *facts;
	struct arena *arena;
	const struct plan *plan;
	text_list directories;	   /* Inside. */
	installed_list essentials; /* In the order of ESSENTIAL. */
	installed_list all;	   /* Listed only when it is needed. */
};

static struct installed look_up(const struct catalogue *catalogue, const char *directory,
				const char *name)
{
	const mount_list *ops = &catalogue->plan->spec.mounts;
	const char *inside = name[0] == '/' ? name : path_join(catalogue->arena, directory, name);
	const char *host = tree_host_path(catalogue->arena, ops, inside);
	struct stat status = {0};

	if (strchr(name, '/') || !host ||
	    (lstat(host, &status) < 0 ? resolve_is_unsure(errno) : S_ISLNK(status.st_mode))) {
		inside = resolve_inside(catalogue->arena, catalogue->plan, inside);
		host = inside ? tree_host_path(catalogue->arena, ops, inside) : NULL;
		if (host && lstat(host, &status) < 0)
			probe_doubt(catalogue->facts, host, errno);
		/* It could not be read. */
		if (host && S_ISLNK(status.st_mode))
			probe_doubt(catalogue->facts, host, EIO);
		if (!host)
			return (struct installed){0};
	}
	return (struct installed){.name = name,
				  .path = S_ISREG(status.st_mode) ? host : NULL,
				  .file = {.device = status.st_dev, .inode = status.st_ino},
				  .has_links = status.st_nlink > 1};
}

static void add_named(const struct catalogue *catalogue, const char *directory,
		      const text_list *names, installed_list *list)
{
	LIST_EACH(name, *names) {
		struct installed found = look_up(catalogue, directory, *name);

		if (found.path)
			LIST_ADD(catalogue->arena, *list, found);
	}
}

static installed_list find(const struct catalogue *catalogue, const char *name)
{
	const text_list names = {.items = &name, .count = 1};
	installed_list found = {0};

	if (strchr(name, '/'))
		add_named(catalogue, catalogue->plan->spec.command.directory, &names, &found);
	else
		LIST_EACH(directory, catalogue->directories)
			add_named(catalogue, *directory, &names, &found);
	return found;
}

static void open_catalogue(struct catalogue *catalogue)
{
	struct arena *arena = catalogue->arena;
	const struct plan *plan = catalogue->plan;
	const char *own = plan_variable(plan, "PATH");
	text_list typed =
		text_split(arena, arena_format(arena, "%s:" SYSTEM_PATH, own ? own : ""), ":");
	text_list names = text_split(arena, ESSENTIAL, " ");

	LIST_EACH(entry, typed) {
		const char *directory = resolve_inside(
			arena, plan,
			**entry == '/' ? *entry
				       : path_join(arena, plan->spec.command.directory, *entry));

		if (directory && !text_find(&catalogue->directories, directory))
			LIST_ADD(arena, catalogue->directories, directory);
	}
	LIST_EACH(name, names) {
		installed_list found = find(catalogue, *name);

		LIST_EACH(program, found)
			LIST_ADD(arena, catalogue->essentials, *program);
	}
}

static const installed_list *list_all(struct catalogue *catalogue)
{
	if (catalogue->all.count > 0)
		return &catalogue->all;
	LIST_EACH(directory, catalogue->directories) {
		const char *host =
			tree_host_path(catalogue->arena, &catalogue->plan->spec.mounts, *directory);
		text_list names = probe_list(catalogue->facts, host ? host : "", "");

		text_sort(&names);
		add_named(catalogue, *directory, &names, &catalogue->all);
	}
	return &catalogue->all;
}

static bool is_same(const struct installed *left, const struct installed *right)
{
	return left->file.device == right->file.device && left->file.inode == right->file.inode;
}

static void add_sharers(struct arena *arena, const installed_list *others,
			const struct installed *file, struct program_facts *program)
{
	LIST_EACH(other, *others)
		if (is_same(other, file) && !text_equal(other->name, path_name(file->name)) &&
		    !text_find(&program->sharers, other->name))
			LIST_ADD(arena, program->sharers, other->name);
}

static struct program_facts describe(struct catalogue *catalogue, const char *name)
{
	installed_list found = find(catalogue, name);
	struct arena *arena = catalogue->arena;
	struct program_facts program = {0};

	LIST_EACH(file, found) {
		size_t sharers = program.sharers.count;

		LIST_ADD(arena, program.paths, file->path);
		LIST_ADD(arena, program.files, file->file);
		add_sharers(arena, &catalogue->essentials, file, &program);
		if (program.sharers.count > sharers)
			add_sharers(arena, list_all(catalogue), file, &program);
		if (file->has_links)
			LIST_EACH(other, *list_all(catalogue))
				if (is_same(other, file))
					LIST_ADD(arena, program.paths, other->path);
	}
	return program;
}

int probe_programs(const struct policy *policy, const struct plan *plan, struct facts *facts,
		   struct error *err)
{
	static const enum option_id options[] = {OPTION_DENY_EXEC, OPTION_KILL_ON_EXEC};
	struct catalogue catalogue = {.facts = facts, .arena = &facts->arena, .plan = plan};

	for (size_t i = 0; i < COUNT_OF(options); i++) {
		struct commands_facts *own = commands_facts_to_fill(facts);
		const __auto_type programs =
			options[i] == OPTION_DENY_EXEC ? &own->denied : &own->fatal;

		programs->count = 0;
		POLICY_EACH(setting, policy, options[i]) {
			const char *name = text_split(&facts->arena, setting->text, " \t").items[0];

			if (catalogue.directories.count == 0)
				open_catalogue(&catalogue);
			if (text_after(name, "~/"))
				name = path_join(&facts->arena, facts->caller.home, name + 2);
			LIST_ADD(&facts->arena, *programs, describe(&catalogue, name));
		}
	}
	return 0;
}
