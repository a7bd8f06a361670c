/* Finds profiles, and follows what they extend. */
#include "policy/profile.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/json.h"
#include "base/looks.h"
#include "base/path.h"
#include "base/text.h"
#include "policy/builtin.h"

#define SUFFIX ".json"

enum {
	LONGEST_CHAIN = 64,
	MOST_PROFILES = 1000,
};

/* A profile that is being loaded. */
struct link {
	const struct link *extender;
	const char *label;
	const char *identity; /* Its real path, or the name of a built-in one. */
	const char *path;     /* NULL if it is no file. */
	const char *text;     /* Only if it is built in. */
	const cJSON *object;  /* Only if it has been parsed already. */
	const char *name;     /* NULL if it was named by its path. */
	size_t rank;	      /* Which of the directories it was found in. */
};

text_list profile_directories(struct arena *arena)
{
	const char *config = getenv("XDG_CONFIG_HOME");
	const char *home = getenv("HOME");
	text_list directories = {0};

	if (config && config[0] == '/')
		LIST_ADD(arena, directories, path_join(arena, config, "fortify"));
	else if (home && home[0] == '/')
		LIST_ADD(arena, directories, path_join(arena, home, ".config/fortify"));
	LIST_ADD(arena, directories, "/etc/fortify");
	return directories;
}

int profile_check_name(const char *name, struct error *err)
{
	size_t length = strspn(name, TEXT_LETTERS TEXT_DIGITS "._-");

	if (length > 0 && length <= 200 && !name[length] && !strchr(".-", name[0]))
		return 0;
	error_set(err, EINVAL, "\"%s\" is not the name of a profile", name);
	return error_remedy(
		err, "names have letters, digits, dots, hyphens and underscores; -c takes a file");
}

static int compare_entries(const void *left, const void *right)
{
	return strcmp(((const struct profile_entry *)left)->name,
		      ((const struct profile_entry *)right)->name);
}

static void list_once(struct arena *arena, profile_list *list, struct profile_entry entry)
{
	struct error ignored;

	LIST_EACH(earlier, *list)
		if (text_equal(earlier->name, entry.name))
			return;
	if (profile_check_name(entry.name, &ignored) == 0)
		LIST_ADD(arena, *list, entry);
}

profile_list profile_list_all(struct arena *arena)
{
	text_list directories = profile_directories(arena);
	profile_list list = {0};

	LIST_EACH(directory, directories) {
		const char *path = path_join(arena, *directory, "profiles");
		text_list files = fd_list_directory(arena, AT_FDCWD, path, "");

		LIST_EACH(file, files)
			if (text_equal(strrchr(*file, '.'), SUFFIX))
				list_once(
					arena, &list,
					(struct profile_entry){
						.name = arena_copy(arena, *file,
								   strlen(*file) - strlen(SUFFIX)),
						.path = path_join(arena, path, *file)});
	}
	for (const struct builtin_profile *builtin = builtin_profiles; builtin->name; builtin++)
		list_once(arena, &list, (struct profile_entry){.name = builtin->name});
	if (list.count)
		qsort(list.items, list.count, sizeof(*list.items), compare_entries);
	return list;
}

static int refuse_name(const char *name, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	profile_list known = profile_list_all(&arena);
	struct text_guess guess = {.typed = name};

	LIST_EACH(entry, known)
		text_guess_consider(&guess, entry->name);
	error_set(err, ENOENT, "there is no profile called %s", name);
	if (guess.nearest)
		return error_remedy(err, "did you mean %s?", guess.nearest);
	return error_remedy(err, "fortify profile list shows those there are; -c takes a file");
}

static void identify_file(struct arena *arena, struct link *link, const char *path)
{
	const char *home = getenv("HOME");
	char real[PATH_MAX];

	link->label = link->path = path;
	link->identity = realpath(path_absolute(arena, path, ".", home ? home : "~"), real)
				 ? arena_text(arena, real)
				 : path;
}

/*
 * One that extends its own name means the next of that name. Built-in ones extend only each other,
 * so that a file of the user's cannot weaken them unnoticed.
 */
static int find_named(struct arena *arena, const char *name, struct link *link, struct error *err)
{
	const struct link *extender = link->extender;
	text_list directories = profile_directories(arena);
	bool is_own = extender && text_equal(extender->name, name);

	TRY(profile_check_name(name, err));
	link->name = name;
	link->rank = is_own			  ? extender->rank + 1
		     : extender && extender->text ? directories.count
						  : 0;
	for (; link->rank < directories.count; link->rank++) {
		const char *path = arena_format(arena, "%s/profiles/%s" SUFFIX,
						directories.items[link->rank], name);

		looks_note(LOOK_AT_NAME, path);
		/* One that is there but cannot be read is an error, not a reason to take the next.
		 */
		if (faccessat(AT_FDCWD, path, F_OK, AT_SYMLINK_NOFOLLOW) == 0) {
			identify_file(arena, link, path);
			return 0;
		}
	}
	for (const struct builtin_profile *builtin = builtin_profiles; builtin->name; builtin++) {
		if (text_equal(builtin->name, name)) {
			link->label = link->identity = arena_format(arena, "profile %s", name);
			link->text = builtin->text;
			return 0;
		}
	}
	if (!is_own)
		return refuse_name(name, err);
	link->label = extender->label;
	link->identity = extender->identity;
	return 0;
}

