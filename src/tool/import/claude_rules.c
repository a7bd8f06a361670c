/* The keys of Claude Code's "sandbox" that srt lacks, and the credentials that it hides unasked. */
#include <errno.h>

#include "base/json.h"
#include "base/path.h"
#include "base/text.h"
#include "tool/import/importer.h"

#define CREDENTIAL_STORES                                                                          \
	"~/.ssh,~/.aws,~/.config/gcloud,~/.azure,~/.okta,~/.vault-token,~/.terraformrc,"           \
	"~/.terraform.d/credentials.tfrc.json,~/.gnupg,~/.claude/.credentials.json"
#define PUBLIC_SSH_FILES "~/.ssh/known_hosts,~/.ssh/allowed_signers,~/.ssh/*.pub"

/* ENTRY is a text, or an object whose FIELD has a text or a list of them. */
static int read_subjects(struct importer *importer, const char *key, const cJSON *entry,
			 const char *field, text_list *subjects)
{
	const cJSON *value =
		cJSON_IsObject(entry) ? cJSON_GetObjectItemCaseSensitive(entry, field) : entry;

	if (cJSON_IsString(value))
		LIST_ADD(importer->arena, *subjects,
			 arena_text(importer->arena, value->valuestring));
	else if (cJSON_IsObject(entry))
		TRY(json_get_texts(importer->arena, entry, field, subjects, importer->err));
	if (subjects->count == 0 || text_find(subjects, ""))
		return error_set(importer->err, EINVAL,
				 "\"%s\": each entry is a %s, or an object with a \"%s\"", key,
				 field, field);
	return 0;
}

static int take_path(struct importer *importer, const char *key, const cJSON *entry)
{
	struct file_rules *rules = &importer->files;
	const char *access = json_peek_text(entry, "access");
	const bool allows = text_equal(key, "filesystem.allow");
	text_list paths = {0};

	TRY(read_subjects(importer, key, entry, "path", &paths));
	if (allows && cJSON_GetArraySize(entry) > 1)
		return error_set(importer->err, EINVAL, "\"%s\": an entry has only a \"path\"",
				 key);
	LIST_EACH(path, paths) {
		const char *place = import_anchored(importer, *path);
		text_list *list = allows ? &rules->writable : &rules->protected;

		LIST_ADD(importer->arena, *list, place);
		if (!allows && !text_equal(access, "write"))
			LIST_ADD(importer->arena, rules->masked, place);
	}
	return 0;
}

static int take_host(struct importer *importer, const char *key, const cJSON *entry)
{
	text_list names = {0};

	TRY(read_subjects(importer, key, entry, "domain", &names));
	LIST_EACH(name, names) {
		if (cJSON_GetArraySize(entry) > 1)
			import_remark(importer, "%s: all of %s is denied, not only some requests",
				      key, *name);
		TRY(import_domain(importer, key, OPTION_DENY_HOST, *name));
	}
	return 0;
}

int import_claude_rules(struct importer *importer, const cJSON *sandbox)
{
	static const struct {
		const char *section, *name;
		int (*take)(struct importer *importer, const char *key, const cJSON *entry);
	} lists[] = {{.section = "filesystem", .name = "allow", .take = take_path},
		     {.section = "filesystem", .name = "deny", .take = take_path},
		     {.section = "filesystem", .name = "ask", .take = take_path},
		     {.section = "network", .name = "deny", .take = take_host},
		     {.section = "network", .name = "ask", .take = take_host}};

	for (size_t i = 0; i < COUNT_OF(lists); i++) {
		const char *key =
			arena_format(importer->arena, "%s.%s", lists[i].section, lists[i].name);
		const cJSON *section = NULL;
		const cJSON *list = NULL;

		TRY(json_get_object(sandbox, lists[i].section, &section, importer->err));
		TRY(json_get_list(section, lists[i].name, &list, importer->err));
		for (const cJSON *entry = list ? list->child : NULL; entry; entry = entry->next) {
			TRY(lists[i].take(importer, key, entry));
			if (text_equal(lists[i].name, "ask"))
				import_remark(importer, "%s: denied, since fortify does not ask",
					      key);
		}
	}
	return 0;
}

/* An exception would lift the user's own denials too, so those must be known by now. */
static int show_public_ssh_files(struct importer *importer)
{
	text_list paths = {0};

	import_list(importer, &paths, PUBLIC_SSH_FILES);
	LIST_EACH(path, paths)
		if (!import_rule_above(importer, *path, &importer->files.hidden, true) &&
		    !import_rule_above(importer, *path, &importer->files.masked, true))
			TRY(import_add(importer, OPTION_UNHIDE, *path));
	return 0;
}

int import_claude_stores(struct importer *importer)
{
	struct file_rules *rules = &importer->files;
	text_list *list = importer->claude.is_projects ? &rules->masked : &rules->hidden;

	if (text_equal(importer->claude.preset, "none") && !importer->claude.is_projects)
		return 0;
	import_remark(
		importer,
		"credentials.preset: ~/.ssh, ~/.aws and other stores are hidden, as in Claude Code; a project's settings cannot change that");
	TRY(show_public_ssh_files(importer));
	import_list(importer, list, CREDENTIAL_STORES);
	LIST_ADD(importer->arena, *list,
		 path_join(importer->arena, import_claude_directory(), ".credentials.json"));
	return 0;
}
