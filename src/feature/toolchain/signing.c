/* When git cannot sign, it says no more than that. So its signer is run by a script that says why.
 */
#include "feature/toolchain/toolchain.h"
#include "plan/tree.h"

#define SIGNER "/run/fortify/sign"

/*
 * Older versions of git drop what a signer says, so the line goes to git's own standard error;
 * except to a file that is not in append mode, where git would write over it.
 */
static const char script[] =
	"#!/bin/sh\n"
	"key='^gpg\\.(openpgp\\.)?program$' usual=gpg\n"
	"why=\"GnuPG's keys stay outside; use --no-gpg-sign, and sign on the host with git commit --amend --no-edit\"\n"
	"if [ \"$1\" = -Y ]; then\n"
	"\tkey='^gpg\\.ssh\\.program$' usual=ssh-keygen\n"
	"\twhy='your key stays outside; load it with ssh-add on the host and add --ssh-agent, or use --no-gpg-sign'\n"
	"elif [ \"$(git config gpg.format)\" = x509 ]; then\n"
	"\tkey='^gpg\\.x509\\.program$' usual=gpgsm\n"
	"fi\n"
	"own=$(git config --type=path --get-regexp \"$key\" | cut -d ' ' -f 2- | grep -vx " SIGNER
	" | tail -n 1)\n"
	"\"${own:-$usual}\" \"$@\" && exit\n"
	"status=$? out=/proc/$PPID/fd/2\n"
	"case \"$2\" in -bsau | sign) ;; *) exit $status ;; esac\n"
	"say() { echo \"fortify: git cannot sign here: $why\"; }\n"
	"{ { [ ! -f $out ] || grep -q '^flags:.*[2367]...$' /proc/$PPID/fdinfo/2; } && say >>$out; } 2>/dev/null || say >&2\n"
	"exit $status\n";

/* Nothing is made in a /run that the user has shared. */
void plan_signing(struct planner *planner, const char *origin)
{
	mount_list *tree = &planner->plan->spec.mounts;

	if (!text_equal(tree_resolve(planner->arena, tree, SIGNER, RANK_ASKED), SIGNER) ||
	    tree_holder(tree, SIGNER) || tree_first_beneath(tree, SIGNER))
		return;
	planner_file(planner, SIGNER, script, origin)->file.mode = 0755;
	tree_sort(tree);
	planner_git_setting(planner, "gpg.program=" SIGNER, origin);
	planner_git_setting(planner, "gpg.x509.program=" SIGNER, origin);
	planner_git_setting(planner, "gpg.ssh.program=" SIGNER, origin);
}
