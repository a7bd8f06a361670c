/* /etc/passwd and /etc/group: the command's own lines, and the system's. */
#include <string.h>

#include "plan/planner.h"

enum {
	FIRST_PERSON = 1000, /* UID_MIN and GID_MIN, in every common login.defs. */
};

/* A colon or a newline would start another field. */
static const char *field(const char *text, const char *otherwise)
{
	return strpbrk(text, ":\n") ? otherwise : text;
}

static bool has_group(const gid_list *groups, gid_t id)
{
	LIST_EACH(group, *groups)
		if (*group == id)
			return true;
	return false;
}

/* Who else uses the machine is no business of the command's, unless it may give them files. */
static bool is_shown(const struct planner *planner, id_t id)
{
	return id < FIRST_PERSON || id == ID_NOBODY || planner->facts->caller.uid == 0;
}

static const char *name_for(const struct planner *planner, const name_list *names, id_t inside,
			    id_t callers, const char *callers_name)
{
	const struct named_id *known = facts_name(names, inside);

	if (inside == callers)
		return field(callers_name, "user");
	if (known && is_shown(planner, inside))
		return known->name;
	if (inside == 0)
		return "root";
	return callers == 0 ? "user" : field(callers_name, "user");
}

/* OWN stands in for the lines that have its name or its ID. */
static const char *write_lines(struct planner *planner, const name_list *names, struct named_id own,
			       const gid_list *callers_groups)
{
	const bool of_groups = callers_groups;
	const struct named_id always[] = {{.name = "root", .id = 0, .rest = "0:root:/root:/bin/sh"},
					  {.name = of_groups ? "nogroup" : "nobody",
					   .id = ID_NOBODY,
					   .rest = "65534:nobody:/:/bin/false"}};
	struct arena *arena = planner->arena;
	name_list chosen = {0};
	text_list lines = {0};

	LIST_EACH(name, *names)
		if (name->id != own.id && !text_equal(name->name, own.name) &&
		    (is_shown(planner, name->id) ||
		     (of_groups && has_group(callers_groups, name->id))))
			LIST_ADD(arena, chosen, *name);
	LIST_ADD(arena, chosen, own);
	for (size_t i = 0; i < COUNT_OF(always); i++)
		if (!facts_name(&chosen, always[i].id))
			LIST_ADD(arena, chosen, always[i]);
	LIST_EACH(name, chosen)
		LIST_ADD(arena, lines,
			 arena_format(arena, "%s:x:%u:%s\n", name->name, name->id,
				      of_groups ? "" : name->rest));
	return text_join(arena, &lines, "");
}

void planner_add_accounts(struct planner *planner)
{
	const struct facts *facts = planner->facts;
	const struct caller_facts *caller = &facts->caller;
	struct plan_ids *ids = &planner->plan->ids;
	const bool is_account = ids->account && ids->inside_uid == ids->host_uid;
	const struct named_id user = {
		.name = is_account ? ids->account
				   : name_for(planner, &facts->accounts, ids->inside_uid,
					      caller->uid, caller->user),
		.id = ids->inside_uid,
		.rest = arena_format(planner->arena, "%u:%s:%s:%s", ids->inside_gid,
				     field(caller->full_name, ""), field(caller->home, "/"),
				     field(caller->shell, "/bin/sh"))};
	const struct named_id group = {.name = name_for(planner, &facts->groups, ids->inside_gid,
							caller->gid, caller->group),
				       .id = ids->inside_gid};

	ids->inside_name = user.name;
	planner_file(planner, "/etc/passwd", write_lines(planner, &facts->accounts, user, NULL),
		     NULL);
	planner_file(planner, "/etc/group",
		     write_lines(planner, &facts->groups, group, &caller->groups), NULL);
}
