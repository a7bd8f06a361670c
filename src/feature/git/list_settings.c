/*
 * The settings on the list. The host never gets the command's text, which git might read in another
 * way than we do: it keeps its own, and what passes is written into that anew.
 */
#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "base/path.h"
#include "base/text.h"
#include "feature/git/config.h"
#include "feature/git/list.h"

enum leave {
	LEAVE_NONE,
	LEAVE_ALWAYS,
	LEAVE_IF_NEW,  /* Only in a git directory that the command has made. */
	LEAVE_REMOVAL, /* It can only be removed. */
	LEAVE_IGNORED, /* A change succeeds, and has no effect. */
	LEAVE_REMOTE,  /* Its value names a remote. */
	LEAVE_URL,     /* Its value is a URL. */
	LEAVE_NEW_URL, /* The same, of a remote that the command has added. */
};

/* The keys are in lower case. Both are patterns of fnmatch() with FNM_EXTMATCH. */
static const struct {
	const char *key, *value;
	enum leave leave;
} rows[] = {
	{"@(user|author|committer).@(name|email)", "*", LEAVE_ALWAYS},
	{"branch.*.@(remote|pushremote)", "*", LEAVE_REMOTE},
	{"remote.pushdefault", "*", LEAVE_REMOTE},
	{"branch.*.merge", "refs/*", LEAVE_ALWAYS},
	{"branch.*.@(rebase|description|vscode-merge-base|gh-merge-base|github-pr-+([a-z-]))", "*",
	 LEAVE_ALWAYS},
	{"remote.*.url", "*", LEAVE_NEW_URL},
	{"remote.*.fetch", "?(+)refs/*:refs/remotes/*", LEAVE_ALWAYS},
	{"remote.*.tagopt", "--?(no-)tags", LEAVE_ALWAYS},
	{"remote.*.@(prune|gh-resolved|glab-resolved)", "*", LEAVE_ALWAYS},
	{"remote.*.@(promisor|partialclonefilter)", "*", LEAVE_IF_NEW},
	{"submodule.*.url", "*", LEAVE_URL},
	{"submodule.?(*.)active", "*", LEAVE_ALWAYS},
	{"submodule.*.update", "@(checkout|rebase|merge|none)", LEAVE_ALWAYS},
	{"core.repositoryformatversion", "[01]", LEAVE_ALWAYS},
	{"core.@(filemode|ignorecase|precomposeunicode|autocrlf|eol|safecrlf|quotepath|whitespace|abbrev)",
	 "*", LEAVE_ALWAYS},
	{"core.@(sparsecheckout|sparsecheckoutcone|longpaths|untrackedcache|preloadindex)", "*",
	 LEAVE_ALWAYS},
	{"core.@(bare|symlinks|logallrefupdates|sharedrepository)", "*", LEAVE_IF_NEW},
	/* Git finds a submodule's work tree without it, and would write wherever it leads. */
	{"core.worktree", "*", LEAVE_IGNORED},
	{"extensions.@(worktreeconfig|relativeworktrees)", "true", LEAVE_ALWAYS},
	{"extensions.@(objectformat|refstorage)", "@(sha1|sha256|files|reftable)", LEAVE_IF_NEW},
	{"@(index.sparse|core.fsmonitor)", "false", LEAVE_ALWAYS},
	{"index.sparse", "true", LEAVE_REMOVAL},
	{"@(gc.auto|blame.ignorerevsfile|commit.verbose)", "*", LEAVE_ALWAYS},
	{"lfs.@(repositoryformatversion|*.access|*.locksverify)", "*", LEAVE_ALWAYS},
	{"filter.lfs.@(clean|smudge)", "git-lfs @(clean|smudge)?( --skip) -- %f", LEAVE_ALWAYS},
	{"filter.lfs.process", "git-lfs filter-process?( --skip)", LEAVE_ALWAYS},
	{"filter.lfs.required", "*", LEAVE_ALWAYS},
	{"push.default", "@(simple|current|upstream)", LEAVE_ALWAYS},
	{"@(push.autosetupremote|pull.rebase|pull.ff|fetch.prune|merge.ff|merge.conflictstyle)",
	 "*", LEAVE_ALWAYS},
	{"@(rebase.autostash|rebase.autosquash|rebase.updaterefs|diff.renames|diff.algorithm)", "*",
	 LEAVE_ALWAYS},
	{"@(init.defaultbranch|rerere.enabled|rerere.autoupdate|advice.[a-z]*([a-z])|color.[a-z]*([a-z]))",
	 "*", LEAVE_ALWAYS},
};

