#include "feature/gateway/authority.h"

#include <fcntl.h>
#include <string.h>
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
	const char *sandbox_id;
	const text_list *names;
};

/* The descriptors of a key and of its certificate. */
struct credentials {
	int key, certificate;
};

#define AUTO_CREDENTIALS __attribute__((cleanup(close_credentials)))

static void close_credentials(struct credentials *credentials)
{
	fd_close(&credentials->key);
	fd_close(&credentials->certificate);
}

static struct credentials empty_credentials(void)
{
	return (struct credentials){.key = memfd_create("key", MFD_CLOEXEC),
				    .certificate = memfd_create("certificate", MFD_CLOEXEC)};
}

static int fail(struct error *err)
{
	return error_errno(err, "cannot make the gateway's certificates");
}

static int blame_openssl(struct error *err)
{
	error_context(err, "openssl cannot make the gateway's certificates");
	return error_remedy(err, "it must be version 3.0 or later");
}

static const char *path_of(const struct issuer *issuer, int file)
{
	return arena_format(issuer->arena, "/proc/%s/fd/%d", issuer->self, file);
}

static int start_openssl(const struct issuer *issuer, struct credentials made,
			 const char *const *more, struct program *program, struct error *err)
{
	const char *const common[] = {
		issuer->openssl, "req", "-x509", "-config", "/dev/null", "-days", "365", "-newkey",
		"ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-noenc",
		/* Python wants key identifiers. OpenSSL 4 adds none by itself. */
		"-addext", "subjectKeyIdentifier=hash", "-keyout", path_of(issuer, made.key),
		"-out", path_of(issuer, made.certificate)};
	text_list words = {0};

	for (size_t i = 0; i < COUNT_OF(common); i++)
		LIST_ADD(issuer->arena, words, common[i]);
	for (; *more; more++)
		LIST_ADD(issuer->arena, words, *more);
	return program_open(words.items, program, err) < 0 ? blame_openssl(err) : 0;
}

/* It also goes into PIPES, which must not block: their reader may have died. */
static int make_authority(const struct issuer *issuer, struct credentials pipes, const char **pem,
			  struct error *err)
{
	struct arena *arena = issuer->arena;
	AUTO_CREDENTIALS struct credentials made = empty_credentials();
	struct program program;

	if (made.key < 0 || made.certificate < 0)
		return fail(err);
	TRY(start_openssl(
		issuer, made,
		(const char *[]){
			"-subj", arena_format(arena, "/CN=fortify sandbox %s", issuer->sandbox_id),
			"-addext", "basicConstraints=critical,CA:TRUE,pathlen:0", "-addext",
			"keyUsage=critical,keyCertSign,cRLSign", "-addext",
			arena_format(
				arena,
				"nameConstraints=critical,permitted;DNS:%s,excluded;IP:0.0.0.0/0.0.0.0,excluded;IP:::/::",
				text_join(arena, issuer->names, ",permitted;DNS:")),
			NULL},
		&program, err));
	if (program_finish(arena, &program, NULL, err) < 0)
		return blame_openssl(err);
	*pem = fd_read_all(arena, made.certificate, LARGEST_CERTIFICATE, NULL);
	if (!*pem || fcntl(pipes.certificate, F_SETFL, O_NONBLOCK) < 0 ||
	    fd_write_all(pipes.certificate, *pem, strlen(*pem)) < 0 ||
	    fd_copy(made.key, pipes.key) < 0)
		return fail(err);
	return 0;
}

static int start_identity(const struct issuer *issuer, struct credentials authority,
			  struct credentials made, struct program *program, struct error *err)
{
	return start_openssl(
		issuer, made,
		(const char *[]){"-subj", "/O=fortify gateway", "-CA",
				 path_of(issuer, authority.certificate), "-CAkey",
				 path_of(issuer, authority.key), "-addext",
				 "basicConstraints=critical,CA:FALSE", "-addext",
				 "keyUsage=critical,digitalSignature", "-addext",
				 "extendedKeyUsage=serverAuth", "-addext",
				 "authorityKeyIdentifier=keyid", "-addext",
				 arena_format(issuer->arena, "subjectAltName=DNS:%s",
					      text_join(issuer->arena, issuer->names, ",DNS:")),
				 NULL},
		program, err);
}

/*
 * openssl spends most of its time on starting, so both runs start at once. The one that makes the
 * identity then waits for the authority to arrive through pipes.
 */
static int issue(const struct issuer *issuer, const char **authority, struct credentials identity,
		 struct error *err)
{
	AUTO_CREDENTIALS struct credentials reading = {.key = -1, .certificate = -1};
	AUTO_CREDENTIALS struct credentials writing = {.key = -1, .certificate = -1};
	struct program program;
	struct error ignored;

	if (fd_pipe(&reading.key, &writing.key) < 0 ||
	    fd_pipe(&reading.certificate, &writing.certificate) < 0)
		return fail(err);
	TRY(start_identity(issuer, reading, identity, &program, err));

	const int result = make_authority(issuer, writing, authority, err);

	close_credentials(&writing);
	if (result < 0) {
		program_finish(issuer->arena, &program, NULL, &ignored);
		return result;
	}
	return program_finish(issuer->arena, &program, NULL, err) < 0 ? blame_openssl(err) : 0;
}

int authority_make(struct facts *facts, const text_list *names, struct error *err)
{
	struct gateway_facts *gateway = gateway_facts_to_fill(facts);
	const struct issuer issuer = {.arena = &facts->arena,
				      .openssl = gateway->openssl.path,
				      .self = resolve_read_link(&facts->arena, "/proc/self"),
				      .sandbox_id = facts->sandbox_id,
				      .names = names};
	AUTO_CREDENTIALS struct credentials identity = empty_credentials();

	if (!issuer.self || identity.key < 0 || identity.certificate < 0)
		return fail(err);
	TRY(issue(&issuer, &gateway->authority, identity, err));
	if (lseek(identity.key, 0, SEEK_END) < 0 || fd_copy(identity.certificate, identity.key) < 0)
		return fail(err);
	gateway->identity = fd_take(&identity.key);
	return 0;
}
