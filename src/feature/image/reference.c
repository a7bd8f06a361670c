/* The ways to name an image. */
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "feature/image/parts.h"
#include "probe/resolve.h"

enum {
	LONGEST_NAME = 500
};

/* As Docker has it: a first part names a registry only if it looks like a host. */
static const char *spell_in_full(struct arena *arena, const char *name)
{
	const char *first = arena_copy(arena, name, strcspn(name, "/"));
	const bool has_registry =
		strchr(name, '/') && (strpbrk(first, ".:") || text_equal(first, "localhost"));
	const char *path = has_registry ? name + strlen(first) + 1 : name;
	const char *registry = has_registry ? first : "docker.io";

	/* Beside a digest, a tag is only a comment. */
	if (strchr(path, '@'))
		path = arena_format(arena, "%.*s%s", (int)strcspn(path, ":@"), path,
				    strchr(path, '@'));
	return arena_format(arena, "%s/%s%s%s", registry,
			    text_equal(registry, "docker.io") && !strchr(path, '/') ? "library/"
										    : "",
			    path, strchr(path, ':') ? "" : ":latest");
}

static struct reference of_archive(struct facts *facts, const char *transport, const char *rest)
{
	struct arena *arena = &facts->arena;
	const char *tag = strchrnul(rest, ':');
	struct reference reference = {
		.transport = transport,
		.host = resolve_typed(facts, arena_copy(arena, rest, (size_t)(tag - rest))),
		.tag = tag};
	const char *path = reference.host.path;
	struct stat status = {0};

	stat(S_ISDIR(reference.host.mode) ? path_join(arena, path, "index.json") : path, &status);
	reference.name = arena_format(arena, "%s%s%s", transport, path, tag);
	reference.stamp = arena_format(arena, "%" PRIu64 " %" PRId64 ".%09ld", status.st_ino,
				       status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
	return reference;
}

int reference_parse(struct facts *facts, const char *typed, struct reference *reference,
		    struct error *err)
{
	static const char *const transports[] = {"oci:", "oci-archive:", "docker-archive:"};
	const char *name = text_after(typed, "docker://") ? text_after(typed, "docker://") : typed;

	for (size_t i = 0; i < COUNT_OF(transports); i++) {
		if (text_after(typed, transports[i]) && *text_after(typed, transports[i])) {
			*reference =
				of_archive(facts, transports[i], text_after(typed, transports[i]));
			return 0;
		}
	}
	if (*typed && strchr("/.~", *typed)) {
		*reference = (struct reference){.host = resolve_typed(facts, typed)};
		reference->name = reference->host.path;
		return 0;
	}
	if (!*name || !strchr(TEXT_LETTERS TEXT_DIGITS, *name) || strlen(name) > LONGEST_NAME ||
	    name[strlen(name) - 1] == ':' ||
	    name[strspn(name, TEXT_LETTERS TEXT_DIGITS "._:/@-")]) {
		error_set(err, EINVAL, "that is no name of an image");
		return error_remedy(
			err,
			"write debian:13, a registry's full name, oci:DIR, oci-archive:FILE, docker-archive:FILE, or ./DIR for an unpacked root");
	}
	*reference = (struct reference){.name = spell_in_full(&facts->arena, name)};
	return 0;
}

int reference_check_file(const struct reference *reference, struct error *err)
{
	const struct host_path *host = &reference->host;

	if (host->error)
		return error_set(err, host->error, "%s: %s", host->path, strerror(host->error));
	if (!reference_is_unpacked(reference))
		return 0;
	if (S_ISDIR(host->mode)) {
		AUTO_ARENA struct arena arena = {0};

		if (access(path_join(&arena, host->path, "oci-layout"), F_OK) < 0)
			return 0;
		error_set(err, EINVAL, "%s is no unpacked root", host->path);
		return error_remedy(err, "put oci: in front of it");
	}
	error_set(err, ENOTDIR, "%s is no directory", host->path);
	return error_remedy(err, "put oci-archive: or docker-archive: in front of an archive");
}