enum {
	LONGEST_KEY = 1024,
	LONGEST_VALUE = 16384,
	MOST_CHANGES = 2000
};

struct setting_line {
	const struct gitconfig_entry *entry;
	const char *key;     /* Its first and last part are in lower case. */
	const char *section; /* That without its last part. */
	const char *both;    /* With the value. */
	bool is_removed;
};

struct settings {
	LIST(struct setting_line) lines;
	text_list sorted; /* Their keys with their values. */
};

struct merger {
	struct arena *arena;
	const struct git_change *change;
	struct settings base, wanted, present;
	LIST(struct setting_line) added;
	struct git_verdict verdict;
};

static const char *lower_ends(struct arena *arena, const char *written)
{
	char *key = arena_text(arena, written);

	for (char *letter = key; *letter; letter++)
		if (letter < strchr(key, '.') || letter > strrchr(key, '.'))
			*letter = (char)tolower(*letter);
	return key;
}

static struct settings read_settings(struct arena *arena, const char *text, const char **mistake)
{
	const gitconfig_list entries = gitconfig_check(arena, text, mistake);
	struct settings settings = {0};

	LIST_EACH(entry, entries) {
		if (entry->is_older_reading)
			continue;

		const char *key = strlen(entry->key) > LONGEST_KEY ? entry->key
								   : lower_ends(arena, entry->key);
		const struct setting_line line = {
			.entry = entry,
			.key = key,
			.section = arena_copy(arena, key, (size_t)(strrchr(key, '.') - key)),
			.both = arena_format(arena, "%s\n%s", key, entry->value)};

		LIST_ADD(arena, settings.lines, line);
		LIST_ADD(arena, settings.sorted, line.both);
	}
	text_sort(&settings.sorted);
	return settings;
}

static bool has_controls(const char *text, const char *allowed)
{
	for (; *text; text++)
		if (iscntrl((unsigned char)*text) && !strchr(allowed, *text))
			return true;
	return false;
}

static enum leave leave_for(const struct setting_line *line)
{
	const char *value = line->entry->value;

	if (strlen(line->key) > LONGEST_KEY || strlen(value) > LONGEST_VALUE ||
	    has_controls(line->key, "") || has_controls(value, "\t\n"))
		return LEAVE_NONE;
	for (size_t i = 0; i < COUNT_OF(rows); i++)
		if (fnmatch(rows[i].key, line->key, FNM_EXTMATCH) == 0 &&
		    fnmatch(rows[i].value, value, FNM_EXTMATCH) == 0)
			return rows[i].leave;
	return LEAVE_NONE;
}

static const char *remote_of(const struct setting_line *line)
{
	return line->section + strlen("remote.");
}

/* Git takes any other name for a path or a URL. */
static bool has_remote(const struct merger *merger, const char *name)
{
	const char *key = arena_format(merger->arena, "remote.%s.url", name);

	LIST_EACH(line, merger->present.lines)
		if (!line->is_removed && text_equal(line->key, key))
			return true;
	LIST_EACH(line, merger->added)
		if (text_equal(line->key, key))
			return true;
	return false;
}

static bool is_plain_name(const char *name)
{
	return isalnum((unsigned char)*name) && !name[strspn(name, TEXT_LETTERS TEXT_DIGITS "._-")];
}

/* A push runs the hooks of a repository on this machine, and the command may have planted that. */
static bool is_safe_url(const struct merger *merger, const char *url)
{
	const char *path = text_after(url, "file://");
	const char *rest = path = path ? path : url;

	if (path == url && url[strcspn(url, ":/")] == ':')
		return isalnum((unsigned char)*url) && !strstr(url, "::") &&
		       (!strstr(url, "://") ||
			fnmatch("@(https|http|ssh|git)://[[:alnum:][]*", url, FNM_EXTMATCH) == 0);
	while (text_after(rest, "../"))
		rest += strlen("../");
	if ((*path != '/' && rest == path) || strstr(rest, "..") || strchr(rest, '%'))
		return false;
	LIST_EACH(from, merger->change->tops) {
		const char *end =
			path_clean(merger->arena, path_absolute(merger->arena, path, *from, "/"));

		if (path_beneath(end, "/proc") || path_beneath(end, "/dev"))
			return false;
		LIST_EACH(top, merger->change->tops)
			if (path_beneath(end, *top) && !text_find(&merger->change->tops, end))
				return false;
	}
	return true;
}

