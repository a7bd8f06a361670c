#include "seccomp/watch.h"

#include <sys/syscall.h>

#include "seccomp/names.h"

const struct path_call watch_path_calls[] = {
	{.name = "open", .intent = INTENT_READ, .path = 0, .directory = NO_ARGUMENT, .flags = 1},
	{.name = "openat", .intent = INTENT_READ, .path = 1, .directory = 0, .flags = 2},
	{.name = "openat2", .intent = INTENT_READ, .path = 1, .directory = 0},
	{.name = "stat", .intent = INTENT_LOOK, .path = 0, .directory = NO_ARGUMENT},
	{.name = "lstat",
	 .intent = INTENT_LOOK,
	 .path = 0,
	 .directory = NO_ARGUMENT,
	 .keeps_link = true},
	{.name = "newfstatat", .intent = INTENT_LOOK, .path = 1, .directory = 0, .at_flags = 3},
	{.name = "statx", .intent = INTENT_LOOK, .path = 1, .directory = 0, .at_flags = 2},
	{.name = "statfs", .intent = INTENT_LOOK, .path = 0, .directory = NO_ARGUMENT},
	{.name = "readlink",
	 .intent = INTENT_LOOK,
	 .path = 0,
	 .directory = NO_ARGUMENT,
	 .keeps_link = true},
	{.name = "readlinkat",
	 .intent = INTENT_LOOK,
	 .path = 1,
	 .directory = 0,
	 .keeps_link = true},
	{.name = "access", .intent = INTENT_LOOK, .path = 0, .directory = NO_ARGUMENT},
	{.name = "faccessat", .intent = INTENT_LOOK, .path = 1, .directory = 0},
	{.name = "faccessat2", .intent = INTENT_LOOK, .path = 1, .directory = 0, .at_flags = 3},
	{.name = "chdir", .intent = INTENT_READ, .path = 0, .directory = NO_ARGUMENT},
	{.name = "execve", .intent = INTENT_RUN, .path = 0, .directory = NO_ARGUMENT},
	{.name = "execveat", .intent = INTENT_RUN, .path = 1, .directory = 0},
	{.name = "creat", .intent = INTENT_WRITE, .path = 0, .directory = NO_ARGUMENT},
	{.name = "mkdir",
	 .intent = INTENT_MAKE,
	 .path = 0,
	 .directory = NO_ARGUMENT,
	 .keeps_link = true},
	{.name = "mkdirat", .intent = INTENT_MAKE, .path = 1, .directory = 0, .keeps_link = true},
	{.name = "mknodat", .intent = INTENT_MAKE, .path = 1, .directory = 0, .keeps_link = true},
	{.name = "symlink",
	 .intent = INTENT_MAKE,
	 .path = 1,
	 .directory = NO_ARGUMENT,
	 .keeps_link = true},
	{.name = "symlinkat", .intent = INTENT_MAKE, .path = 2, .directory = 1, .keeps_link = true},
	{.name = "link",
	 .intent = INTENT_MAKE,
	 .path = 1,
	 .directory = NO_ARGUMENT,
	 .keeps_link = true},
	{.name = "linkat", .intent = INTENT_MAKE, .path = 3, .directory = 2, .keeps_link = true},
	{.name = "unlink",
	 .intent = INTENT_REMOVE,
	 .path = 0,
	 .directory = NO_ARGUMENT,
	 .keeps_link = true},
	{.name = "unlinkat",
	 .intent = INTENT_REMOVE,
	 .path = 1,
	 .directory = 0,
	 .keeps_link = true},
	{.name = "rmdir",
	 .intent = INTENT_REMOVE,
	 .path = 0,
	 .directory = NO_ARGUMENT,
	 .keeps_link = true},
	{.name = "truncate", .intent = INTENT_CHANGE, .path = 0, .directory = NO_ARGUMENT},
	{.name = "chmod", .intent = INTENT_CHANGE, .path = 0, .directory = NO_ARGUMENT},
	{.name = "fchmodat", .intent = INTENT_CHANGE, .path = 1, .directory = 0},
	{.name = "chown", .intent = INTENT_CHANGE, .path = 0, .directory = NO_ARGUMENT},
	{.name = "lchown",
	 .intent = INTENT_CHANGE,
	 .path = 0,
	 .directory = NO_ARGUMENT,
	 .keeps_link = true},
	{.name = "fchownat", .intent = INTENT_CHANGE, .path = 1, .directory = 0, .at_flags = 4},
	{.name = "setxattr", .intent = INTENT_CHANGE, .path = 0, .directory = NO_ARGUMENT},
	{.name = "utimensat", .intent = INTENT_CHANGE, .path = 1, .directory = 0, .at_flags = 3},
	{.name = "rename",
	 .intent = INTENT_REMOVE,
	 .path = 0,
	 .directory = NO_ARGUMENT,
	 .keeps_link = true},
	{.name = "rename",
	 .intent = INTENT_WRITE,
	 .path = 1,
	 .directory = NO_ARGUMENT,
	 .keeps_link = true},
	{.name = "renameat",
	 .intent = INTENT_REMOVE,
	 .path = 1,
	 .directory = 0,
	 .keeps_link = true},
	{.name = "renameat", .intent = INTENT_WRITE, .path = 3, .directory = 2, .keeps_link = true},
	{.name = "renameat2",
	 .intent = INTENT_REMOVE,
	 .path = 1,
	 .directory = 0,
	 .keeps_link = true},
	{.name = "renameat2",
	 .intent = INTENT_WRITE,
	 .path = 3,
	 .directory = 2,
	 .keeps_link = true},
	{.name = "rename",
	 .intent = INTENT_MOVE_DIRECTORY,
	 .path = 0,
	 .directory = NO_ARGUMENT,
	 .keeps_link = true},
	{.name = "renameat",
	 .intent = INTENT_MOVE_DIRECTORY,
	 .path = 1,
	 .directory = 0,
	 .keeps_link = true},
	{.name = "renameat2",
	 .intent = INTENT_MOVE_DIRECTORY,
	 .path = 1,
	 .directory = 0,
	 .keeps_link = true},
};

