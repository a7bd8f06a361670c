/* fortify profile */
#include "policy/profile.h"

#include <errno.h>
#include <stdio.h>

#include "base/text.h"
#include "cli/command.h"
#include "cli/print.h"
#include "tool/import/import.h"

static int list(const struct invocation *invocation, const char *operand, struct error *err)
{
	struct arena *arena = &invocation->policy->arena;
	profile_list profiles = profile_list_all(arena);

	LIST_EACH(profile, profiles)
		printf("%-16s %s\n", profile->name,
		       profile->path ? text_printable(arena, profile->path) : "built in");
	return 0;
}

static int show(const struct invocation *invocation, const char *name, struct error *err)
{
	AUTO_POLICY struct policy policy = {0};

	TRY(profile_load_named(&policy, name, err));
	return print_json(profile_export(&policy), err);
}

static int template(const struct invocation *invocation, const char *operand, struct error *err)
{
	struct arena *arena = &invocation->policy->arena;

	puts("// Save this as ~/.config/fortify/profiles/NAME.json, and run fortify exec -p NAME.\n"
	     "{\n"
	     "  // \"extends\": [\"ci\"],\n"
	     "  // \"command\": [\"make\", \"check\"],\n"
	     "  // \"desktop-entry\": \"org.gnome.Evince.desktop\",");
	OPTION_EACH_WITH(i, is_flag_only == false) {
		if (option_table[i].heading)
			printf("\n  // %s\n", option_table[i].heading);
		printf("  // %-44s // %s\n",
		       arena_format(arena, "\"%s\": %s,", option_table[i].name,
				    profile_example(arena, &option_table[i])),
		       option_table[i].help);
	}
	puts("}");
	return 0;
}

static int schema(const struct invocation *invocation, const char *operand, struct error *err)
{
	return print_json(profile_schema(), err);
}

static int import(const struct invocation *invocation, const char *path, struct error *err)
{
	AUTO_POLICY struct policy policy = {0};
	const text_list formats = text_split(&policy.arena, IMPORT_FORMATS, "|");
	const char **format = text_find(&formats, invocation->flags[0].given);
	text_list remarks = {0};

	if (!format) {
		error_set(err, EINVAL, "profile import: which tool's settings are these?");
		return error_remedy(err, "add --from fence, --from srt or --from claude");
	}
	TRY(import_file((enum import_format)(format - formats.items), path, &policy, &remarks,
			err));
	LIST_EACH(remark, remarks)
		print_line(*remark);
	return print_json(profile_export(&policy), err);
}

const struct command command_profile = {
	.name = "profile",
	.usage = "list | show NAME | template | schema | import --from " IMPORT_FORMATS " FILE",
	.summary = "List, show or import profiles, or print a template for one.",
	.flags = (const struct flag[]){{.name = "from",
					.placeholder = IMPORT_FORMATS,
					.help = "the tool whose settings to import"},
				       {0}},
	.verbs = (const struct verb[]){{.name = "list", .run = list},
				       {.name = "show", .takes_operand = true, .run = show},
				       {.name = "template", .run = template},
				       {.name = "schema", .run = schema},
				       {.name = "import", .takes_operand = true, .run = import},
				       {0}},
};
