/* --redact and --redact-env: settings without their secrets. */
#pragma once

#include "feature/checkout/checkout.h"
#include "plan/planner.h"

/* A file of --redact, or one that such a file names. It may be absent. */
struct redacted {
	const struct setting *setting;
	const char *inside; /* Where its tool looks for it in the sandbox. */
	struct host_path host;
	const char *text;    /* The copy, or NULL. */
	const char *problem; /* Why a file that is there has no copy. */
	bool has_secrets;
	bool lacks_limits; /* A rule that denies or asks is not in the copy. */
	bool only_hides;   /* The copy has no use but to lie on the original. */
	bool has_unknown_format;
	bool is_named_by_another;
	bool is_match;		/* Of a wildcard. */
	bool holds_no_settings; /* Git's list of ignored files, say. */
	bool holds_public_keys;
	bool holds_excludes;	 /* That list itself. */
	bool holds_certificates; /* Of authorities. Its copy has nothing else. */
};

/* Hiding makes a share slower to read, so a toolchain is spared that unless it holds a secret. */
static inline bool redacted_hides_original(const struct redacted *file)
{
	return !file->holds_no_settings && (!file->is_match || file->has_secrets || file->problem);
}

struct redact_facts {
	LIST(struct redacted) files;
	const struct setting *dotenv_setting; /* NULL until they are looked for. */
	text_list dotenvs;		      /* On the host. */
	text_list emptied;		      /* Those of them that no other rule decides on. */
};

DECLARE_PART(facts, redact_facts);

void probe_redacted(const struct policy *policy, struct facts *facts);
/* Hides in the shares each file that has no copy to lie on it. */
void probe_redacted_covers(const struct plan *plan, struct facts *facts);
/* Adds a certificate to the copies of those that settings name, since a tool trusts only these. */
void probe_redacted_trust(struct facts *facts, const char *authority);
int plan_redacted(struct planner *planner);

/* dotenv.c. The first gives the pattern for their names, or NULL if SETTING is for other files. */
const char *redact_dotenv_name(const struct setting *setting);
void probe_dotenvs(const struct policy *policy, const struct plan *plan, struct facts *facts);
int plan_dotenvs(struct planner *planner);
int dotenvs_note(struct launch *launch, const struct plan *plan, struct error *err);
void dotenvs_mention(struct launch *launch);
const char *dotenv_option_to_show(struct arena *arena, const struct facts *facts, const char *path);

/* dotenv_new.c */
checkout_news dotenvs_empty_new;
