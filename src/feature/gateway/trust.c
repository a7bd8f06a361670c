#include "feature/gateway/trust.h"

#include "feature/gateway/java_trust.h"
#include "plan/tree.h"

#define BUNDLE "/run/fortify/ca-bundle.pem"
#define AUTHORITY "/run/fortify/ca.pem"
#define JAVA_STORE "/run/fortify/ca-bundle.jks"

void trust_add_files(struct planner *planner, const char *origin)
{
	const struct gateway_facts *facts = gateway_facts(planner->facts);
	const char *authority = facts->authority ? facts->authority : "";
	const char *extra =
		arena_format(planner->arena, "%s%s%s", authority, facts->added[0], facts->added[1]);
	const char *all = arena_format(planner->arena, "%s%s", extra, facts->trusted);
	const mount_list tree = planner_sorted_mounts(planner);
	const struct java_trust java = java_trust_extend(
		planner->arena, facts->java, java_trust_is_store(facts->java) ? extra : all);

	planner_file(planner, AUTHORITY, extra, origin);
	planner_file(planner, BUNDLE, all, origin);
	LIST_EACH(bundle, facts->bundles)
		if (tree_host_path(planner->arena, &tree, bundle->path))
			planner_file(planner, bundle->path, all, origin);
	planner_mount(
		planner,
		(struct mount_op){.kind = MOUNT_FILE,
				  .rank = RANK_DEFAULT,
				  .target = JAVA_STORE,
				  .origin = origin,
				  .read_only = true,
				  .file = {.bytes = java.bytes, .size = java.size, .mode = 0644}});
}

void trust_set_variable(struct planner *planner, const char *name, const char *value,
			const char *origin)
{
	struct variable *variable = plan_find_variable(planner->plan, name);

	if (!variable)
		planner_variable(planner, name, value, origin);
	else if (variable->is_passed)
		*variable = (struct variable){.name = name, .value = value, .origin = origin};
}

void trust_add_variables(struct planner *planner, const char *origin)
{
	static const char *const names[] = {"SSL_CERT_FILE",
					    "REQUESTS_CA_BUNDLE",
					    "CURL_CA_BUNDLE",
					    "GIT_SSL_CAINFO",
					    "PIP_CERT",
					    "CARGO_HTTP_CAINFO",
					    "AWS_CA_BUNDLE",
					    "DENO_CERT",
					    "NIX_SSL_CERT_FILE",
					    "HTTPLIB2_CA_CERTS",
					    "GRPC_DEFAULT_SSL_ROOTS_FILE_PATH"};

	for (size_t i = 0; i < COUNT_OF(names); i++)
		trust_set_variable(planner, names[i], BUNDLE, origin);
	trust_set_variable(planner, "NODE_EXTRA_CA_CERTS", AUTHORITY, origin);
	planner_java_options(planner, "-Djavax.net.ssl.trustStore=" JAVA_STORE, origin);
}
