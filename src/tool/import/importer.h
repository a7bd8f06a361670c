/* What the parts of an import share. */
#pragma once

#include "base/json.h"
#include "tool/import/import.h"

/* Patterns in the other tool's spelling. */
struct file_rules {
	text_list readable, hidden, writable, protected;
	text_list masked; /* Hidden, whatever allows reading them. */
};

struct importer {
	enum import_format format;
	struct policy *policy;
	struct arena *arena;
	text_list *remarks;
	struct error *err;
	const char *directory; /* The working directory. */
	const char *home;
	/* Where the settings' relative paths start, if not in the working directory. */
	const char *anchor;
	struct file_rules files;
	struct {
		bool is_projects; /* The file may be a project's, which Claude Code trusts less. */
		bool blocks_outside_reads;
		const char *preset;
	} claude;
};

/* importer.c */
/* Says the same thing only once. */
void import_remark(struct importer *importer, const char *format, ...) PRINTF_LIKE(2);
int import_add(struct importer *importer, enum option_id id, const char *text);
/* Adds each of TEXTS that the option does not have yet. */
int import_add_all(struct importer *importer, enum option_id id, const text_list *texts);
/* Adds the pieces of WORDS between commas to LIST. */
void import_list(struct importer *importer, text_list *list, const char *words);

/* extends.c: puts what Fence's SETTINGS, which were read from PATH, extend into them. */
int import_extends(struct importer *importer, const char *path, cJSON *settings);

/* keys.c: speaks of, or fails on, each key that no other part reads. */
int import_judge_keys(struct importer *importer, const cJSON *settings);

/* claude.c: takes what Claude Code adds to its "sandbox" from the other SETTINGS. */
int import_claude(struct importer *importer, const char *path, const cJSON *settings);
/* The same for what it always protects, once the writable paths are known. */
void import_claude_protections(struct importer *importer);
const char *import_claude_directory(void);

/* claude_rules.c: takes the lists "allow", "deny" and "ask" of SANDBOX's sections. */
int import_claude_rules(struct importer *importer, const cJSON *sandbox);
/* Hides the credentials that Claude Code does, once the file's own denials are known. */
int import_claude_stores(struct importer *importer);

/* environment.c */
int import_environment(struct importer *importer);
int import_credentials(struct importer *importer, const cJSON *credentials);

/* files.c, commands.c, network.c: each takes its section, or NULL. */
int import_files(struct importer *importer, const cJSON *files);
int import_devices(struct importer *importer, const cJSON *devices);
int import_commands(struct importer *importer, const cJSON *commands);
int import_ssh(struct importer *importer, const cJSON *ssh);
int import_network(struct importer *importer, const cJSON *network);
/* ID is OPTION_ALLOW_HOST or OPTION_DENY_HOST. */
int import_domain(struct importer *importer, const char *key, enum option_id id, const char *name);

/* paths.c. Patterns are compared as they would be from the working directory. */
/* Adds the paths of OBJECT's KEY to LIST, starting from the anchor. */
int import_get_paths(struct importer *importer, const cJSON *object, const char *key,
		     text_list *list);
const char *import_anchored(struct importer *importer, const char *path);
/* Replaces each of PATTERNS by those that mean the same to fortify. */
int import_respell(struct importer *importer, const char *key, text_list *patterns);
/* Clean and absolute, without a last "**". */
const char *import_absolute(const struct importer *importer, struct arena *arena,
			    const char *pattern);
bool import_has_wildcards(const char *pattern);
bool import_is_relative(const char *pattern);
/* Whether a match of INNER could be beneath a match of OUTER, or with OR_AT be one. */
bool import_may_lie_beneath(const struct importer *importer, const char *inner, const char *outer,
			    bool or_at);
/* The first of RULES for which that holds, or NULL. */
const char *import_rule_above(const struct importer *importer, const char *pattern,
			      const text_list *rules, bool or_at);
/* Whether every match of INNER is at or beneath OUTER. */
bool import_lies_within(const struct importer *importer, const char *inner, const char *outer);

/* shares.c: turns the file rules into options. IMPLIED are the shares that no key asks for. */
int import_shares(struct importer *importer, const struct file_rules *implied, bool hides_system);
