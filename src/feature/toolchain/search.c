/*
 * Finds what is installed, from PATH and from the variables that the command gets. Of an
 * installation only the parts on a list are shown, since tools keep their tokens beside those.
 */
#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/search_path.h"
#include "feature/toolchain/toolchain.h"
#include "plan/places.h"
#include "probe/moved.h"
#include "probe/resolve.h"

enum {
	MOST_SHARES = 500,
	MOST_DIRECTORIES = 100,
	LARGEST_BUNDLE = 4 << 20,
};

/* The parts of an installation that has the file MARK. */
static const struct {
	const char *mark, *parts;
} layouts[] = {
	{.mark = "", .parts = "bin sbin lib lib32 lib64 libexec include share"},
	{.mark = "pyvenv.cfg", .parts = "pyvenv.cfg"},
	{.mark = "conda-meta",
	 .parts =
		 "conda-meta condabin ssl/cacert.pem ssl/cert.pem x86_64-conda-linux-gnu aarch64-conda-linux-gnu"},
	{.mark = "pkg/tool", .parts = "api go.env misc pkg src VERSION"},
	{.mark = "release",
	 .parts = "conf/security conf/logging.properties conf/net.properties jmods jre release"},
	{.mark = "host/fxr", .parts = "dotnet host packs sdk sdk-manifests shared templates"},
	{.mark = "bin/mvn", .parts = "boot conf/logging"},
	{.mark = "platform-tools",
	 .parts = "build-tools cmake cmdline-tools licenses ndk platform-tools platforms"},
};

struct search {
	struct facts *facts;
	struct arena *arena;
	struct toolchain_facts *found;
	text_list shared;      /* By other options, or by now. */
	text_list directories; /* Of programs, whose links are to be followed. */
	text_list prefixes;    /* Those that have been shown. */
	struct places places;  /* Filled in at the first need. */
	text_list credentials; /* Their paths, wherever they have been moved. */
};

static bool has(struct search *search, const char *directory, const char *name)
{
	return access(path_join(search->arena, directory, name), F_OK) == 0;
}

static bool is_named(const char *path, const char *pattern)
{
	return fnmatch(pattern, path_name(path), FNM_EXTMATCH) == 0;
}

static bool is_shared(const struct search *search, const char *path)
{
	LIST_EACH(share, search->shared)
		if (path_beneath(path, *share))
			return true;
	return false;
}

static const struct places *known_places(struct search *search)
{
	struct arena *arena = search->arena;
	const char *home = search->facts->home.path;

	if (search->places.home)
		return &search->places;
	search->places = places_around(arena, home, search->facts->caller.directory);
	LIST_EACH(usual, search->places.credentials) {
		const char *name = *usual + strlen("~/");
		text_list paths = moved_by_variables(arena, name, true);

		LIST_ADD(arena, paths, path_join(arena, home, name));
		LIST_EACH(path, paths)
			LIST_ADD(arena, search->credentials,
				 access(*path, F_OK) == 0 ? resolve_path(arena, *path).path
							  : *path);
	}
	return &search->places;
}

static bool holds_credentials(const struct search *search, const char *path)
{
	LIST_EACH(store, search->credentials)
		if (path_beneath(*store, path) && access(*store, F_OK) == 0)
			return true;
	return false;
}

static bool is_off_limits(struct search *search, const char *path)
{
	if (places_is_mixed(known_places(search), path))
		return true;
	LIST_EACH(store, search->credentials)
		if (path_beneath(path, *store))
			return true;
	return false;
}

/* Version managers are checkouts too, but have a dot in front. */
static bool is_in_project(struct search *search, const char *path)
{
	const struct places *places = known_places(search);

	for (; !places_is_programs(places, path) && !places_is_always_mixed(places, path);
	     path = path_parent(search->arena, path))
		if (has(search, path, ".git"))
			return true;
	return false;
}

/* A sandbox may have made that link, to have a later one shown what it leads to. */
static bool has_doubtful_link(struct search *search, const struct host_path *host)
{
	LIST_EACH(link, host->links)
		if (search_path_distrusts(link->path) ||
		    is_in_project(search, path_parent(search->arena, link->path)))
			return true;
	return false;
}

static bool is_program(const struct host_path *host)
{
	return !host->error && S_ISREG(host->mode) && host->mode & S_IXUSR;
}

/* PATH is free of links, or else is left out. */
static void show(struct search *search, const char *path)
{
	text_list pending = {0};

	LIST_ADD(search->arena, pending, path);
	for (size_t i = 0; i < pending.count && search->found->shares.count < MOST_SHARES; i++) {
		const struct host_path host = resolve_path(search->arena, pending.items[i]);

		if (host.error || host.links.count > 0 || is_shared(search, host.path) ||
		    is_off_limits(search, host.path))
			continue;
		if (holds_credentials(search, host.path)) {
			const text_list names =
				fd_list_directory(search->arena, AT_FDCWD, host.path, "");

			LIST_EACH(name, names)
				LIST_ADD(search->arena, pending,
					 path_join(search->arena, host.path, *name));
		} else if (S_ISDIR(host.mode) || S_ISREG(host.mode)) {
			LIST_ADD(search->arena, search->shared, host.path);
			LIST_ADD(search->arena, search->found->shares, host);
		}
	}
}

