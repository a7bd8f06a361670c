#include "base/program.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/search_path.h"
#include "base/text.h"

enum {
	LONGEST_OUTPUT = 1 << 16
};

/* It may be a script, and look for further programs. */
static char *const *make_environment(struct arena *arena)
{
	text_list entries = {0};

	for (char **entry = environ; *entry; entry++)
		if (!text_after(*entry, "PATH="))
			LIST_ADD(arena, entries, *entry);
	LIST_ADD(arena, entries, arena_format(arena, "PATH=%s", search_path_trusted(arena)));
	LIST_ADD(arena, entries, NULL);
	return (char *const *)entries.items;
}

int program_start(const char *const *arguments, int output, pid_t *pid, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	const char *path = NULL;
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	sigset_t signals;

	TRY(search_path_find(&arena, arguments[0], &path, err));
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
	posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
	posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
	posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
	sigemptyset(&signals);
	posix_spawnattr_setsigmask(&attributes, &signals);
	sigfillset(&signals);
	posix_spawnattr_setsigdefault(&attributes, &signals);

	int code = posix_spawn(pid, path, &actions, &attributes, (char *const *)arguments,
			       make_environment(&arena));

	posix_spawnattr_destroy(&attributes);
	posix_spawn_file_actions_destroy(&actions);
	return code ? error_set(err, code, "cannot run %s: %s", arguments[0], strerror(code)) : 0;
}

int program_open(const char *const *arguments, struct program *program, struct error *err)
{
	AUTO_CLOSE int reading = -1;
	AUTO_CLOSE int writing = -1;

	if (fd_pipe(&reading, &writing) < 0)
		return error_errno(err, "cannot run %s", arguments[0]);
	TRY(program_start(arguments, writing, &program->pid, err));
	program->name = arguments[0];
	program->output = fd_take(&reading);
	return 0;
}

int program_finish(struct arena *arena, struct program *program, const char **said,
		   struct error *err)
{
	size_t size = 0;
	char *text = fd_read_all(arena, program->output, LONGEST_OUTPUT, &size);
	int status = 0;

	fd_close(&program->output);
	TEMP_FAILURE_RETRY(waitpid(program->pid, &status, 0));
	while (size > 0 && text[size - 1] == '\n')
		text[--size] = '\0';
	if (said)
		*said = size ? text : "";
	if (status == 0)
		return 0;
	if (size)
		return error_set(err, EPERM, "%s", text);
	return error_set(err, EPERM, "%s %s", program->name, program_describe_end(arena, status));
}

int program_run(struct arena *arena, const char *const *arguments, const char **said,
		struct error *err)
{
	struct program program = {0};

	TRY(program_open(arguments, &program, err));
	return program_finish(arena, &program, said, err);
}

int program_call(int (*function)(const void *argument, struct error *err), const void *argument,
		 struct error *err)
{
	struct error *shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE,
				    MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	int status = 0;

	if (shared == MAP_FAILED)
		return error_errno(err, "cannot start a helper process");
	error_set(shared, EINTR, "a helper process died");

	pid_t child = fork();

	if (child == 0)
		_exit(function(argument, shared) < 0);
	if (child < 0)
		error_errno(shared, "cannot start a helper process");
	else if (TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) > 0 && status == 0)
		shared->code = 0;
	*err = *shared;
	munmap(shared, sizeof(*shared));
	return -err->code;
}

const char *program_describe_end(struct arena *arena, int wait_status)
{
	if (!WIFSIGNALED(wait_status))
		return arena_format(arena, "exited with %d", WEXITSTATUS(wait_status));

	const char *name = sigabbrev_np(WTERMSIG(wait_status));

	return name ? arena_format(arena, "died of SIG%s", name) : "died of a signal";
}
