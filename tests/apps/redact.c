/* The real package managers, on the copies of their settings. */
#include "harness/shell.h"

SUITE(redact);

Test(redact, pnpm_finds_a_scope_in_auth_ini)
{
	scenario("package_managers", "pnpm_with auth.ini");
}

Test(redact, pnpm_finds_a_scope_by_its_login)
{
	scenario("package_managers", "pnpm_with config.yaml");
}

Test(redact, yarn_1)
{
	scenario("package_managers", "yarn_1");
}

Test(redact, yarn_berry)
{
	scenario("package_managers", "yarn_berry");
}

Test(redact, bun_finds_a_scope_without_its_token)
{
	scenario("package_managers", "bun_with token");
}

Test(redact, bun_finds_a_scope_without_its_password)
{
	scenario("package_managers", "bun_with password");
}

Test(redact, uv_installs)
{
	scenario("package_managers", "uv_installs");
}

Test(redact, mise_sets_its_variables)
{
	scenario("package_managers", "mise_sets_its_variables");
}

Test(redact, cargo_runs_its_alias)
{
	scenario("package_managers", "cargo_runs_its_alias");
}

Test(redact, go_reads_its_variables)
{
	scenario("package_managers", "go_reads_its_variables");
}

Test(redact, maven_uses_its_mirror)
{
	scenario("package_managers", "maven_uses_its_mirror");
}

Test(redact, gradle_reads_its_properties)
{
	scenario("package_managers", "gradle_reads_its_properties");
}
