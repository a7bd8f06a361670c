#include "policy/host_rules.h"

#include <string.h>

#include "base/text.h"

bool ports_have(const port_list *ports, int number)
{
	LIST_EACH(port, *ports)
		if (*port == number)
			return true;
	return false;
}

void ports_remove(port_list *ports, int number)
{
	size_t kept = 0;

	LIST_EACH(port, *ports)
		if (*port != number)
			ports->items[kept++] = *port;
	ports->count = kept;
}

bool hosts_are_same(const struct host_rule *left, const struct host_rule *right)
{
	if (left->kind != right->kind || left->denies != right->denies || left->port != right->port)
		return false;
	if (left->kind == HOST_RANGE)
		return left->range.bits == right->range.bits &&
		       ip_in_range(&left->range.start, &right->range);
	return left->kind == HOST_ANY || text_equal(left->name, right->name);
}

bool hosts_match(const struct host_rule *rule, const struct destination *destination)
{
	const char *name = destination->name;

	if (rule->kind == HOST_ANY)
		return name || rule->denies || !destination->class;
	if (rule->kind == HOST_RANGE)
		return !name && ip_in_range(&destination->ip, &rule->range);
	if (rule->kind == HOST_NAME || !name)
		return text_equal(name, rule->name);
	while ((name = strchr(name, '.')))
		if (text_equal(++name, rule->name))
			return true;
	return false;
}

static bool covers_port(const struct host_rule *rule, int port)
{
	return rule->port ? rule->port == port : rule->denies || hosts_is_web_port(port);
}

struct ruling hosts_judge(const host_rule_list *rules, const struct destination *destination,
			  int port)
{
	struct ruling ruling = {0};

	LIST_EACH(rule, *rules) {
		if (!covers_port(rule, port) || !hosts_match(rule, destination))
			continue;
		if (rule->denies)
			return (struct ruling){.allows = false, .denial = rule};
		ruling.allows = true;
	}
	return ruling;
}

struct ruling hosts_judge_resolved(const host_rule_list *rules, const struct destination *address,
				   int port)
{
	struct ruling ruling = hosts_judge(rules, address, port);

	ruling.allows |= !ruling.denial && !address->class;
	return ruling;
}

struct ruling hosts_judge_completed(const host_rule_list *rules, const char *name, const char *full,
				    int port)
{
	struct ruling ruling = hosts_judge(rules, &(struct destination){.name = full}, port);

	LIST_EACH(rule, *rules)
		ruling.allows |= !ruling.denial && !rule->denies && rule->kind == HOST_NAME &&
				 covers_port(rule, port) && text_equal(rule->name, name);
	return ruling;
}

port_list hosts_open_ports(struct arena *arena, const host_rule_list *rules,
			   const struct destination *destination, const struct host_rule **denial)
{
	uint8_t seen[(UINT16_MAX + 1) / 8] = {0};
	port_list ports = {0};

	*denial = hosts_judge(rules, destination, -1).denial;
	LIST_EACH(rule, *rules) {
		const uint16_t named[] = {rule->port ? rule->port : 80,
					  rule->port ? rule->port : 443};

		for (size_t i = 0;
		     !rule->denies && hosts_match(rule, destination) && i < COUNT_OF(named); i++) {
			if (seen[named[i] / 8] & 1 << named[i] % 8)
				continue;
			seen[named[i] / 8] |= (uint8_t)(1 << named[i] % 8);

			struct ruling ruling = hosts_judge(rules, destination, named[i]);

			if (ruling.allows)
				LIST_ADD(arena, ports, named[i]);
			else
				*denial = ruling.denial;
		}
	}
	return ports;
}

const char *hosts_spell(struct arena *arena, const char *host, int port)
{
	return hosts_is_web_port(port) ? host : arena_format(arena, "%s:%d", host, port);
}

const char *hosts_describe(struct arena *arena, const struct destination *destination, int port)
{
	const char *host = destination->name ? destination->name
					     : arena_text(arena, ip_format(&destination->ip).text);

	return port ? arena_format(arena, "%s:%d", host, port) : host;
}

static const char *describe_range(struct arena *arena, const struct ip_range *range)
{
	const int unused_bits = ip_family(&range->start) == AF_INET ? 96 : 0;
	const char *start = arena_text(arena, ip_format(&range->start).text);

	return range->bits == 128 ? start
				  : arena_format(arena, "%s/%d", start, range->bits - unused_bits);
}

const char *hosts_describe_rule(struct arena *arena, const struct host_rule *rule)
{
	const char *host = rule->kind == HOST_ANY	   ? "*"
			   : rule->kind == HOST_RANGE	   ? describe_range(arena, &rule->range)
			   : rule->kind == HOST_SUBDOMAINS ? arena_format(arena, "*.%s", rule->name)
							   : rule->name;

	return hosts_describe(arena, &(struct destination){.name = host}, rule->port);
}