static void follow_links_in(struct search *search, const char *directory)
{
	if (search->directories.count < MOST_DIRECTORIES)
		text_add_new(search->arena, &search->directories, directory);
}

static bool has_env_file(struct search *search, const char *directory)
{
	return fd_list_directory(search->arena, AT_FDCWD, directory, ".env").count > 0;
}

static bool looks_like_work(struct search *search, const char *directory)
{
	return has(search, directory, ".git") || has_env_file(search, directory) ||
	       (!has(search, path_parent(search->arena, directory), "pyvenv.cfg") &&
		is_in_project(search, directory));
}

static void show_programs(struct search *search, const char *directory)
{
	follow_links_in(search, directory);
	if (is_shared(search, directory) || is_off_limits(search, directory))
		return;
	if (!looks_like_work(search, directory)) {
		show(search, directory);
		return;
	}

	const text_list names = fd_list_directory(search->arena, AT_FDCWD, directory, "");

	LIST_EACH(name, names) {
		const char *path = path_join(search->arena, directory, *name);
		const struct host_path host = resolve_path(search->arena, path);

		if (**name != '.' && is_program(&host))
			show(search, path);
	}
}

/* In a project, "lib" is its source. */
static void show_prefix(struct search *search, const char *prefix)
{
	if (text_find(&search->prefixes, prefix) || is_shared(search, prefix) ||
	    is_off_limits(search, prefix) ||
	    ((is_in_project(search, prefix) || has_env_file(search, prefix)) &&
	     !has(search, prefix, "pyvenv.cfg")))
		return;
	LIST_ADD(search->arena, search->prefixes, prefix);
	for (size_t i = 0; i < COUNT_OF(layouts); i++) {
		const text_list parts = has(search, prefix, layouts[i].mark)
						? text_split(search->arena, layouts[i].parts, " ")
						: (text_list){0};

		LIST_EACH(part, parts) {
			const char *path = path_join(search->arena, prefix, *part);

			if (access(path, F_OK) < 0)
				continue;

			const struct host_path host = resolve_path(search->arena, path);

			if (!host.error && host.links.count > 0 && path_beneath(host.path, prefix))
				LIST_ADD(search->arena, search->found->ways, host);
			else if (text_equal(*part, "bin") && S_ISDIR(host.mode) &&
				 host.links.count == 0)
				show_programs(search, path);
			else
				show(search, path);
		}
	}
}

static void show_directory_on_path(struct search *search, const char *directory)
{
	show_programs(search, directory);
	if (is_named(directory, "@(bin|sbin|shims|condabin)"))
		show_prefix(search, path_parent(search->arena, directory));
}

/* A directory with a version in its name is an unpacked release. */
static void show_program(struct search *search, const char *file)
{
	struct arena *arena = search->arena;
	const char *directory = path_parent(arena, file);
	const char *modules = strstr(file, "/node_modules/");

	if (is_shared(search, file) || is_off_limits(search, file))
		return;
	if (modules && !is_in_project(search, directory))
		show(search,
		     arena_copy(arena, file, (size_t)(modules - file) + strlen("/node_modules")));
	else if (is_named(directory, "@(bin|sbin|libexec)"))
		show_prefix(search, path_parent(arena, directory));
	else if (is_named(directory, "*[0-9].[0-9]*") && !looks_like_work(search, directory))
		show(search, directory);
	show(search, file);
}

/* Whether TYPED leads to something that the sandbox may lack, by a way that can be trusted. */
static bool locate(struct search *search, const char *typed, struct host_path *host)
{
	if (!typed || *typed != '/')
		return false;
	*host = resolve_path(search->arena, typed);
	if (host->error)
		return false;
	LIST_EACH(system, search->facts->system)
		if (path_beneath(host->path, system->host.path))
			return false;
	return !search_path_distrusts(host->path) && !has_doubtful_link(search, host);
}

static void keep_way(struct search *search, const struct host_path *host)
{
	LIST_EACH(link, host->links)
		if (!is_shared(search, link->path)) {
			LIST_ADD(search->arena, search->found->ways, *host);
			return;
		}
}

static void search_path(struct search *search)
{
	const text_list entries =
		text_split(search->arena, facts_variable(search->facts, "PATH"), ":");
	struct host_path host;

	LIST_EACH(entry, entries) {
		if (!locate(search, *entry, &host) || !S_ISDIR(host.mode) ||
		    !path_beneath(host.path, search->facts->home.path) ||
		    (host.links.count > 0 && !text_equal(path_name(host.path), path_name(*entry)) &&
		     !is_named(host.path, "bin")))
			continue;
		keep_way(search, &host);
		show_directory_on_path(search, host.path);
	}
}

