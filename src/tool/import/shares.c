/*
 * The other tools' precedence among rules on files, in fortify's terms. Here the deepest rule wins,
 * and at one path the stricter. So a rule that loses there must be left out.
 */
#include <string.h>
#include <sys/stat.h>

#include "base/path.h"
#include "base/text.h"
#include "tool/import/importer.h"

/* Every sandbox has these, each as a rule of its own. */
#define SYSTEM_DIRECTORIES "/usr,/etc,/opt,/nix/store,/bin,/sbin,/lib,/lib32,/lib64,/libx32"

static bool is_same(const struct importer *importer, const char *left, const char *right)
{
	return import_is_relative(left) == import_is_relative(right) &&
	       import_lies_within(importer, left, right) &&
	       import_lies_within(importer, right, left);
}

/* Fence's denials are final. So is one of srt's that matches each entry beneath its wildcards. */
static bool can_be_reopened(const struct importer *importer, const char *denial)
{
	return importer->format != IMPORT_FENCE &&
	       !(import_has_wildcards(denial) && text_equal(path_name(denial), "**"));
}

/* Whether one of ALLOWANCES lies in DENIAL and holds PATH. */
static bool is_reopened(const struct importer *importer, const char *path, const char *denial,
			const text_list *allowances)
{
	LIST_EACH(allowance, *allowances)
		if (import_lies_within(importer, path, *allowance) &&
		    import_may_lie_beneath(importer, *allowance, denial, true))
			return can_be_reopened(importer, denial);
	return false;
}

/* The denial that keeps PATH from being read in the other tool, or NULL. */
static const char *hider_of(const struct importer *importer, const char *path, bool or_at)
{
	const struct file_rules *rules = &importer->files;

	LIST_EACH(denial, rules->hidden)
		if (import_may_lie_beneath(importer, path, *denial, or_at) &&
		    !is_reopened(importer, path, *denial, &rules->readable) &&
		    !is_reopened(importer, path, *denial, &rules->writable))
			return *denial;
	return import_rule_above(importer, path, &rules->masked, or_at);
}

/* To srt, an allowance of the very path that is denied wins. */
static void drop_overruled_denials(struct importer *importer, const text_list *allowances)
{
	text_list *hidden = &importer->files.hidden;
	size_t kept = 0;

	LIST_EACH(denial, *hidden) {
		bool is_overruled = false;

		LIST_EACH(allowance, *allowances)
			is_overruled |= is_same(importer, *allowance, *denial);
		if (!is_overruled || !can_be_reopened(importer, *denial))
			hidden->items[kept++] = *denial;
	}
	hidden->count = kept;
}

/* It also wins where it names one of a denial's matches. Beneath a directory, others may hold. */
static int reopen_match(struct importer *importer, const char *key, const char *path)
{
	struct stat status;

	if (import_rule_above(importer, path, &importer->files.masked, true))
		return 0;
	LIST_EACH(denial, importer->files.hidden) {
		if (!can_be_reopened(importer, *denial) ||
		    !import_may_lie_beneath(importer, path, *denial, true) ||
		    import_may_lie_beneath(importer, path, *denial, false))
			continue;
		if (text_equal(key, "allowRead") &&
		    lstat(import_absolute(importer, importer->arena, path), &status) == 0 &&
		    S_ISREG(status.st_mode))
			return import_add(importer, OPTION_UNHIDE, path);
		import_remark(
			importer,
			"filesystem.%s: %s stays hidden where %s matches it too; name it in unhide",
			key, path, *denial);
	}
	return 0;
}

/* A read-only share in a writable one would take the writing away. */
static bool is_writable_already(const struct importer *importer, const char *path)
{
	POLICY_EACH(share, importer->policy, OPTION_RW_TRY) {
		bool is_hidden_between = false;

		if (!import_lies_within(importer, path, share->text) ||
		    (!import_is_relative(path) && import_is_relative(share->text) &&
		     import_lies_within(importer, "~", path)))
			continue;
		LIST_EACH(denial, importer->files.hidden)
			is_hidden_between |=
				import_may_lie_beneath(importer, path, *denial, false) &&
				!import_may_lie_beneath(importer, share->text, *denial, false);
		if (!is_hidden_between)
			return true;
	}
	return false;
}

