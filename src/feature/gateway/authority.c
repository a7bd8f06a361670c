#include "feature/gateway/authority.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/program.h"
#include "base/text.h"
#include "probe/resolve.h"

enum {
	LARGEST_CERTIFICATE = 1 << 20
};

struct issuer {
	struct arena *arena;
	const char *openssl;
	const char *self; /* This process in /proc, through which openssl reaches our files in
			     memory. */
};

static const char *path_of(const struct issuer *issuer, int file)
{
	return arena_format(issuer->arena, "/proc/%s/fd/%d", issuer->self, file);
}

static int issue(const struct issuer *issuer, int key, int certificate, const char *const *more,
		 struct error *err)
{
	const char *const common[] = {
		issuer->openssl, "req", "-x509", "-config", "/dev/null", "-days", "365", "-newkey",
		"ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-noenc",
		/* Python wants key identifiers. OpenSSL 4 adds none by itself. */
		"-addext", "subjectKeyIdentifier=hash", "-keyout", path_of(issuer, key), "-out",
		path_of(issuer, certificate)};
	text_list words = {0};

	for (size_t i = 0; i < COUNT_OF(common); i++)
		LIST_ADD(issuer->arena, words, common[i]);
	for (; *more; more++)
		LIST_ADD(issuer->arena, words, *more);
	if (program_run(issuer->arena, words.items, NULL, err) == 0)
		return 0;
	error_context(err, "openssl cannot make the gateway's certificates");
	return error_remedy(err, "it must be version 3.0 or later");
}

int authority_make(struct facts *facts, const text_list *names, struct error *err)
{
	struct arena *arena = &facts->arena;
	const struct issuer issuer = {.arena = arena,
				      .openssl = gateway_facts_to_fill(facts)->openssl.path,
				      .self = resolve_read_link(arena, "/proc/self")};
	AUTO_CLOSE int key = memfd_create("key", MFD_CLOEXEC);
	AUTO_CLOSE int authority = memfd_create("authority", MFD_CLOEXEC);
	AUTO_CLOSE int identity = memfd_create("identity", MFD_CLOEXEC);
	AUTO_CLOSE int certificate = memfd_create("certificate", MFD_CLOEXEC);

	if (!issuer.self || key < 0 || authority < 0 || identity < 0 || certificate < 0)
		return error_errno(err, "cannot make the gateway's certificates");
	TRY(issue(
		&issuer, key, authority,
		(const char *[]){
			"-subj", arena_format(arena, "/CN=fortify sandbox %s", facts->sandbox_id),
			"-addext", "basicConstraints=critical,CA:TRUE,pathlen:0", "-addext",
			"keyUsage=critical,keyCertSign,cRLSign", "-addext",
			arena_format(
				arena,
				"nameConstraints=critical,permitted;DNS:%s,excluded;IP:0.0.0.0/0.0.0.0,excluded;IP:::/::",
				text_join(arena, names, ",permitted;DNS:")),
			NULL},
		err));
	TRY(issue(&issuer, identity, certificate,
		  (const char *[]){"-subj", "/O=fortify gateway", "-CA",
				   path_of(&issuer, authority), "-CAkey", path_of(&issuer, key),
				   "-addext", "basicConstraints=critical,CA:FALSE", "-addext",
				   "keyUsage=critical,digitalSignature", "-addext",
				   "extendedKeyUsage=serverAuth", "-addext",
				   "authorityKeyIdentifier=keyid", "-addext",
				   arena_format(arena, "subjectAltName=DNS:%s",
						text_join(arena, names, ",DNS:")),
				   NULL},
		  err));
	gateway_facts_to_fill(facts)->authority =
		fd_read_all(arena, authority, LARGEST_CERTIFICATE, NULL);
	if (!gateway_facts_to_fill(facts)->authority || lseek(identity, 0, SEEK_END) < 0 ||
	    fd_copy(certificate, identity) < 0)
		return error_errno(err, "cannot make the gateway's certificates");
	gateway_facts_to_fill(facts)->identity = fd_take(&identity);
	return 0;
}
