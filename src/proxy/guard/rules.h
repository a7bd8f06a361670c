/* What the command rules say of one exec. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "base/arena.h"

struct file_identity {
	dev_t device;
	ino_t inode;
};

typedef LIST(struct file_identity) identity_list;

enum command_action {
	COMMAND_ALLOW,
	COMMAND_DENY,
	COMMAND_KILL,
};

/* A rule that is judged at every exec. */
struct command_rule {
	enum command_action action;
	const char *program; /* A name, without a directory. */
	text_list words;
	identity_list files; /* These are that program under any name. */
	const char *origin;
};

typedef LIST(struct command_rule) command_rule_list;

struct exec_attempt {
	const char *names[2]; /* Of the file that it names, and in its first argument. */
	struct file_identity file;
	text_list arguments; /* After the first. */
};

/* Whether the answer could depend on the arguments, which need not be filled in yet. */
bool judge_is_concerned(const command_rule_list *rules, const struct exec_attempt *attempt);
/* An allowance is read strictly: its words come first, as they are written. */
bool judge_allows(const struct command_rule *rule, const char *program, const text_list *arguments);
/* The rule that refuses it, or NULL. */
const struct command_rule *judge_exec(struct arena *arena, const command_rule_list *rules,
				      const struct exec_attempt *attempt);
