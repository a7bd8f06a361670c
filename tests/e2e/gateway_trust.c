/* Who trusts the gateway's authority. Java is in tests/apps. */
#include "harness/internet.h"
#include "harness/shell.h"

static void serve(void)
{
	world_create_as_root();
	internet_create_with_echo();
}

TestSuite(gateway_trust, .init = serve, .fini = world_destroy);

Test(gateway_trust, strict_clients_accept_openssl_4s)
{
	world_need_built("conda");
	scenario("gateway_trust", "strict_clients_accept_openssl_4s");
}

/* Without the name that Debian gives its bundle. */
static void check_bundle(const char *distribution, const char *bundle)
{
	world_act_as_root();
	scenario("distributions", format("become %s", distribution));
	succeeds("rm /etc/ssl/certs/ca-certificates.crt");
	world_act_as_user();
	scenario("gateway_trust", format("the_bundle_has_it %s", bundle));
}

Test(gateway_trust, opensuses_bundle_has_it)
{
	check_bundle("opensuse", "/etc/ssl/ca-bundle.pem");
}

Test(gateway_trust, fedoras_bundle_has_it)
{
	check_bundle("fedora", "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem");
}
