/* Hosts, ports and sockets. */
#include <fnmatch.h>
#include <string.h>

#include "base/pattern.h"
#include "base/text.h"
#include "policy/profile.h"
#include "tool/import/importer.h"

static bool is_loopback(const char *name)
{
	static const char *const spellings[] = {"localhost", "localhost:*", "127.*[0-9]",
						"\\[::1]*"};

	return pattern_matches_any(spellings, COUNT_OF(spellings), name, FNM_CASEFOLD);
}

int import_domain(struct importer *importer, const char *key, enum option_id id, const char *name)
{
	if (id == OPTION_ALLOW_HOST && is_loopback(name)) {
		import_remark(importer, "%s: %s is left out; name its ports in host-port", key,
			      name);
		return 0;
	}
	return import_add(importer, id, name) < 0 ? error_context(importer->err, key) : 0;
}

static int add_domains(struct importer *importer, const cJSON *network, const char *key,
		       enum option_id id)
{
	const char *whole_key = arena_format(importer->arena, "network.%s", key);
	text_list names = {0};

	TRY(json_get_texts(importer->arena, network, key, &names, importer->err));
	LIST_EACH(name, names)
		TRY(import_domain(importer, whole_key, id, *name));
	return 0;
}

static int add_denied_addresses(struct importer *importer, const cJSON *network)
{
	text_list ranges = {0};

	TRY(json_get_texts(importer->arena, network, "deniedResolvedAddresses", &ranges,
			   importer->err));
	LIST_EACH(range, ranges) {
		const int length = (int)strcspn(*range, "/");

		TRY(import_domain(importer, "network.deniedResolvedAddresses", OPTION_DENY_HOST,
				  strchr(*range, ':')
					  ? arena_format(importer->arena, "[%.*s]%s", length,
							 *range, *range + length)
					  : *range));
	}
	return 0;
}

/* With a proxy of the user's, srt leaves the decisions to that, and they may be stricter. */
static void leave_hosts_to_proxy(struct importer *importer, const cJSON *network, const char *key)
{
	if (importer->format == IMPORT_FENCE || json_get_number(network, key) == 0)
		return;
	importer->policy->settings[OPTION_ALLOW_HOST].count = 0;
	import_remark(
		importer,
		"network.%s: that proxy's rules are not known, so no host is allowed; name them in allow-host, or its port in host-port",
		key);
}

static void say_what_hosts_lack(struct importer *importer)
{
	POLICY_EACH(setting, importer->policy, OPTION_ALLOW_HOST) {
		const char *bracket = strchr(setting->text, ']');

		if (importer->format == IMPORT_FENCE && text_equal(setting->text, "*"))
			import_remark(
				importer,
				"network.allowedDomains: * allows only TCP to public hosts; \"net\": true gives the host's whole network, without the denials");
		if (!strchr(bracket ? bracket : setting->text, ':'))
			import_remark(
				importer,
				"network.allowedDomains: only ports 80 and 443 are allowed; add others as NAME:PORT");
		import_remark(
			importer,
			"network.allowedDomains: a name with a private address also needs that address in allow-host");
	}
}

static int add_host_ports(struct importer *importer, const cJSON *network)
{
	const cJSON *ports = NULL;
	bool reaches_host = false;

	if (importer->format != IMPORT_FENCE)
		return 0;
	TRY(json_get_bool(network, "allowLocalBinding", &reaches_host, importer->err));
	TRY(json_get_bool(network, "allowLocalOutbound", &reaches_host, importer->err));
	TRY(json_get_list(network, "allowLocalOutboundPorts", &ports, importer->err));
	if (!ports || !ports->child)
		return 0;
	if (reaches_host)
		return profile_apply_option(importer->policy, &option_table[OPTION_HOST_PORT],
					    ports, importer->err);
	import_remark(
		importer,
		"network.allowLocalOutboundPorts: left out, as Fence does without allowLocalOutbound");
	return 0;
}

static int refuse_sockets(struct importer *importer, const cJSON *network)
{
	bool allows_all = false;

	TRY(json_get_bool(network, "allowAllUnixSockets", &allows_all, importer->err));
	if (allows_all)
		return 0;
	if (importer->format != IMPORT_FENCE)
		return import_add(importer, OPTION_DENY_SOCKET, "unix");
	import_remark(
		importer,
		"network.allowAllUnixSockets: it is not set, so the host's sockets are refused, though Fence on Linux lets them be reached");
	return import_add(importer, OPTION_HIDE_SOCKETS, "/");
}

int import_network(struct importer *importer, const cJSON *network)
{
	TRY(add_domains(importer, network, "allowedDomains", OPTION_ALLOW_HOST));
	TRY(add_domains(importer, network, "deniedDomains", OPTION_DENY_HOST));
	TRY(add_denied_addresses(importer, network));
	leave_hosts_to_proxy(importer, network, "httpProxyPort");
	leave_hosts_to_proxy(importer, network, "socksProxyPort");
	say_what_hosts_lack(importer);
	TRY(add_host_ports(importer, network));
	return refuse_sockets(importer, network);
}
