#include "repo/git.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/program.h"
#include "base/search_path.h"
#include "base/status.h"
#include "base/text.h"
#include "repo/confine.h"

enum {
	LARGEST_OUTPUT = 1 << 30,
	LARGEST_ALTERNATES = 1 << 16,
	MOST_BORROWED = 64,
	SHA1_DIGITS = 40,
	SHA256_DIGITS = 64,
};

static const char *const fixed_words[] = {"git",
					  "-c",
					  "core.hooksPath=/dev/null",
					  "-c",
					  "core.fsmonitor=",
					  "-c",
					  "protocol.allow=never",
					  "-c",
					  "core.filesRefLockTimeout=2000",
					  "-c",
					  "reftable.lockTimeout=2000"};

static const char *const fixed_variables[] = {"GIT_CONFIG_NOSYSTEM=1",
					      "GIT_ATTR_NOSYSTEM=1",
					      "GIT_NO_REPLACE_OBJECTS=1",
					      "GIT_NO_LAZY_FETCH=1",
					      "GIT_PAGER=",
					      "GIT_COMMITTER_NAME=fortify",
					      "GIT_COMMITTER_EMAIL=fortify@localhost"};

void repo_borrow(struct repo *repo, const char *objects)
{
	size_t next = repo->borrowed.count;

	LIST_ADD(repo->arena, repo->borrowed, objects);
	for (; next < repo->borrowed.count && next < MOST_BORROWED; next++) {
		const char *lender = repo->borrowed.items[next];
		const char *text =
			fd_read_file(repo->arena, path_join(repo->arena, lender, "info/alternates"),
				     LARGEST_ALTERNATES, NULL);
		const text_list lines = text_split(repo->arena, text ? text : "", "\n");

		LIST_EACH(line, lines) {
			const char *path = path_clean(
				repo->arena,
				**line == '/' ? *line : path_join(repo->arena, lender, *line));

			if (**line != '#' && text_equal(path_name(path), "objects") &&
			    !text_find(&repo->borrowed, path))
				LIST_ADD(repo->arena, repo->borrowed, path);
		}
	}
}

struct repo repo_at(struct arena *arena, const char *path)
{
	struct repo repo = {.arena = arena, .path = path};

	repo_borrow(&repo, path_join(arena, path, "objects"));
	return repo;
}

/* Only a dumpable process can write its own ID maps. */
int git_prepare_helper(struct error *err)
{
	prctl(PR_SET_DUMPABLE, 1);
	return fd_fill_standard(0, err);
}

static void bound(bool is_tight)
{
	const rlim_t memory = (rlim_t)sysconf(_SC_PHYS_PAGES) * (rlim_t)sysconf(_SC_PAGESIZE);
	const struct {
		int resource;
		rlim_t most;
	} limits[] = {{.resource = RLIMIT_DATA, .most = is_tight ? 2UL << 30 : memory},
		      {.resource = RLIMIT_FSIZE, .most = is_tight ? 512 << 20 : RLIM_INFINITY},
		      {.resource = RLIMIT_CPU, .most = is_tight ? 120 : RLIM_INFINITY},
		      {.resource = RLIMIT_CORE, .most = 0}};

	/* This fails only where the limit is lower already. */
	for (size_t i = 0; i < COUNT_OF(limits); i++)
		setrlimit(limits[i].resource,
			  &(struct rlimit){.rlim_cur = limits[i].most, .rlim_max = limits[i].most});
}

/* A git that is killed in the user's repository would leave its locks there. */
static void become_git(const struct repo *repo, const char *program, const char *const *words,
		       const int streams[3])
{
	struct arena *arena = repo->arena;
	const char *work_tree = repo->work_tree ? repo->work_tree : CONFINE_EMPTY_DIRECTORY;
	text_list arguments = {0};
	text_list variables = {0};

	for (size_t i = 0; i < COUNT_OF(fixed_words); i++)
		LIST_ADD(arena, arguments, fixed_words[i]);
	if (!repo->is_copy) {
		LIST_ADD(arena, arguments, "-c");
		LIST_ADD(arena, arguments, "core.fsync=all");
	}
	for (; *words; words++)
		LIST_ADD(arena, arguments, *words);
	for (size_t i = 0; i < COUNT_OF(fixed_variables); i++)
		LIST_ADD(arena, variables, fixed_variables[i]);
	LIST_ADD(arena, variables, arena_format(arena, "GIT_WORK_TREE=%s", work_tree));
	LIST_ADD(arena, variables,
		 arena_format(arena, "GIT_DIR=%s",
			      path_join(arena, repo->path, repo->checkout ? repo->checkout : "")));
	bound(repo->is_bounded);
	for (int i = 0; i < 3; i++)
		if (dup2(streams[i], i) < 0)
			_exit(STATUS_SETUP);
	if (setsid() < 0 || chdir(work_tree) < 0 || fd_close_others(NULL, 0) < 0 ||
	    (repo->is_copy && prctl(PR_SET_PDEATHSIG, SIGKILL) < 0))
		_exit(STATUS_SETUP);
	execve(program, (char *const *)arguments.items, (char *const *)variables.items);
	_exit(STATUS_NOT_FOUND);
}