const size_t watch_path_call_count = COUNT_OF(watch_path_calls);

/* Init could not hand a listener to the guard if sendmsg() waited for that listener. */
struct filter_calls watch_denials(struct arena *arena, const struct filter_calls *calls,
				  enum watch_way way, bool reported)
{
	struct filter_calls part = {
		.denied_families = (way != WATCH_NONE) == reported ? calls->denied_families : 0};

	LIST_EACH(call, calls->denied)
		if ((way == WATCH_TRACER || (way == WATCH_LISTENER && *call != SYS_sendmsg)) ==
		    reported)
			LIST_ADD(arena, part.denied, *call);
	return part;
}

static int append_refusals(struct arena *arena, unsigned int features,
			   const struct filter_calls *calls, enum watch_way way, uint32_t action,
			   filter_program *program, struct error *err)
{
	const struct filter_calls reported = watch_denials(arena, calls, way, true);
	filter_program filter = {0};
	filter_program denials = {0};
	/* A chown that would fail outside too is nothing to report. */
	struct filter_calls without_chown = *calls;

	without_chown.chown = (struct filter_chown){0};
	TRY(filter_choose(arena, features, &without_chown, &filter, err));
	if (filter_denies(calls))
		TRY(filter_compile_denials(arena, features, &reported, &denials, err));
	filter_append_reporting(arena, &filter, action, program);
	filter_append_reporting(arena, &denials, action, program);
	filter_answer_chown(arena, calls, program);
	return 0;
}

int watch_compile(struct arena *arena, unsigned int features, const struct filter_calls *calls,
		  const struct filter_watch *watch, enum watch_way way, filter_program *program,
		  struct error *err)
{
	const uint32_t action =
		way == WATCH_TRACER ? SECCOMP_RET_TRACE | WATCH_TRACE_DATA : SECCOMP_RET_USER_NOTIF;
	struct filter_calls watched = {0};

	LIST_ADD(arena, watched.allowed, SYS_execve);
	LIST_ADD(arena, watched.allowed, SYS_execveat);
	for (size_t i = 0; watch->paths && i < watch_path_call_count; i++)
		LIST_ADD(arena, watched.allowed, call_number(watch_path_calls[i].name));
	if (watch->connections)
		LIST_ADD(arena, watched.allowed, SYS_connect);
	if (watch->refusals)
		TRY(append_refusals(arena, features, calls, way, action, program, err));
	return filter_compile_reports(arena, features, &watched, action, program, err);
}
