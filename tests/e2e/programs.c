/* Real work with real programs. */
#include "harness/shell.h"

SUITE(programs);

Test(programs, make_builds_this_project)
{
	world_allow_more_time(3);
	succeeds(
		"cp -r \"$SOURCE\"/{GNUmakefile,src,profiles,scripts,man} .; fortify exec --rw . -- make -j2 CFLAGS=-O0");
	prints("build/fortify exec echo built", "built");
}

Test(programs, git_commits)
{
	prints("fortify exec --rw . sh -ec 'git init -qb main; echo a >a; git add a\n"
	       "git -c user.name=A -c user.email=a@example.org commit -qm first; git gc -q'\n"
	       "git log --format=%s",
	       "first");
}

Test(programs, python_has_threads_processes_and_terminals)
{
	prints(EXEC "processes.py use_the_library", "[1, 2]");
}

Test(programs, node_serves_and_spawns)
{
	prints("fortify exec node -e \"const s = require('http').createServer((_, r) => "
	       "r.end(require('child_process').execSync('echo served')))\n"
	       "s.listen(0, '127.0.0.1', () => require('http').get("
	       "{host: '127.0.0.1', port: s.address().port, agent: false}, "
	       "r => { r.pipe(process.stdout); s.close() }))\"",
	       "served");
}
