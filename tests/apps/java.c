/* Java behind the HTTP gateway. */
#include "harness/internet.h"
#include "harness/shell.h"

static void serve(void)
{
	world_create_as_root();
	world_allow_more_time(3);
	internet_create_with_echo();
}

TestSuite(java, .init = serve, .fini = world_destroy);

Test(java, keeps_the_authorities_of_its_own_store)
{
	as_root("keytool -importcert -noprompt -file ca.pem -storepass changeit "
		"-keystore /etc/ssl/certs/java/cacerts");
	scenario("gateway_trust", "java_keeps_the_systems_authorities");
}

Test(java, gets_the_bundles_where_there_is_no_store)
{
	as_root("rm /etc/ssl/certs/java/cacerts; cat ca.pem >>/etc/ssl/certs/ca-certificates.crt");
	scenario("gateway_trust", "java_keeps_the_systems_authorities");
}
