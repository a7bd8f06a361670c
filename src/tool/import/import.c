#include "tool/import/import.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "tool/import/importer.h"

/* With --from srt, an agent's settings are read for their "sandbox" alone. */
static int pass_over_agents_keys(struct importer *importer, const cJSON *object,
				 const cJSON *sandbox)
{
	for (const cJSON *value = object->child; value; value = value->next) {
		if (cJSON_GetArraySize(cJSON_GetObjectItemCaseSensitive(value, "deny")) > 0) {
			error_set(importer->err, ENOTSUP,
				  "\"%s.deny\" may forbid something, and cannot be honoured",
				  value->string);
			return error_remedy(importer->err,
					    "for Claude Code's settings, use --from claude");
		}
		if (value != sandbox)
			import_remark(importer, "%s: not honoured; it is outside \"sandbox\"",
				      value->string);
	}
	import_remark(
		importer,
		"for what Claude Code adds to \"sandbox\", such as a writable working directory, use --from claude");
	return 0;
}

/* Finds the object that has the sections. It may be NULL. */
static int unwrap(struct importer *importer, const char *path, cJSON *object,
		  const cJSON **settings)
{
	*settings = importer->format == IMPORT_CLAUDE ? NULL : object;
	if (importer->format == IMPORT_FENCE)
		return import_extends(importer, path, object);
	TRY(json_get_object(object, "sandbox", settings, importer->err));
	if (importer->format == IMPORT_CLAUDE)
		return import_claude(importer, path, object);
	return *settings == object ? 0 : pass_over_agents_keys(importer, object, *settings);
}

static int import(struct importer *importer, const char *path, cJSON *object)
{
	/* The credentials add to the rules on files. */
	static const struct {
		const char *name;
		int (*import)(struct importer *importer, const cJSON *section);
	} sections[] = {{.name = "credentials", .import = import_credentials},
			{.name = "filesystem", .import = import_files},
			{.name = "devices", .import = import_devices},
			{.name = "command", .import = import_commands},
			{.name = "ssh", .import = import_ssh},
			{.name = "network", .import = import_network}};
	const cJSON *settings = NULL;
	bool new_session = false;

	TRY(import_environment(importer));
	TRY(unwrap(importer, path, object, &settings));
	for (size_t i = 0; i < COUNT_OF(sections); i++) {
		const cJSON *section = NULL;

		TRY(json_get_object(settings, sections[i].name, &section, importer->err));
		TRY(sections[i].import(importer, section));
	}
	TRY(import_judge_keys(importer, settings));
	TRY(json_get_bool(settings, "forceNewSession", &new_session, importer->err));
	return new_session ? import_add(importer, OPTION_NEW_SESSION, NULL) : 0;
}

int import_file(enum import_format format, const char *path, struct policy *policy,
		text_list *remarks, struct error *err)
{
	const char *home = getenv("HOME");
	char directory[PATH_MAX];
	struct importer importer = {.format = format,
				    .policy = policy,
				    .arena = &policy->arena,
				    .remarks = remarks,
				    .err = err,
				    .directory =
					    getcwd(directory, sizeof(directory)) ? directory : "/",
				    .home = home && *home == '/' ? home : "/~"};
	AUTO_JSON cJSON *object = NULL;

	if (json_read(path, &object, err) < 0 || import(&importer, path, object) < 0)
		return error_context(err, path);
	return 0;
}