static bool may_add(const struct merger *merger, const struct setting_line *line, enum leave leave)
{
	const char *value = line->entry->value;

	/* In a worktree's file, these would add to what the shared one says. */
	if (leave > LEAVE_ALWAYS && strstr(merger->change->path, "config.worktree"))
		return false;
	switch (leave) {
	case LEAVE_ALWAYS:
		return true;
	case LEAVE_IF_NEW:
		return merger->change->is_new;
	case LEAVE_REMOTE:
		return text_equal(value, ".") || has_remote(merger, value) ||
		       (strchr(value, ':') && is_safe_url(merger, value));
	case LEAVE_URL:
		return is_safe_url(merger, value);
	case LEAVE_NEW_URL:
		return is_plain_name(remote_of(line)) && !has_remote(merger, remote_of(line)) &&
		       is_safe_url(merger, value);
	default:
		return false;
	}
}

static bool may_remove(const struct merger *merger, const struct setting_line *line,
		       enum leave leave)
{
	if (leave == LEAVE_NEW_URL)
		return merger->change->is_new ||
		       text_find(&merger->change->remotes, remote_of(line));
	return leave == LEAVE_IF_NEW ? merger->change->is_new : leave != LEAVE_NONE;
}

static void object(struct merger *merger, const char *what, const struct setting_line *line)
{
	if (!merger->verdict.objection)
		merger->verdict.objection =
			arena_format(merger->arena, "%s %.200s", what,
				     text_quote(merger->arena, line->entry->key));
}

static void take_removals(struct merger *merger)
{
	LIST_EACH(line, merger->present.lines) {
		if (!text_search(&merger->base.sorted, line->both) ||
		    text_search(&merger->wanted.sorted, line->both))
			continue;

		const enum leave leave = leave_for(line);

		if (!may_remove(merger, line, leave))
			object(merger, "a change to git's setting", line);
		else
			line->is_removed = leave != LEAVE_IGNORED;
	}
}

/* Those that name a remote come last, when the remotes are known. */
static void take_additions(struct merger *merger, bool name_remotes)
{
	LIST_EACH(line, merger->wanted.lines) {
		if (text_search(&merger->base.sorted, line->both) ||
		    text_search(&merger->present.sorted, line->both))
			continue;

		const enum leave leave = leave_for(line);

		if ((leave == LEAVE_REMOTE) != name_remotes || leave == LEAVE_IGNORED)
			continue;
		if (merger->added.count == MOST_CHANGES || !may_add(merger, line, leave)) {
			object(merger, "git's setting", line);
			continue;
		}
		LIST_ADD(merger->arena, merger->added, *line);
		if (leave == LEAVE_NEW_URL)
			LIST_ADD(merger->arena, merger->verdict.remotes, remote_of(line));
	}
}

/* A branch must not be left with the name of a remote that is gone. */
static void keep_named_remotes(struct merger *merger)
{
	LIST_EACH(url, merger->present.lines) {
		if (!url->is_removed || leave_for(url) != LEAVE_NEW_URL ||
		    has_remote(merger, remote_of(url)))
			continue;
		LIST_EACH(line, merger->present.lines) {
			if (line->is_removed || !text_equal(line->entry->value, remote_of(url)) ||
			    leave_for(line) != LEAVE_REMOTE)
				continue;
			url->is_removed = false;
			object(merger, "a change to git's setting", url);
		}
	}
}

static const char *spell(struct arena *arena, const struct setting_line *line)
{
	const char *value = line->entry->value;
	const bool needs_quotes =
		strpbrk(value, "#;") || *value == ' ' || (*value && strchr(value, '\0')[-1] == ' ');
	text_list pieces = {0};

	for (const char *next = value; *next; next++)
		LIST_ADD(arena, pieces,
			 *next == '\n'	 ? "\\n"
			 : *next == '\t' ? "\\t"
					 : text_escape(arena, (char[]){*next, '\0'}, "\"\\", "\\"));
	return arena_format(arena, needs_quotes ? "\t%s = \"%s\"\n" : "\t%s = %s\n",
			    strrchr(line->entry->key, '.') + 1, text_join(arena, &pieces, ""));
}

