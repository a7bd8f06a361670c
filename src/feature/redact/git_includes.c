/* The files that git's settings name: more settings, lists of patterns, and public keys. */
#include <string.h>

#include "base/path.h"
#include "base/text.h"
#include "feature/git/git.h"
#include "feature/redact/copier.h"
#include "probe/resolve.h"

static bool names_plain_file(const struct gitconfig_entry *entry)
{
	static const char *const keys[] = {"core.excludesfile", "core.attributesfile",
					   "commit.template", "diff.orderfile", "mailmap.file"};

	for (size_t i = 0; i < COUNT_OF(keys); i++)
		if (gitconfig_matches(entry, keys[i]))
			return true;
	return false;
}

/* Given a private key's path, ssh-keygen takes the public one beside it. ~/.ssh is --ssh-agent's.
 */
static void add_public_keys(struct copier *copier, const struct setting *setting,
			    const struct gitconfig_entry *entry)
{
	const bool is_key = gitconfig_matches(entry, "user.signingkey");
	const char *path = is_key || gitconfig_matches(entry, "gpg.ssh.allowedsignersfile")
				   ? copier_absolute(copier, entry->value, NULL)
				   : NULL;

	if (!path || path_beneath(path, copier_absolute(copier, "~/.ssh", NULL)) ||
	    copier->named_count++ >= MOST_NAMED)
		return;
	if (is_key && !text_equal(strrchr(path, '.'), ".pub"))
		path = arena_format(copier->arena, "%s.pub", path);
	copier_add(copier, NULL,
		   (struct redacted){.setting = setting,
				     .inside = path,
				     .host = resolve_path(copier->arena, path),
				     .is_named_by_another = true,
				     .holds_no_settings = true,
				     .holds_public_keys = true});
}

/* Its number is 0 unless ENTRY names a new file of settings. */
static struct git_file add_named(struct copier *copier, const struct setting *setting,
				 const struct git_file *from, const struct gitconfig_entry *entry)
{
	struct arena *arena = copier->arena;
	const bool is_included = gitconfig_matches(entry, "include.path") ||
				 gitconfig_matches(entry, "includeif.*.path");
	const char *optional = text_after(entry->value, ":(optional)");
	const char *typed = optional ? optional : entry->value;
	struct git_file named = {0};

	if (!*typed || (!is_included && !names_plain_file(entry)) ||
	    copier->named_count++ >= MOST_NAMED)
		return named;
	named.inside = copier_absolute(copier, typed,
				       is_included ? path_parent(arena, from->inside) : NULL);
	named.outside = copier_absolute(copier, typed,
					is_included ? path_parent(arena, from->outside) : NULL);
	if (named.inside &&
	    copier_add(copier, &format_git,
		       (struct redacted){.setting = setting,
					 .inside = named.inside,
					 .host = resolve_path(arena, named.outside),
					 .is_named_by_another = true,
					 .holds_excludes =
						 gitconfig_matches(entry, "core.excludesfile"),
					 .holds_no_settings = !is_included}) &&
	    is_included)
		named.number = redact_facts(copier->facts)->files.count;
	return named;
}

/* Without its included files, git would commit under another name, or none. */
void copier_follow_git(struct copier *copier, const struct setting *setting, struct git_file first)
{
	LIST(struct git_file) pending = {0};

	LIST_ADD(copier->arena, pending, first);
	for (size_t i = 0; i < pending.count; i++) {
		const struct git_file from = pending.items[i];
		struct redacted *file = &redact_facts(copier->facts)->files.items[from.number - 1];
		gitconfig_list entries = {0};
		struct error err;

		if (gitconfig_parse(copier->arena, file->host.path, file->text, &entries, &err) <
		    0) {
			file->text = NULL;
			file->problem = arena_text(copier->arena, err.text);
		}
		LIST_EACH(entry, entries) {
			const struct git_file named = add_named(copier, setting, &from, entry);

			add_public_keys(copier, setting, entry);
			if (named.number)
				LIST_ADD(copier->arena, pending, named);
		}
	}
}
