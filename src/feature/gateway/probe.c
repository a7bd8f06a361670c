/* The HTTP gateway's programs, and the certificates that the caller trusts. */
#include <string.h>
#include <sys/stat.h>

#include "base/fd.h"
#include "base/text.h"
#include "feature/gateway/gateway.h"
#include "probe/resolve.h"

enum {
	LARGEST_BUNDLE = 16 << 20
};

void probe_gateway_programs(struct facts *facts)
{
	const char *path = facts_variable(facts, "PATH");
	const char *search = arena_format(&facts->arena, "%s:/usr/local/sbin:/usr/sbin:/usr/bin",
					  path ? path : "");

	gateway_facts_to_fill(facts)->haproxy = resolve_program(facts, search, "haproxy");
	gateway_facts_to_fill(facts)->openssl = resolve_program(facts, search, "openssl");
}

/* Such a file may hold a private key too. */
static const char *read_certificates(struct facts *facts, const struct host_path *file)
{
	struct arena *arena = &facts->arena;
	const char *rest =
		S_ISREG(file->mode) ? fd_read_file(arena, file->path, LARGEST_BUNDLE, NULL) : NULL;
	text_list blocks = {0};

	for (const char *start;
	     rest && (start = strstr(rest, PEM_BEGIN)) && (rest = strstr(start, PEM_END));)
		LIST_ADD(arena, blocks,
			 arena_format(arena, "%.*s" PEM_END "\n", (int)(rest - start), start));
	return text_join(arena, &blocks, "");
}

static void probe_java_trust(struct facts *facts)
{
	static const char *const stores[] = {"/etc/ssl/certs/java/cacerts",
					     "/etc/pki/ca-trust/extracted/java/cacerts",
					     "/var/lib/ca-certificates/java-cacerts"};
	struct java_trust *java = &gateway_facts_to_fill(facts)->java;

	for (size_t i = 0; i < COUNT_OF(stores) && !java->bytes; i++)
		java->bytes = fd_read_file(&facts->arena, stores[i], LARGEST_BUNDLE, &java->size);
	if (!java->bytes)
		java->size = 0;
}

void probe_trust(struct facts *facts)
{
	static const char *const bundles[] = {"/etc/ssl/certs/ca-certificates.crt",
					      "/etc/pki/tls/certs/ca-bundle.crt",
					      "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
					      "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"};
	static const char *const variables[] = {"SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS"};
	struct gateway_facts *gateway = gateway_facts_to_fill(facts);

	gateway->trust = (struct host_path){.path = bundles[0], .error = ENOENT};
	for (size_t i = 0; i < COUNT_OF(bundles); i++) {
		const struct host_path bundle = resolve_path(&facts->arena, bundles[i]);

		if (S_ISREG(bundle.mode))
			LIST_ADD(&facts->arena, gateway->bundles, bundle);
	}
	if (gateway->bundles.count > 0)
		gateway->trust = gateway->bundles.items[0];
	probe_java_trust(facts);
	gateway->trusted = read_certificates(facts, &gateway->trust);
	for (size_t i = 0; i < COUNT_OF(variables); i++) {
		const char *value = facts_nonempty_variable(facts, variables[i]);
		const struct host_path file =
			value ? resolve_typed(facts, value) : (struct host_path){0};

		gateway->added[i] = read_certificates(facts, &file);
		if (i == 0 && value)
			gateway->trust = file;
	}
}
