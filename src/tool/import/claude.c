/* What Claude Code adds to "sandbox": the working directory, permission rules, its own files. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/path.h"
#include "base/pattern.h"
#include "base/text.h"
#include "tool/import/importer.h"

const char *import_claude_directory(void)
{
	const char *directory = getenv("CLAUDE_CONFIG_DIR");

	return directory && *directory ? directory : "~/.claude";
}

/* A project's paths start at its top, and those of any other file in that file's directory. */
static const char *find_anchor(struct importer *importer, const char *path)
{
	struct arena *arena = importer->arena;
	const char *directory = path_parent(arena, import_absolute(importer, arena, path));

	importer->claude.is_projects = text_equal(path, "-") || path_beneath(directory, "/dev") ||
				       path_beneath(directory, "/proc");
	if (importer->claude.is_projects)
		return NULL;
	if (text_equal(directory, import_absolute(importer, arena, import_claude_directory())))
		return import_claude_directory();
	importer->claude.is_projects = text_equal(path_name(directory), ".claude");
	if (importer->claude.is_projects)
		directory = path_parent(arena, directory);
	return text_equal(directory, importer->directory) ? NULL : pattern_escape(arena, directory);
}

/* The text in the brackets of TOOL(...), or NULL. */
static const char *specifier(struct importer *importer, const char *rule, const char *tool)
{
	const char *rest = text_after(rule, tool);
	const size_t length = rest ? strlen(rest) : 0;

	if (length < 3 || rest[0] != '(' || rest[length - 1] != ')')
		return NULL;
	return arena_copy(importer->arena, rest + 1, length - 2);
}

/* These are gitignore's patterns, in which "/" is the anchor and "//" the root. */
static const char *rule_path(struct importer *importer, const char *pattern, bool denies)
{
	const char *name = text_after(pattern, "./") ? pattern + 2 : pattern;
	const char *rest = strchrnul(name, '/');

	if (text_after(pattern, "//"))
		return pattern + 1;
	if (pattern[0] == '/')
		return import_anchored(importer, arena_format(importer->arena, ".%s", pattern));
	if (denies && import_is_relative(pattern) && !text_after(name, "**") && *name &&
	    !text_equal(name, ".") && !text_after(name, "..") &&
	    (!*rest || text_equal(rest, "/") || text_equal(rest, "/**")))
		return arena_format(importer->arena, "**/%.*s", (int)(rest - name), name);
	return pattern;
}

/* A rule of fortify's names a program and its first words. NULL if COMMAND says more than that. */
static const char *command_rule(struct importer *importer, const char *command)
{
	size_t length = strlen(command);

	if (length > 2 && strchr(": ", command[length - 2]) && command[length - 1] == '*')
		length -= 2;

	const char *rule = arena_copy(importer->arena, command, length);
	const char *program = arena_copy(importer->arena, rule, strcspn(rule, " \t"));

	return !*program || strpbrk(program, "*?=") || strpbrk(rule, "|&;<>()$`'\"") ||
			       strstr(rule, " * ")
		       ? NULL
		       : rule;
}

static int take_denial(struct importer *importer, const char *rule)
{
	const char *read = specifier(importer, rule, "Read");
	const char *edit = specifier(importer, rule, "Edit");
	const char *fetch = specifier(importer, rule, "WebFetch");
	const char *bash = specifier(importer, rule, "Bash");
	const char *command = bash ? command_rule(importer, bash) : NULL;

	if (fetch && text_after(fetch, "domain:"))
		return import_domain(importer, "permissions.deny", OPTION_DENY_HOST,
				     text_after(fetch, "domain:"));
	if (command) {
		import_remark(
			importer,
			"permissions.deny: Bash rules hold for every process, and whatever arguments follow");
		return import_add(importer, OPTION_DENY_EXEC, command);
	}
	if (text_after(read ? read : edit ? edit : "", "!"))
		import_remark(importer, "permissions.deny: the exception %s is left out", rule);
	else if (read)
		LIST_ADD(importer->arena, importer->files.hidden, rule_path(importer, read, true));
	else if (edit)
		LIST_ADD(importer->arena, importer->files.protected,
			 rule_path(importer, edit, true));
	else
		import_remark(
			importer,
			"permissions.deny: %s is not honoured; Claude Code checks it itself, outside its sandbox",
			rule);
	return 0;
}

static int take_allowance(struct importer *importer, const char *rule)
{
	const char *edit = specifier(importer, rule, "Edit");
	const char *fetch = specifier(importer, rule, "WebFetch");
	const char *domain = fetch ? text_after(fetch, "domain:") : NULL;

	if (edit)
		LIST_ADD(importer->arena, importer->files.writable,
			 rule_path(importer, edit, false));
	if (!domain)
		return 0;
	if (!strchr(text_after(domain, "*.") ? domain + 2 : domain, '*'))
		return import_domain(importer, "permissions.allow", OPTION_ALLOW_HOST, domain);
	import_remark(importer, "permissions.allow: %s is left out; name the hosts in allow-host",
		      rule);
	return 0;
}

