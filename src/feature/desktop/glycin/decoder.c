/* This runs inside the sandbox, where no namespace can be made. Landlock needs none. */
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/kernel.h"
#include "feature/desktop/glycin/glycin.h"
#include "landlock/parts.h"
#include "probe/probe.h"
#include "seccomp/features.h"

/* Fonts are for the text in an SVG. */
static const char *const readable[] = {"/usr",	     "/lib",
				       "/lib64",     "/etc/ld.so.cache",
				       "/etc/fonts", "/var/cache/fontconfig",
				       "/dev/null",  "/dev/urandom"};

static void let_read(struct arena *arena, struct spec *spec, const char *path)
{
	char real[PATH_MAX];

	if (realpath(path, real))
		LIST_ADD(arena, spec->mounts,
			 (struct mount_op){.kind = MOUNT_BIND,
					   .target = arena_text(arena, real),
					   .origin = "glycin's decoder",
					   .read_only = true});
}

int glycin_become_decoder(const char *decoder, char *const *arguments, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	const int abi = probe_landlock();
	struct spec spec = {
		.landlock = {.abi = abi,
			     .scopes = abi >= LANDLOCK_ABI_SCOPES,
			     .seals = SEAL_NETWORK | SEAL_UNIX_SOCKETS | SEAL_TRUNCATION}};

	for (size_t i = 0; i < COUNT_OF(readable); i++)
		let_read(&arena, &spec, readable[i]);
	let_read(&arena, &spec, decoder);
	TRY(landlock_confine(&spec, err));
	execv(decoder, arguments);
	return error_errno(err, "cannot run %s", decoder);
}