static int find_git(struct arena *arena, const char **program, struct error *err)
{
	char resolved[PATH_MAX];

	if (search_path_find(arena, "git", program, err) < 0)
		return err->code == ENOENT ? error_remedy(err, "install git") : -err->code;
	if (!realpath(*program, resolved))
		return error_errno(err, "cannot run %s", *program);
	*program = arena_text(arena, resolved);
	return 0;
}

/* Returns 1 if it may say no, and does. */
static int run(const struct repo *repo, const struct git_talk *talk, int input, int output,
	       struct error *err)
{
	struct confinement confinement = {
		.writable = repo->path, .readable = repo->borrowed, .work_tree = repo->work_tree};
	AUTO_CLOSE int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
	AUTO_CLOSE int complaints = fd_from_bytes("", 0);
	int status = 0;

	TRY(find_git(repo->arena, &confinement.program, err));

	const pid_t child =
		nothing < 0 || complaints < 0 ? -1 : confine_fork(&confinement, complaints);

	if (child == 0)
		become_git(repo, confinement.program, talk->words,
			   (int[]){input < 0 ? nothing : input, output < 0 ? nothing : output,
				   complaints});
	if (child < 0 || TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0)
		return error_errno(err, "cannot run git");

	lseek(complaints, 0, SEEK_SET);

	const char *said = fd_read_all(repo->arena, complaints, LARGEST_OUTPUT, NULL);
	const text_list lines = text_split(repo->arena, said ? said : "", "\n");

	if (talk->warnings)
		*talk->warnings = lines;
	if (status == 0 && said)
		return 0;
	if (status == W_EXITCODE(1, 0) && talk->may_say_no)
		return 1;
	return error_set(err, EIO, "git %s %s%s%.400s", talk->words[0],
			 program_describe_end(repo->arena, status), lines.count ? ": " : "",
			 text_join(repo->arena, &lines, "; "));
}

int git_run(const struct repo *repo, const char *const *words, int input, int output,
	    struct error *err)
{
	return run(repo, &(struct git_talk){.words = words}, input, output, err);
}

int git_test(const struct repo *repo, const char *const *words, struct error *err)
{
	const int result =
		run(repo, &(struct git_talk){.words = words, .may_say_no = true}, -1, -1, err);

	return result < 0 ? result : !result;
}

static int open_input(const struct git_talk *talk)
{
	AUTO_ARENA struct arena arena = {0};

	if (talk->has_nuls || talk->input.count == 0)
		return fd_from_words(&talk->input);

	const char *lines = arena_format(&arena, "%s\n", text_join(&arena, &talk->input, "\n"));

	return fd_from_bytes(lines, strlen(lines));
}

int git_talk(const struct repo *repo, struct git_talk talk, text_list *said, struct error *err)
{
	AUTO_CLOSE int input = open_input(&talk);
	AUTO_CLOSE int output = fd_from_bytes("", 0);
	size_t size = 0;

	if (input < 0 || output < 0)
		return error_errno(err, "cannot run git");
	TRY(run(repo, &talk, input, said ? output : -1, err));
	if (!said)
		return 0;
	lseek(output, 0, SEEK_SET);

	char *bytes = fd_read_all(repo->arena, output, LARGEST_OUTPUT, &size);

	if (!bytes)
		return error_errno(err, "cannot read the output of git %s", talk.words[0]);
	if (!talk.has_nuls && strlen(bytes) != size)
		return error_set(err, EINVAL, "the output of git %s has a NUL", talk.words[0]);
	*said = (text_list){0};
	for (char *item = bytes; item < bytes + size; item += strlen(item) + 1) {
		*strchrnul(item, talk.has_nuls ? '\0' : '\n') = '\0';
		if (*item)
			LIST_ADD(repo->arena, *said, item);
	}
	return 0;
}

const char *git_leading_id(struct arena *arena, const char *text)
{
	const size_t digits = strspn(text, "0123456789abcdef");

	return digits == SHA1_DIGITS || digits == SHA256_DIGITS ? arena_copy(arena, text, digits)
								: NULL;
}