static int take_permissions(struct importer *importer, const cJSON *permissions)
{
	text_list allowed = {0};
	text_list denied = {0};
	text_list asked = {0};

	TRY(json_get_texts(importer->arena, permissions, "allow", &allowed, importer->err));
	TRY(json_get_texts(importer->arena, permissions, "deny", &denied, importer->err));
	TRY(json_get_texts(importer->arena, permissions, "ask", &asked, importer->err));
	TRY(json_get_bool(permissions, "blockReadsOutsideWorkingDirectories",
			  &importer->claude.blocks_outside_reads, importer->err));
	if (importer->claude.blocks_outside_reads)
		import_remark(
			importer,
			"permissions.blockReadsOutsideWorkingDirectories: beyond the rules, only fortify's system directories can be read; name others in ro-try");
	LIST_EACH(rule, allowed)
		TRY(take_allowance(importer, *rule));
	LIST_EACH(rule, denied)
		TRY(take_denial(importer, *rule));
	if (asked.count > 0)
		import_remark(
			importer,
			"permissions.ask: not honoured; Claude Code asks before a command starts, and fortify does not");
	return import_get_paths(importer, permissions, "additionalDirectories",
				&importer->files.writable);
}

static int take_variables(struct importer *importer, const cJSON *variables)
{
	for (const cJSON *entry = variables ? variables->child : NULL; entry; entry = entry->next) {
		if (!cJSON_IsString(entry))
			return json_refuse_type("env", entry, "an object of strings",
						importer->err);
		if (strcasestr(entry->string, "_proxy"))
			import_remark(
				importer,
				"env: %s is left out; fortify takes a proxy from your own environment",
				entry->string);
		else
			TRY(import_add(importer, OPTION_ENV,
				       arena_format(importer->arena, "%s=%s", entry->string,
						    entry->valuestring)));
	}
	return 0;
}

int import_claude(struct importer *importer, const char *path, const cJSON *settings)
{
	const cJSON *sandbox = cJSON_GetObjectItemCaseSensitive(settings, "sandbox");
	const cJSON *permissions = NULL;
	const cJSON *variables = NULL;
	const cJSON *credentials = NULL;
	bool is_enabled = false;

	if (cJSON_HasObjectItem(settings, "filesystem") ||
	    cJSON_HasObjectItem(settings, "network")) {
		error_set(importer->err, EINVAL,
			  "\"filesystem\" and \"network\" belong in \"sandbox\"");
		return error_remedy(importer->err,
				    "import the whole settings file, or use --from srt");
	}
	importer->anchor = find_anchor(importer, path);
	TRY(json_get_bool(sandbox, "enabled", &is_enabled, importer->err));
	TRY(json_get_object(settings, "permissions", &permissions, importer->err));
	TRY(json_get_object(settings, "env", &variables, importer->err));
	TRY(json_get_object(sandbox, "credentials", &credentials, importer->err));
	TRY(json_get_text(importer->arena, credentials, "preset", &importer->claude.preset,
			  importer->err));
	if (!is_enabled)
		import_remark(
			importer,
			"sandbox.enabled: it is not true in this file; the profile is what it would give");
	import_remark(
		importer,
		"only this file is read; import Claude Code's other settings files too, and check how their rules combine");
	import_remark(importer,
		      "network: a host without a rule is refused, where Claude Code would ask");
	LIST_ADD(importer->arena, importer->files.writable, ".");
	TRY(take_variables(importer, variables));
	TRY(import_claude_rules(importer, sandbox));
	return take_permissions(importer, permissions);
}

/* Whole directories, since a placeholder where a settings file belongs would be in its way. */
void import_claude_protections(struct importer *importer)
{
	struct arena *arena = importer->arena;
	struct file_rules *rules = &importer->files;
	const char *above = "..";

	LIST_ADD(arena, rules->protected, ".claude");
	import_remark(
		importer,
		"filesystem: all of .claude is protected, not only what Claude Code loads from it");
	LIST_ADD(arena, rules->protected, import_claude_directory());
	LIST_ADD(arena, rules->protected, "~/.claude.json");
	for (const char *place = importer->directory; !text_equal(place, "/");
	     place = path_parent(arena, place)) {
		if (import_rule_above(importer, above, &rules->writable, true))
			import_list(importer, &rules->protected,
				    arena_format(arena, "%s/.claude,%s/.mcp.json", above, above));
		above = path_join(arena, above, "..");
	}
}