/* A share's wildcard matches no name that starts with a dot, which is what most denials name. */
static const char *protector_of(const struct importer *importer, const char *path)
{
	LIST_EACH(denial, importer->files.protected) {
		const char *name = strrchr(*denial, '/') ? strrchr(*denial, '/') + 1 : *denial;
		const bool needs_dot = name[0] == '.' || text_after(name, "[.]");

		if (needs_dot && !text_equal(name, ".") && !text_equal(name, "..") &&
		    import_has_wildcards(path) &&
		    !strstr(import_absolute(importer, importer->arena, path), "/."))
			continue;
		if (import_may_lie_beneath(importer, path, *denial, false))
			return *denial;
	}
	return NULL;
}

/* KEY is NULL for a share that the tool adds itself. */
static int add_share(struct importer *importer, const char *key, enum option_id id,
		     const char *path)
{
	const char *denial = hider_of(importer, path, !key);
	const char *protector = id == OPTION_RW_TRY ? protector_of(importer, path) : NULL;

	if (key && (denial || protector))
		import_remark(importer, "filesystem.%s: %s is %s, since the denial of %s beats it",
			      key, path, denial ? "left out" : "read-only",
			      denial ? denial : protector);
	if (denial || (protector && !key))
		return 0;
	if (key && (path[0] == '*' || strstr(path, "/*")) && import_has_wildcards(path))
		import_remark(
			importer,
			"filesystem.%s: the wildcards in %s match no name that starts with a dot",
			key, path);
	if (key)
		TRY(reopen_match(importer, key, path));
	if (protector)
		id = OPTION_RO_TRY;
	return id == OPTION_RO_TRY && is_writable_already(importer, path)
		       ? 0
		       : import_add(importer, id, path);
}

static int add_shares(struct importer *importer, const char *key, enum option_id id,
		      const text_list *paths)
{
	LIST_EACH(path, *paths) {
		TRY(add_share(importer, key, id, *path));
		/* The private home is a rule too, and would win. */
		if (key && !import_is_relative(*path) &&
		    import_may_lie_beneath(importer, "~", *path, false))
			TRY(add_share(importer, NULL, id, "~"));
		if (id == OPTION_RW_TRY && !import_is_relative(*path) &&
		    import_may_lie_beneath(importer, "/usr", *path, false))
			import_remark(
				importer,
				"filesystem.allowWrite: the system directories stay read-only");
	}
	return 0;
}

static int hide_system(struct importer *importer, bool unless_allowed)
{
	const struct file_rules *rules = &importer->files;
	const text_list directories = text_split(importer->arena, SYSTEM_DIRECTORIES, ",");
	struct stat status;

	LIST_EACH(path, directories) {
		const bool is_allowed =
			import_rule_above(importer, *path, &rules->readable, true) ||
			import_rule_above(importer, *path, &rules->writable, true);

		/* A rule on a link, as /bin often is, would also hide what it leads to. */
		if (lstat(*path, &status) == 0 && S_ISLNK(status.st_mode))
			continue;
		if (hider_of(importer, *path, false) || (unless_allowed && !is_allowed))
			TRY(import_add(importer, OPTION_HIDE, *path));
	}
	return 0;
}

/* What is not shared is not there, and the root itself cannot be hidden. */
static int hide_all(struct importer *importer, const text_list *denials)
{
	LIST_EACH(denial, *denials)
		if (!is_same(importer, *denial, "/"))
			TRY(import_add(importer, OPTION_HIDE, *denial));
	return 0;
}

/* The outcome was decided for this working directory, and a profile can be used in any. */
static void say_where_it_holds(struct importer *importer, const text_list *denials)
{
	POLICY_EACH(share, importer->policy, OPTION_RW_TRY)
		LIST_EACH(denial, *denials)
			if (import_is_relative(share->text) && !import_is_relative(*denial))
				import_remark(
					importer,
					"filesystem: do not use this profile beneath a denied directory: its relative paths would win there");
}

int import_shares(struct importer *importer, const struct file_rules *implied, bool hides_system)
{
	struct file_rules *rules = &importer->files;

	drop_overruled_denials(importer, &rules->readable);
	TRY(add_shares(importer, "allowWrite", OPTION_RW_TRY, &rules->writable));
	TRY(add_shares(importer, NULL, OPTION_RW_TRY, &implied->writable));
	TRY(add_shares(importer, NULL, OPTION_RO_TRY, &implied->readable));
	TRY(add_shares(importer, "allowRead", OPTION_RO_TRY, &rules->readable));
	TRY(hide_system(importer, hides_system));
	TRY(hide_all(importer, &rules->hidden));
	TRY(hide_all(importer, &rules->masked));
	if (importer->format == IMPORT_FENCE)
		say_where_it_holds(importer, &rules->hidden);
	say_where_it_holds(importer, &rules->protected);
	return import_add_all(importer, OPTION_PROTECT, &rules->protected);
}