static int find_extended(struct arena *arena, const char *entry, struct link *link,
			 struct error *err)
{
	const char *from = link->extender->identity;

	if (!strchr(entry, '/') && !text_equal(strrchr(entry, '.'), SUFFIX) &&
	    !text_equal(strrchr(entry, '.'), ".jsonc"))
		return find_named(arena, entry, link, err);
	if (!strchr("/~", entry[0]) && from[0] == '/')
		entry = path_join(arena, path_parent(arena, from), entry);
	identify_file(arena, link, entry);
	return 0;
}

static int check_chain(struct arena *arena, const struct link *link, struct error *err)
{
	const char *chain = link->label;
	size_t length = 0;

	for (const struct link *earlier = link->extender; earlier; earlier = earlier->extender) {
		chain = arena_format(arena, "%s -> %s", earlier->label, chain);
		if (text_equal(earlier->identity, link->identity))
			return error_set(err, ELOOP, "\"extends\" makes a cycle: %s", chain);
		if (++length > LONGEST_CHAIN)
			return error_set(err, ELOOP, "\"extends\" goes more than %d profiles deep",
					 LONGEST_CHAIN);
	}
	return 0;
}

/* NOLINTBEGIN(misc-no-recursion): check_chain() bounds it. */

static int load(struct policy *policy, const struct link *link, struct error *err);

static int load_extended(struct policy *policy, const struct link *link, const cJSON *object,
			 struct error *err)
{
	const cJSON *single = cJSON_GetObjectItemCaseSensitive(object, "extends");
	struct arena *arena = &policy->arena;
	text_list entries = {0};

	if (cJSON_IsString(single))
		LIST_ADD(arena, entries, arena_text(arena, single->valuestring));
	else if (json_get_texts(arena, object, "extends", &entries, err) < 0)
		return error_context(err, link->label);
	LIST_EACH(entry, entries) {
		struct link next = {.extender = link};

		if (find_extended(arena, *entry, &next, err) < 0)
			return error_context(err,
					     arena_format(arena, "%s: \"extends\"", link->label));
		TRY(load(policy, &next, err));
	}
	return 0;
}

static int load(struct policy *policy, const struct link *link, struct error *err)
{
	AUTO_JSON cJSON *parsed = NULL;

	TRY(check_chain(&policy->arena, link, err));
	/* One that is reached twice counts where it came first. */
	if (text_find(&policy->profiles, link->identity))
		return 0;
	if (policy->profiles.count == MOST_PROFILES)
		return error_set(err, E2BIG, "more than %d profiles", MOST_PROFILES);
	LIST_ADD(&policy->arena, policy->profiles, link->identity);
	if (link->name)
		LIST_ADD(&policy->arena, policy->profile_names, link->name);
	if (!link->object && (link->text ? json_parse(link->text, strlen(link->text), &parsed, err)
					 : json_read(link->path, &parsed, err)) < 0)
		return error_context(err, link->label);

	const cJSON *object = link->object ? link->object : parsed;
	bool is_legacy = cJSON_GetObjectItemCaseSensitive(object, "confinement");

	if (!is_legacy)
		TRY(load_extended(policy, link, object, err));

	const char *outer_source = policy->source;

	policy->source = link->label;
	if (cJSON_GetObjectItemCaseSensitive(object, "desktop-entry"))
		policy->desktop_entry_profile = link->name;

	int result = is_legacy ? profile_apply_legacy(policy, object, err)
			       : profile_apply_keys(policy, object, err);

	policy->source = outer_source;

	return result < 0 && !policy->has_bad_setting ? error_context(err, link->label) : result;
}

/* NOLINTEND(misc-no-recursion) */

int profile_load_named(struct policy *policy, const char *name, struct error *err)
{
	struct link link = {0};

	TRY(find_named(&policy->arena, name, &link, err));
	return load(policy, &link, err);
}

int profile_load_file(struct policy *policy, const char *path, struct error *err)
{
	struct link link = {.label = "standard input", .identity = "-", .path = "-"};

	if (!text_equal(path, "-"))
		identify_file(&policy->arena, &link, path);
	return load(policy, &link, err);
}

int profile_load_object(struct policy *policy, const cJSON *object, const char *label,
			struct error *err)
{
	const char *kept = arena_text(&policy->arena, label);
	const struct link link = {.label = kept, .identity = kept, .object = object};

	if (!cJSON_IsObject(object))
		error_set(err, EINVAL, "%s: a profile must be an object", label);
	else if (load(policy, &link, err) == 0)
		return 0;
	return error_classify(err, ERROR_USAGE);
}

int profile_load_descriptor(struct policy *policy, int fd, struct error *err)
{
	const char *label = arena_format(&policy->arena, "descriptor %d", fd);
	AUTO_JSON cJSON *object = NULL;

	if (fd == STDOUT_FILENO || fd == STDERR_FILENO)
		return error_set(err, EINVAL, "%s is for the command's output", label);
	fcntl(fd, F_SETFL, fcntl(fd, F_GETFL) & ~O_NONBLOCK);
	if (json_read_descriptor(fd, &object, err) < 0)
		return error_context(err, label);
	close(fd);
	TRY(fd_fill_standard(0, err));
	return profile_load_object(policy, object, label, err);
}