/* Most links do, and are spared the longer look. */
static bool ends_in_a_share(struct search *search, const char *directory, const char *text)
{
	const char *target = path_clean(
		search->arena, *text == '/' ? text : path_join(search->arena, directory, text));

	return !strchr(text, '/') ||
	       (is_shared(search, target) && !resolve_read_link(search->arena, target));
}

static void follow_links(struct search *search, const char *directory)
{
	struct arena *arena = search->arena;
	const text_list names = fd_list_directory(arena, AT_FDCWD, directory, "");
	struct host_path host;

	LIST_EACH(name, names) {
		const char *path = path_join(arena, directory, *name);
		const char *text = resolve_read_link(arena, path);

		if (!text || ends_in_a_share(search, directory, text) ||
		    !locate(search, path, &host) || !is_program(&host))
			continue;
		keep_way(search, &host);
		show_program(search, host.path);
	}
}

static bool holds_only_certificates(const struct host_path *file)
{
	AUTO_ARENA struct arena arena = {0};
	const char *text = is_named(file->path, "*.@(pem|crt|cer)")
				   ? resolve_read(&arena, file, LARGEST_BUNDLE, NULL)
				   : NULL;

	return text && strstr(text, "-----BEGIN CERTIFICATE-----") && !strstr(text, "PRIVATE KEY");
}

/* DIRECTORY may be a part of an installation, as in LD_LIBRARY_PATH or PKG_CONFIG_PATH. */
static const char *prefix_of(struct search *search, const char *directory)
{
	const char *part = is_named(directory, "@(pkgconfig|cmake|man)")
				   ? path_parent(search->arena, directory)
				   : directory;

	return is_named(part, "@(bin|lib|lib64|include|share)") ? path_parent(search->arena, part)
								: directory;
}

/* VALUE may be a command, as $EDITOR is. */
static void search_value(struct search *search, const char *name, const char *value)
{
	struct arena *arena = search->arena;
	struct host_path host;

	if (!locate(search, value, &host) &&
	    !locate(search, arena_copy(arena, value, strcspn(value, " ")), &host))
		return;
	keep_way(search, &host);
	if (S_ISDIR(host.mode))
		show_prefix(search, prefix_of(search, host.path));
	else if (is_program(&host))
		show_program(search, host.path);
	else if (holds_only_certificates(&host))
		show(search, host.path);
	LIST_ADD(arena, search->found->named,
		 (struct named_path){.variable = name, .path = host.path});
}

/* SETTING is NAME or NAME=VALUE. */
static void search_variable(struct search *search, const char *setting)
{
	const char *sign = strchrnul(setting, '=');
	const char *name = arena_copy(search->arena, setting, (size_t)(sign - setting));
	const char *value = *sign ? sign + 1 : facts_variable(search->facts, name);
	const text_list entries = text_split(search->arena, value, ":");

	LIST_EACH(entry, entries)
		search_value(search, name, *entry);
}

/* The tool looks at the usual place if the command does not get the variable that has moved it. */
static void search_moved(struct search *search, const struct setting *setting)
{
	const char *name = setting->source ? text_after(setting->text, "~/") : NULL;
	const char *home = search->facts->home.path;
	struct host_path host;

	if (!name || strpbrk(name, "*?["))
		return;

	const text_list moved = moved_by_variables(search->arena, name, false);
	const char *usual = path_join(search->arena, home, name);

	LIST_EACH(path, moved) {
		if (!locate(search, *path, &host))
			continue;
		keep_way(search, &host);
		show(search, host.path);
		if (!has(search, home, name) && is_shared(search, host.path)) {
			LIST_ADD(search->arena, search->found->moved,
				 (struct host_link){.path = usual, .target = host.path});
			return;
		}
	}
}

void probe_toolchains(const struct policy *policy, struct facts *facts)
{
	struct search search = {
		.facts = facts, .arena = &facts->arena, .found = toolchain_facts_to_fill(facts)};

	OPTION_EACH_WITH(id, share)
		POLICY_EACH(setting, policy, id)
			if (setting->option->names_host_path && !setting->second)
				LIST_ADD(search.arena, search.shared,
					 facts_path(facts, policy, setting)->path);
	LIST_EACH(match, facts->share_matches)
		if (!match->host.error)
			LIST_ADD(search.arena, search.shared, match->host.path);
	POLICY_EACH(setting, policy, OPTION_RO_TRY)
		search_moved(&search, setting);
	POLICY_EACH(setting, policy, OPTION_ENV)
		if (!setting->unsets)
			search_variable(&search, setting->text);
	search_path(&search);
	for (size_t i = 0; i < search.directories.count; i++)
		follow_links(&search, search.directories.items[i]);
}
