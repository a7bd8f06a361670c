/* fortify doctor */
#include <stdio.h>

#include "base/json.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/print.h"
#include "tool/doctor/checkup.h"

static void print_checks(struct checkup *checkup)
{
	LIST_EACH(check, checkup->checks) {
		printf("%-8s %-16s %s\n", check->ok ? "ok" : "missing", check->name,
		       text_printable(&checkup->arena, check->detail));
		if (check->remedy)
			printf("%-25s %s\n", "", text_printable(&checkup->arena, check->remedy));
	}
}

static int print_checks_as_json(const struct checkup *checkup, struct error *err)
{
	cJSON *root = cJSON_CreateObject();

	cJSON_AddBoolToObject(root, "ok", checkup->exec_works);

	cJSON *array = cJSON_AddArrayToObject(root, "checks");

	LIST_EACH(check, checkup->checks) {
		cJSON *object = json_append_object(array);

		json_add_text(object, "name", check->name);
		cJSON_AddBoolToObject(object, "ok", check->ok);
		json_add_text(object, "detail", check->detail);
		json_add_text(object, "remedy", check->remedy);
	}
	return print_json(root, err);
}

static int run(const struct invocation *invocation, struct error *err)
{
	struct checkup checkup = {0};
	int result = 0;

	checkup_run(&checkup);
	if (invocation->flags[0].given)
		result = print_checks_as_json(&checkup, err);
	else
		print_checks(&checkup);
	arena_free(&checkup.arena);
	return result < 0 ? result : !checkup.exec_works;
}

const struct command command_doctor = {
	.name = "doctor",
	.usage = "[--json]",
	.summary = "Say what this host supports, and the remedy for what it lacks.",
	.flags = command_json_flag,
	.run = run,
};
