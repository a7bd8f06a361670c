/* --repository */
#include "harness/shell.h"

SUITE(repository);

Test(repository, nor_is_another_users)
{
	world_need_root();
	succeeds("git init -q . && mkdir down && echo text >file");
	succeeds("cd down && fortify exec --repository --ro . cat ../file");
	as_root("chown 4343 .git");
	succeeds("cd down; fortify exec --repository --ro . test ! -e ../file 2>../said;"
		 "grep 'belongs to another user' ../said");
}