static const char *spell_header(struct arena *arena, const char *section)
{
	const char *dot = strchr(section, '.');

	return dot ? arena_format(arena, "[%.*s \"%s\"]\n", (int)(dot - section), section,
				  text_escape(arena, dot + 1, "\"\\", "\\"))
		   : arena_format(arena, "[%s]\n", section);
}

struct writer {
	struct arena *arena;
	const char *text;
	const char *done; /* The present text before this has been dealt with. */
	text_list pieces;
};

static void copy_until(struct writer *writer, const char *end)
{
	if (end <= writer->done)
		return;
	LIST_ADD(writer->arena, writer->pieces,
		 arena_copy(writer->arena, writer->done, (size_t)(end - writer->done)));
	writer->done = end;
}

/* With its line, if it has that for itself. */
static void leave_out(struct writer *writer, const char *start, const char *end)
{
	while (start > writer->text && strchr(" \t", start[-1]))
		start--;
	copy_until(writer, start);
	writer->done = end + (*end == '\n' && (start == writer->text || start[-1] == '\n'));
}

static void write_added(struct merger *merger, struct writer *writer, const char *section)
{
	const size_t count = merger->added.count;

	merger->added.count = 0;
	for (size_t i = 0; i < count; i++) {
		const struct setting_line line = merger->added.items[i];

		if (text_equal(line.section, section))
			LIST_ADD(merger->arena, writer->pieces, spell(merger->arena, &line));
		else
			merger->added.items[merger->added.count++] = line;
	}
}

/* The lines from FIRST on that share its header. Returns the next. */
static const struct setting_line *write_section(struct merger *merger, struct writer *writer,
						const struct setting_line *first)
{
	const struct setting_line *all = merger->present.lines.items + merger->present.lines.count;
	const struct setting_line *end = first;
	bool is_empty = first->entry->header;
	bool takes_more = false;

	for (; end < all && end->entry->header == first->entry->header; end++)
		is_empty &= end->is_removed;
	LIST_EACH(line, merger->added)
		takes_more |= text_equal(line->section, first->section);
	for (const struct setting_line *later = end; takes_more && later < all; later++)
		takes_more = !text_equal(later->section, first->section);
	if (is_empty && !takes_more)
		leave_out(writer, first->entry->header, first->entry->header_end);
	for (const struct setting_line *line = first; line < end; line++)
		if (line->is_removed)
			leave_out(writer, line->entry->start, line->entry->end);
	if (takes_more) {
		copy_until(writer, end[-1].entry->end + 1);
		write_added(merger, writer, first->section);
	}
	return end;
}

static const char *write_all(struct merger *merger, const char *text)
{
	struct writer writer = {.arena = merger->arena, .text = text, .done = text};
	const struct setting_line *line = merger->present.lines.items;

	while (line && line < merger->present.lines.items + merger->present.lines.count)
		line = write_section(merger, &writer, line);
	copy_until(&writer, strchr(text, '\0'));
	while (merger->added.count > 0) {
		const char *section = merger->added.items[0].section;

		LIST_ADD(merger->arena, writer.pieces, spell_header(merger->arena, section));
		write_added(merger, &writer, section);
	}
	return text_join(merger->arena, &writer.pieces, "");
}

/* So that what is added starts a line of its own, even after a backslash. */
static const char *with_last_line_ended(struct arena *arena, const char *text)
{
	const size_t size = strlen(text);

	if (strchr(text + (size > 3 ? size - 3 : 0), '\\'))
		return arena_format(arena, "%s\n\n\n", text);
	return size > 0 && text[size - 1] != '\n' ? arena_format(arena, "%s\n", text) : text;
}

struct git_verdict list_judge_settings(struct arena *arena, const struct git_change *change)
{
	const char *present = with_last_line_ended(arena, change->present);
	const char *ignored = NULL;
	const char *mistake = NULL;
	struct merger merger = {.arena = arena,
				.change = change,
				.base = read_settings(arena, change->base, &ignored),
				.wanted = read_settings(arena, change->wanted.start, &mistake),
				.present = read_settings(arena, present, &ignored)};

	if (mistake && !ignored) {
		merger.verdict.objection = "settings that git could not read";
	} else {
		take_removals(&merger);
		take_additions(&merger, false);
		take_additions(&merger, true);
		keep_named_remotes(&merger);
	}

	const char *text = write_all(&merger, present);

	merger.verdict.stored = (struct bytes){.start = text, .size = strlen(text)};
	return merger.verdict;
}
