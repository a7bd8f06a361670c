#include "probe/system.h"

#include "base/path.h"
#include "base/text.h"
#include "probe/accounts.h"
#include "probe/probe.h"
#include "probe/resolve.h"

/* Its host.error is set if it is no link and cannot be shown. */
static struct system_path look_up(struct facts *facts, const char *root, const char *name)
{
	struct arena *arena = &facts->arena;
	const char *path = path_join(arena, root, name);
	struct system_path entry = {.inside = path_join(arena, "/", name),
				    .host = resolve_path(arena, path)};

	probe_doubt(facts, path, entry.host.error);
	if (entry.host.links.count > 0 && text_equal(entry.host.links.items[0].path, path))
		entry.link_target = entry.host.links.items[0].target;
	else if (entry.host.links.count > 0 && !text_equal(root, "/"))
		entry.host.error = ELOOP;
	return entry;
}

/* Unlike a look-up, reading a link asks nothing of a file server that may be mounted at PATH. */
static struct system_path look_up_link(struct facts *facts, const char *path)
{
	return resolve_read_link(&facts->arena, path) ? look_up(facts, "/", path + 1)
						      : (struct system_path){0};
}

static void add(struct facts *facts, struct system_path entry)
{
	if (entry.link_target || !entry.host.error)
		LIST_ADD(&facts->arena, facts->system, entry);
}

/* The first link lies in the system. A sandbox could have made a later one, to ~/.ssh say. */
static bool crosses_callers_link(const struct facts *facts, const struct host_path *host)
{
	for (size_t i = 1; i < host->links.count; i++)
		if (host->links.items[i].owner == facts->caller.uid && facts->caller.uid != 0)
			return true;
	return false;
}

/* Returns whether ENTRY is a link, which the sandbox then has too. */
static bool keep_link(struct facts *facts, const struct system_path *entry)
{
	if (!entry->link_target || entry->host.error || crosses_callers_link(facts, &entry->host))
		return false;
	LIST_EACH(link, entry->host.links)
		LIST_ADD(&facts->arena, facts->system_links, *link);
	return true;
}

/*
 * Where the root is read-only, as on Silverblue, these are links into /var. Programs, and the paths
 * that they have recorded, use both names.
 */
static void probe_moved_directories(struct facts *facts)
{
	static const char *const homes[] = {"/home", "/root"};
	struct system_path optional = look_up(facts, "/", "opt");
	struct system_path local = look_up_link(facts, "/usr/local");

	optional.gives_way = keep_link(facts, &optional);
	if (optional.gives_way || !optional.link_target)
		add(facts, optional);
	local.gives_way = keep_link(facts, &local);
	if (local.gives_way)
		add(facts, local);
	for (size_t i = 0; i < COUNT_OF(homes); i++) {
		const struct system_path home = look_up_link(facts, homes[i]);

		keep_link(facts, &home);
	}
}

/* openSUSE makes its lists of certificates there, and links to them from /etc/ssl and from Java. */
static void probe_certificates(struct facts *facts, const char *root)
{
	struct system_path entry = look_up(facts, root, "var/lib/ca-certificates");

	entry.gives_way = text_equal(root, "/");
	add(facts, entry);
}

void probe_system(struct facts *facts, const char *root)
{
	static const char *const names[] = {"usr", "etc", "nix/store", "bin", "sbin"};
	text_list libraries = probe_list(facts, root, "lib");

	for (size_t i = 0; i < COUNT_OF(names); i++)
		add(facts, look_up(facts, root, names[i]));
	LIST_EACH(name, libraries)
		add(facts, look_up(facts, root, *name));
	if (facts_nix_store(facts)) {
		add(facts, look_up(facts, root, "nix/var/nix/profiles"));
		add(facts, look_up(facts, root, "run/current-system"));
	}
	probe_certificates(facts, root);
	if (text_equal(root, "/")) {
		probe_moved_directories(facts);
		return;
	}
	add(facts, look_up(facts, root, "opt"));
	facts->accounts = accounts_list(&facts->arena, root, "passwd");
	facts->groups = accounts_list(&facts->arena, root, "group");
}

static bool has_link(const struct facts *facts, const char *path)
{
	LIST_EACH(link, facts->system_links)
		if (text_equal(link->path, path))
			return true;
	return false;
}

bool probe_system_has_links(const struct facts *facts, const struct host_path *host)
{
	LIST_EACH(link, host->links)
		if (!has_link(facts, link->path))
			return false;
	return true;
}

const char *probe_system_follow(struct facts *facts, const char *path)
{
	LIST_EACH(link, facts->system_links) {
		const char *rest = path_beneath(path, link->path);

		if (rest)
			return path_join(&facts->arena,
					 resolve_path(&facts->arena, link->path).path, rest);
	}
	return path;
}
