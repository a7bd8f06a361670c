/*
 * --run-outside and --open-url. Each program gets a script at the front of PATH, whose interpreter
 * is fortify itself.
 */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "feature/commands/commands.h"
#include "feature/network/network.h"
#include "feature/outside/outside.h"
#include "plan/tree.h"

static void add_script(struct planner *planner, const char *name, const char *origin)
{
	const char *text = arena_format(planner->arena, "#!" OUTSIDE_CLIENT " %s\n", name);
	const char *target = path_join(planner->arena, OUTSIDE_PROGRAMS, name);

	planner_file(planner, target, text, origin)->file.mode = 0755;
}

/* Another account may be unable to reach this fortify's file, and so gets a copy. */
int plan_own_program(struct planner *planner, const struct own_program *own, const char *target,
		     const char *origin)
{
	struct mount_op op = {.kind = MOUNT_BIND,
			      .rank = RANK_DEFAULT,
			      .target = target,
			      .origin = origin,
			      .read_only = true};

	if (own->copy) {
		op.kind = MOUNT_FILE;
		op.file = (struct mount_file){
			.bytes = own->copy, .size = own->copy_size, .mode = 0755};
	} else if (own->host.error) {
		return error_set(planner->err, own->host.error,
				 "%s: cannot find fortify's own file: %s", origin,
				 strerror(own->host.error));
	} else {
		op.bind.source = own->host.path;
		op.bind.is_opened_by_root = planner->facts->root.is_privileged;
	}
	planner_mount(planner, op);
	if (own->may_lack_libraries)
		planner_warn(
			planner,
			arena_format(
				planner->arena,
				"%s: with --root, this works only if the image has fortify's libraries; the static fortify needs none",
				origin));
	return 0;
}

/* /etc/profile sets PATH anew, and agents run their commands in login shells. */
static void add_login_script(struct planner *planner, const char *origin)
{
	const mount_list ops = planner_sorted_mounts(planner);

	if (!tree_writes_host(tree_holder(&ops, OUTSIDE_LOGIN_SCRIPTS)))
		planner_file(planner, OUTSIDE_LOGIN_SCRIPTS "/zz-fortify-outside.sh",
			     "PATH=" OUTSIDE_PROGRAMS ":$PATH\n", origin);
}

static void add_hosts(struct planner *planner, enum option_id id)
{
	POLICY_EACH(setting, planner->policy, id) {
		struct host_rule rule = *setting->host;

		rule.port = rule.port || rule.denies ? rule.port : 443;
		snprintf(rule.origin, sizeof(rule.origin), "%s",
			 policy_describe(planner->arena, setting));
		LIST_ADD(planner->arena, outside_plan_to_fill(planner->plan)->hosts, rule);
	}
}

int plan_outside(struct planner *planner)
{
	struct outside_plan *outside = outside_plan_to_fill(planner->plan);
	const char *opens = planner_origin(planner, OPTION_OPEN_URL);

	outside->origin = opens ? opens : planner_origin(planner, OPTION_RUN_OUTSIDE);

	POLICY_EACH(setting, planner->policy, OPTION_RUN_OUTSIDE) {
		const struct command_rule rule = planner_read_rule(planner, setting, COMMAND_ALLOW);

		planner_check_spelling(planner, &rule, setting->text);
		LIST_ADD(planner->arena, outside->commands, (struct outside_command){.rule = rule});
		add_script(planner, rule.program, rule.origin);
	}
	if (opens) {
		POLICY_EACH(setting, planner->policy, OPTION_OPEN_URL)
			LIST_ADD(planner->arena, outside->sites, setting->text);
		add_hosts(planner, OPTION_OPEN_URL);
		add_hosts(planner, OPTION_DENY_HOST);
		add_script(planner, OUTSIDE_OPENER, opens);
		relay_plan_to_fill(planner->plan)->is_on_call = true;
		planner_variable(planner, "BROWSER", OUTSIDE_PROGRAMS "/" OUTSIDE_OPENER, opens);
	}
	if (outside_facts(planner->facts)->has_login_scripts)
		add_login_script(planner, outside->origin);
	planner_mount(planner, (struct mount_op){.kind = MOUNT_LISTENER,
						 .rank = RANK_ASKED,
						 .target = OUTSIDE_SOCKET,
						 .origin = outside->origin,
						 .listener.server = LISTENER_OUTSIDE});
	return plan_own_program(planner, &outside_facts(planner->facts)->client, OUTSIDE_CLIENT,
				outside->origin);
}

static int fix_program(struct planner *planner, const struct outside_program *found,
		       struct outside_command *command)
{
	command->path = found->host.path;
	if (found->is_writable) {
		error_set(planner->err, EPERM,
			  "%s: the sandbox could change %s, and so run anything outside",
			  command->rule.origin, found->name);
		return error_remedy(planner->err, "keep that program out of the writable shares");
	}
	if (!found->host.error)
		return 0;
	error_set(planner->err, found->host.error, "%s: cannot run %s on the host: %s",
		  command->rule.origin, found->name, strerror(found->host.error));
	return error_remedy(
		planner->err,
		"name a program on your PATH, or give its path; directories that the sandbox can write to are not searched");
}

int plan_outside_programs(struct planner *planner)
{
	const struct outside_facts *facts = outside_facts(planner->facts);
	struct plan *plan = planner->plan;

	for (size_t i = 0; i < outside_plan_to_fill(plan)->commands.count; i++)
		TRY(fix_program(planner, &facts->programs.items[i],
				&outside_plan_to_fill(plan)->commands.items[i]));
	if (facts->browser.name && !facts->browser.host.error && !facts->browser.is_writable) {
		outside_plan_to_fill(plan)->browser = facts->browser.host.path;
		outside_plan_to_fill(plan)->browser_name = facts->browser.name;
	}
	LIST_EACH(variable, plan->variables)
		if (text_equal(variable->name, "PATH"))
			variable->value = arena_format(planner->arena, OUTSIDE_PROGRAMS ":%s",
						       variable->value);
	return 0;
}
