/* What the files on --protect-git share. */
#pragma once

#include "feature/git/git.h"
#include "probe/probe.h"

enum {
	MOST_PLACES = 20000,
};

/* A git directory, with the checkout that it was reached from, if any. */
struct repository {
	const char *directory;
	const char *top;
	bool is_callers; /* Git would use it in the working directory. */
};

struct settings_text {
	const char *path;
	gitconfig_list entries;
};

struct survey {
	struct facts *facts;
	struct arena *arena;
	struct cover cover;
	text_list checkouts;
	LIST(struct repository) repositories;
	gitconfig_list users_programs;	   /* Those that are set for all repositories. */
	const char *usual_hooks;	   /* Of the repository in hand, without core.hooksPath. */
	LIST(struct settings_text) parsed; /* For the repository in hand. */
	mount_list shares;		   /* By source. */
	bool knows_shares;
	const char *unreadable;
	int error;
};

const char *survey_join(struct survey *survey, const char *directory, const char *path);
struct host_path survey_look_up(struct survey *survey, const char *path);
/* Its type, without following a link; 0 if it is not there. */
mode_t survey_type(struct survey *survey, const char *path);
/* "" for what git could not read either. */
char *survey_read(struct survey *survey, const char *path);
/* The settings in that file itself, without what it includes. */
gitconfig_list survey_settings(struct survey *survey, const char *path);
/* PLACEHOLDER is the text of a file, or NULL for a directory. */
struct host_path survey_protect(struct survey *survey, const char *path, const char *placeholder);
/* For where a placeholder would change what git does. False if PATH exists, and is left alone. */
bool survey_ban_absent(struct survey *survey, const char *path);

/* repository.c */
void survey_judge_top(struct survey *survey);

/* git_layout.c */
/* Where the one line of DIRECTORY/NAME leads, after PREFIX. No path if it has no such line. */
struct host_path layout_follow(struct survey *survey, const char *directory, const char *name,
			       const char *prefix);
bool layout_is_git_directory(struct survey *survey, const char *path);
/* Those in DIRECTORY/NAME itself, without what it includes. */
gitconfig_list layout_settings(struct survey *survey, const char *directory, const char *name);
/* The checkout that a worktree's or a submodule's git directory says it has, or NULL. */
const char *layout_checkout(struct survey *survey, const char *directory);

/* git_settings.c */
/* What git makes of a path in its configuration. */
const char *survey_expand(struct survey *survey, const char *directory, const char *value);
/*
 * Protects FILES and all that they include, under whatever condition. Adds to PROGRAMS the settings
 * that name hooks or a command.
 */
void survey_protect_settings(struct survey *survey, text_list files, gitconfig_list *programs);
void survey_protect_users_settings(struct survey *survey);

/* git_hooks.c */
void survey_protect_hooks(struct survey *survey, const char *path);
/* Protects what PROGRAMS name when git runs them in DIRECTORY. */
void survey_protect_programs(struct survey *survey, const gitconfig_list *programs,
			     const char *directory);
/* The same for the hooks of a push, which run in the git directory OWN. */
void survey_protect_push_hooks(struct survey *survey, const gitconfig_list *programs,
			       const char *own);

/* git_commands.c */
bool survey_is_command(const struct gitconfig_entry *entry);
void survey_protect_command(struct survey *survey, const char *directory,
			    const struct gitconfig_entry *entry);
