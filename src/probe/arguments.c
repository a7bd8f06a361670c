/* The files that the caller's arguments name, for --share-args. */
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "base/path.h"
#include "base/text.h"
#include "probe/probe.h"
#include "probe/resolve.h"

/* The path in a file: URI of this machine, or NULL. */
static const char *path_of_uri(struct facts *facts, const char *word)
{
	struct arena *arena = &facts->arena;
	const char *rest =
		strncasecmp(word, "file:/", strlen("file:/")) == 0 ? strchr(word, '/') : NULL;
	const char *host = rest ? text_after(rest, "//") : NULL;

	if (host) {
		rest = strchr(host, '/');
		host = rest ? arena_copy(arena, host, (size_t)(rest - host)) : "";
		if (*host && strcasecmp(host, "localhost") != 0 &&
		    strcasecmp(host, facts->hostname) != 0)
			return NULL;
	}
	if (!rest || strstr(rest, "%00"))
		return NULL;
	return text_percent_decode(arena, arena_copy(arena, rest, strcspn(rest, "?#")));
}

/* What is there is another thing inside: /dev/stdin is the command's own. */
static bool is_kernels(const char *path)
{
	return path_beneath(path, "/proc") ||
	       (path_beneath(path, "/dev") && !path_beneath(path, "/dev/shm"));
}

static void add(struct facts *facts, size_t index, const char *word)
{
	struct arena *arena = &facts->arena;
	const char *uri = path_of_uri(facts, word);
	const char *named = uri ? uri : word;

	if (!*named || (*named != '/' && !facts->caller.directory))
		return;

	const char *path = *named == '/' ? named : path_join(arena, facts->caller.directory, named);
	const struct host_path host = resolve_path(arena, path);
	/* The directory before a ".." may not be there inside. */
	const bool climbs = strstr(arena_format(arena, "%s/", path), "/../");

	LIST_EACH(link, host.links)
		if (is_kernels(link->path))
			return;
	if ((S_ISREG(host.mode) || S_ISDIR(host.mode)) && !is_kernels(host.path))
		LIST_ADD(arena, facts->arguments,
			 (struct argument){.index = index,
					   .path = climbs ? host.path : path_clean(arena, path),
					   .is_relative = !uri && (climbs || *named != '/'),
					   .host = host});
}

void probe_arguments(const struct policy *policy, struct facts *facts)
{
	const text_list *words = &policy->command;
	bool takes_options = true;

	for (size_t i = 1; i < words->count; i++) {
		if (takes_options && words->items[i][0] == '-')
			takes_options = !text_equal(words->items[i], "--");
		else if (i >= words->count - policy->argument_count)
			add(facts, i, words->items[i]);
	}
}
