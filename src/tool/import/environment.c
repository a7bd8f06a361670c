/* The variables that the other tools pass on, and the credentials that they keep back. */
#include <errno.h>
#include <string.h>

#include "base/text.h"
#include "tool/import/importer.h"

/* Each tool points these at its own proxy or directory. The caller's would lead nowhere inside. */
#define REPLACED                                                                                   \
	"TMPDIR,http_proxy,https_proxy,ftp_proxy,all_proxy,HTTP_PROXY,HTTPS_PROXY,FTP_PROXY,ALL_PROXY"

static int withhold(struct importer *importer, const char *name)
{
	return policy_add_setting(
		importer->policy,
		(struct setting){.option = &option_table[OPTION_ENV], .text = name, .unsets = true},
		importer->err);
}

int import_environment(struct importer *importer)
{
	text_list withheld = {0};

	import_list(importer, &withheld, REPLACED);
	if (importer->format == IMPORT_FENCE)
		import_list(importer, &withheld, "LD_*,DYLD_*");
	TRY(import_add(importer, OPTION_ENV, "*"));
	LIST_EACH(name, withheld)
		TRY(withhold(importer, *name));
	return 0;
}

/* ENTRY is one of KEY's, and has its subject in FIELD. SUBJECT starts as "". */
static int read_entry(struct importer *importer, const char *key, const cJSON *entry,
		      const char *field, const char **subject, bool *masks)
{
	const char *mode = NULL;

	if (!cJSON_IsObject(entry))
		return json_refuse_type(key, entry, "a list of objects", importer->err);
	TRY(json_get_text(importer->arena, entry, field, subject, importer->err));
	TRY(json_get_text(importer->arena, entry, "mode", &mode, importer->err));
	*masks = text_equal(mode, "mask");
	if (!**subject || (!*masks && !text_equal(mode, "deny")))
		return error_set(
			importer->err, EINVAL,
			"\"%s\": each entry needs a \"%s\", and the \"mode\" \"deny\" or \"mask\"",
			key, field);
	if (*masks)
		import_remark(importer, "%s: %s is denied instead of masked, so it cannot be used",
			      key, *subject);
	return 0;
}

int import_credentials(struct importer *importer, const cJSON *credentials)
{
	const cJSON *files = NULL;
	const cJSON *variables = NULL;
	bool masks = false;

	TRY(json_get_list(credentials, "files", &files, importer->err));
	TRY(json_get_list(credentials, "envVars", &variables, importer->err));
	for (const cJSON *entry = files ? files->child : NULL; entry; entry = entry->next) {
		const char *path = "";

		TRY(read_entry(importer, "credentials.files", entry, "path", &path, &masks));

		text_list *list = masks ? &importer->files.masked : &importer->files.hidden;

		LIST_ADD(importer->arena, *list, import_anchored(importer, path));
	}
	for (const cJSON *entry = variables ? variables->child : NULL; entry; entry = entry->next) {
		const char *name = "";

		TRY(read_entry(importer, "credentials.envVars", entry, "name", &name, &masks));
		if (name[strspn(name, TEXT_LETTERS TEXT_DIGITS "_")])
			return error_set(
				importer->err, EINVAL,
				"\"credentials.envVars\": \"%s\" is not the name of a variable",
				name);
		TRY(withhold(importer, name));
	}
	return 0;
}
