#include "stage/scratch_git.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/program.h"
#include "base/status.h"
#include "base/text.h"
#include "store/prune.h"

static const char settings[] = "[core]\n"
			       "repositoryFormatVersion = %d\n"
			       "bare = true\n"
			       "commitGraph = false\n"
			       "multiPackIndex = false\n"
			       "fsync = none\n"
			       "[pack]\n"
			       "compression = 1\n"
			       "[fastimport]\n"
			       "unpackLimit = 0\n"
			       "%s";

int scratch_git_create(struct scratch_git *git, const char *path)
{
	mkdirat(git->directory, beneath_parent(&git->arena, path), 0700);
	return openat(git->directory, path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
}

int scratch_git_make(const struct stage *stage, bool uses_sha256, struct scratch_git *git,
		     struct error *err)
{
	git->path = mkdtemp(arena_format(&git->arena, "%s/git-XXXXXX", stage->path));
	if (!git->path)
		return error_errno(err, "cannot make a directory in %s", stage->path);
	git->directory = open(git->path, O_PATH | O_CLOEXEC);

	AUTO_CLOSE int head = scratch_git_create(git, "HEAD");
	AUTO_CLOSE int config = scratch_git_create(git, "config");

	if (head < 0 || config < 0 || dprintf(head, "ref: refs/unborn\n") < 0 ||
	    dprintf(config, settings, uses_sha256,
		    uses_sha256 ? "[extensions]\nobjectFormat = sha256\n" : "") < 0 ||
	    mkdirat(git->directory, "objects", 0700) < 0 ||
	    mkdirat(git->directory, "refs", 0700) < 0)
		return error_errno(err, "cannot write to %s", git->path);
	return 0;
}

void scratch_git_remove(struct scratch_git *git)
{
	struct error ignored;

	if (git->path) {
		fd_close(&git->directory);
		prune_tree(git->path, &(text_list){0}, &ignored);
		rmdir(git->path);
	}
	arena_free(&git->arena);
}

static void become_git(int directory, const char *const *arguments, const int streams[3])
{
	static const char *const environment[] = {"GIT_DIR=.",		 "GIT_CONFIG_NOSYSTEM=1",
						  "GIT_ATTR_NOSYSTEM=1", "GIT_NO_REPLACE_OBJECTS=1",
						  "GIT_PAGER=",		 NULL};
	static const struct {
		int resource;
		rlim_t most;
	} limits[] = {{RLIMIT_DATA, 2UL << 30},
		      {RLIMIT_FSIZE, 512 << 20},
		      {RLIMIT_CPU, 120},
		      {RLIMIT_CORE, 0}};

	/* This fails only where the limit is lower already. */
	for (size_t i = 0; i < COUNT_OF(limits); i++)
		setrlimit(limits[i].resource, &(struct rlimit){limits[i].most, limits[i].most});
	for (int i = 0; i < 3; i++)
		if (dup2(streams[i], i) < 0)
			_exit(STATUS_SETUP);
	if (prctl(PR_SET_PDEATHSIG, SIGKILL) < 0 || fchdir(directory) < 0)
		_exit(STATUS_SETUP);
	execvpe("git", (char *const *)arguments, (char *const *)environment);
	_exit(STATUS_NOT_FOUND);
}

int scratch_git_run(struct scratch_git *git, const char *const *words, int input, int output,
		    struct error *err)
{
	AUTO_CLOSE int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
	AUTO_CLOSE int complaints = fd_from_bytes("", 0);
	text_list arguments = {0};
	char said[400] = "";
	int status = 0;

	LIST_ADD(&git->arena, arguments, "git");
	for (const char *const *word = words; *word; word++)
		LIST_ADD(&git->arena, arguments, *word);

	const pid_t child = nothing < 0 || complaints < 0 ? -1 : fork();

	if (child == 0)
		become_git(git->directory, arguments.items,
			   (int[]){input < 0 ? nothing : input, output < 0 ? nothing : output,
				   complaints});
	if (child < 0 || TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0)
		return error_errno(err, "cannot run git");
	if (status == 0)
		return 0;
	if (status_of_wait(status) == STATUS_NOT_FOUND) {
		error_set(err, ENOPKG, "cannot run git, which compares the files");
		return error_remedy(err, "install git");
	}

	const text_list lines = text_split(
		&git->arena, pread(complaints, said, sizeof(said) - 1, 0) > 0 ? said : "", "\n");

	return error_set(err, EIO, "git %s %s%s%s", words[0],
			 program_describe_end(&git->arena, status), lines.count ? ": " : "",
			 text_join(&git->arena, &lines, "; "));
}
