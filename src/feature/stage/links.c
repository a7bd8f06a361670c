#include "feature/stage/links.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"

static const char *target_of(struct arena *arena, const struct stage *stage, const char *link,
			     const char *text)
{
	const char *above = path_parent(arena, path_join(arena, stage->directory, link));
	const char *target = path_clean(arena, *text == '/' ? text : path_join(arena, above, text));
	char resolved[PATH_MAX];

	return realpath(target, resolved) ? arena_text(arena, resolved) : target;
}

link_list links_find(struct arena *arena, const struct stage *stage, const char *root)
{
	const char *const layers[] = {NULL, STAGE_UPPER};
	link_list links = {0};

	for (size_t i = 0; i < COUNT_OF(layers); i++) {
		AUTO_CLOSE int directory = baseline_open(stage, layers[i], root);
		const text_list paths = repo_list_links(arena, directory);

		LIST_EACH(path, paths) {
			const char *text = beneath_read_link(arena, directory, *path);
			const char *link = beneath_join(arena, root, *path);

			if (text)
				LIST_ADD(arena, links,
					 (struct link){
						 .path = *path,
						 .target = target_of(arena, stage, link, text)});
		}
	}
	return links;
}

/* The far ends of a repository's links. The first two are those that the stage has changed. */
struct ends {
	text_list repositories; /* Others, which the host has too. */
	text_list paths;	/* In no such repository. */
	text_list outside;	/* What git must read outside the staged directory. */
};

/* A git directory counts whole, since the settings may be shared too. */
static void add_outside(struct arena *arena, struct ends *ends, const struct link *link)
{
	const char *other = link->target;

	for (size_t left = text_split(arena, link->path, "/").count; left > 0; left--)
		other = path_parent(arena, other);

	AUTO_CLOSE int directory = fd_open_exact(other, O_PATH);

	if (repo_is_at(directory, ""))
		text_add_new(arena, &ends->outside, other);
	else if (access(link->target, F_OK) == 0)
		text_add_new(arena, &ends->outside, link->target);
}

static struct ends find_ends(struct arena *arena, const struct changes *changes,
			     const struct staged_repository *own, const link_list *links)
{
	struct ends ends = {0};

	LIST_EACH(link, *links) {
		const char *target = path_beneath(link->target, changes->stage->directory);

		if (!target)
			add_outside(arena, &ends, link);
		LIST_EACH(change, changes->all) {
			if (!target || !change->letter || change->repository == own ||
			    !beneath_rest(change->path, target))
				continue;
			if (change_is_gits(change))
				text_add_new(arena, &ends.repositories, change->repository->root);
			else
				text_add_new(arena, &ends.paths, target);
		}
	}
	return ends;
}

static const char *quote_place(struct arena *arena, const struct stage *stage, const char *place)
{
	return text_quote(arena, path_join(arena, stage->directory, place));
}

/* Git reads the stage's repository in a sandbox, where its links lead to what the command saw. */
static const char *command_to_fetch(struct arena *arena, const struct stage *stage,
				    const struct staged_repository *repository,
				    const struct ends *ends)
{
	const char *name = stage_name_flag(arena, stage);
	const char *root = quote_place(arena, stage, repository->root);
	const char *launch = arena_format(arena, "fortify exec -q --stage %s%s",
					  quote_place(arena, stage, ""), name);

	LIST_EACH(path, ends->outside)
		launch = arena_format(arena, "%s --ro %s", launch, text_quote(arena, *path));

	const char *sender = arena_format(arena, "%s git upload-pack", launch);
	const char *command = arena_format(
		arena,
		"git --git-dir %s fetch --no-tags --upload-pack %s %s '*:refs/fortify/stage/%" PRIx64
		"/*' && fortify stage discard%s %s",
		repository->is_new ? quote_place(arena, stage, ends->repositories.items[0]) : root,
		text_quote(arena, sender), root, stage->created, name, root);

	LIST_EACH(path, ends->paths)
		command = arena_format(arena, "%s %s", command, quote_place(arena, stage, *path));
	return command;
}

static bool has_changed(const struct changes *changes, const struct staged_repository *repository)
{
	LIST_EACH(change, changes->all)
		if (change->letter && change->repository == repository && change->part >= PART_LOCK)
			return true;
	return false;
}

static bool refuse(const struct changes *changes, const struct apply_request *request,
		   const struct staged_repository *repository, bool *chosen)
{
	AUTO_ARENA struct arena arena = {0};
	const char *root = *repository->root ? repository->root : ".";
	const link_list links = links_find(&arena, changes->stage, repository->root);
	const struct ends ends = find_ends(&arena, changes, repository, &links);

	/* Where both ends are new, their files are like any others. */
	if (links.count == 0 || (repository->is_new && ends.repositories.count == 0))
		return false;

	bool was_asked = changes_hold_back(changes, repository->root, chosen);

	LIST_EACH(path, ends.paths)
		was_asked |= changes_hold_back(changes, *path, chosen);
	LIST_EACH(other, ends.repositories) {
		if (!changes_hold_back(changes, *other, chosen))
			continue;
		was_asked = true;
		request->tell(request->listener,
			      arena_format(&arena,
					   "%s: not applied while %s, which links to it, is staged",
					   **other ? *other : ".", root));
	}
	if (was_asked)
		request->tell(
			request->listener,
			arena_format(
				&arena,
				"%s: not applied: its %s is a symbolic link; to fetch its refs and HEAD, and discard the rest: %s",
				root, links.items[0].path,
				command_to_fetch(&arena, changes->stage, repository, &ends)));
	return was_asked;
}

size_t links_refuse(const struct changes *changes, const struct apply_request *request,
		    bool *chosen)
{
	size_t refused = 0;

	LIST_EACH(repository, changes->repositories)
		if (!(*repository)->is_deleted && has_changed(changes, *repository))
			refused += refuse(changes, request, *repository, chosen);
	return refused;
}
