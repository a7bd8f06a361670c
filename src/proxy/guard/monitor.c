/* --monitor: paths and addresses. */

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <seccomp.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/ip.h"
#include "base/path.h"
#include "base/text.h"
#include "plan/tree.h"
#include "policy/remedy.h"
#include "proxy/guard/peek.h"
#include "proxy/guard/state.h"
#include "seccomp/names.h"

enum {
	RECENT_COUNT = 1 << 13,
};

void monitor_prepare(struct guard *guard)
{
	if (!guard->plan->monitored)
		return;
	clock_gettime(CLOCK_REALTIME_COARSE, &guard->started);
	guard->recent = arena_alloc(&guard->arena, RECENT_COUNT * sizeof(*guard->recent));
	guard->path_call_numbers = arena_alloc(&guard->arena, watch_path_call_count * sizeof(int));
	for (size_t i = 0; i < watch_path_call_count; i++)
		guard->path_call_numbers[i] = call_number(watch_path_calls[i].name);
}

static bool fails(const char *path, int rights)
{
	return faccessat(AT_FDCWD, path, rights, AT_EACCESS) < 0 &&
	       (errno == ENOENT || errno == EROFS || errno == EACCES);
}

/* A program that is hidden can be executed in name, but not read. */
static bool is_in_vain(struct arena *arena, const char *path, enum path_intent intent,
		       bool keeps_link)
{
	struct stat status;

	if (keeps_link && lstat(path, &status) == 0 && S_ISLNK(status.st_mode))
		return intent == INTENT_REMOVE &&
		       fails(path_parent(arena, path_clean(arena, path)), W_OK);
	if (!fails(path, intent == INTENT_LOOK || intent == INTENT_MAKE ? F_OK
			 : intent <= INTENT_RUN				? R_OK
									: W_OK))
		return false;
	return errno != ENOENT || intent < INTENT_WRITE ||
	       fails(path_parent(arena, path_clean(arena, path)), W_OK);
}

bool monitor_lacks_rule(const struct spec *spec, const char *path, enum path_intent intent)
{
	AUTO_ARENA struct arena arena = {0};
	const struct mount_op *rule = tree_holder(&spec->mounts, path_clean(&arena, path));

	if (intent == INTENT_LOOK || intent == INTENT_MOVE_DIRECTORY ||
	    (intent == INTENT_MAKE && lstat(path, &(struct stat){0}) == 0))
		return false;
	if (!rule || mount_hides(rule))
		return true;
	return rule->read_only && intent >= INTENT_CHANGE &&
	       !(rule->kind == MOUNT_BIND && rule->bind.devices);
}

/* An overlay gives one link to a directory that both layers have. One that the command made is
 * young. */
static bool may_be_a_lower_directory(const struct guard *guard, const char *path)
{
	struct statx status;

	return statx(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW, STATX_TYPE | STATX_NLINK | STATX_BTIME,
		     &status) == 0 &&
	       S_ISDIR(status.stx_mode) &&
	       (status.stx_nlink == 1 || !(status.stx_mask & STATX_BTIME) ||
		(status.stx_btime.tv_sec == guard->started.tv_sec
			 ? status.stx_btime.tv_nsec < guard->started.tv_nsec
			 : status.stx_btime.tv_sec < guard->started.tv_sec));
}

static void send_path(struct guard *guard, const char *path, int value)
{
	const uint64_t digest = text_digest(path) + (uint64_t)value;
	/* The order of making and removing tells a temporary file. */
	const bool is_repeatable =
		value & GUARD_PATH_WORKS && (value & GUARD_PATH_INTENT) >= INTENT_REMOVE;

	if (is_repeatable || guard->recent[digest % RECENT_COUNT] != digest)
		message_send_data(guard->launcher.socket, GUARD_PATH, value, path, strlen(path));
	guard->recent[digest % RECENT_COUNT] = digest;
}

/* This comes before the call, after which an exec would have left no path to read. */
static void record_path(struct guard *guard, struct arena *arena, const char *path, int value,
			bool keeps_link)
{
	const enum path_intent intent = value & GUARD_PATH_INTENT;

	if (intent == INTENT_MOVE_DIRECTORY ||
	    (intent == INTENT_MAKE && lstat(path, &(struct stat){0}) == 0))
		return;
	if (!text_after(path, "/proc/"))
		send_path(guard, path,
			  value | (is_in_vain(arena, path, intent, keeps_link) ? 0
									       : GUARD_PATH_WORKS));
	else if (intent >= INTENT_CHANGE && text_equal(path_name(path), "uid_map"))
		send_path(guard, "/proc/self/uid_map", value | GUARD_PATH_WORKS);
}

/* PATH from the root, if CALL gave it with that DIRECTORY; or NULL. It asks no file system. */
static const char *absolute_path(struct arena *arena, const struct seccomp_notif *call,
				 int directory, const char *path)
{
	char base[PATH_MAX] = "";

	if (!*path || *path == '/')
		return *path ? path : NULL;
	if (readlink(directory == AT_FDCWD ? arena_format(arena, "%u/cwd", call->pid)
					   : arena_format(arena, "%u/fd/%d", call->pid, directory),
		     base, sizeof(base) - 1) < 0 ||
	    *base != '/')
		return NULL;
	return path_join(arena, base, path);
}

/* Only the launcher knows whether the host has it. */
static void observe_path(struct guard *guard, const struct seccomp_notif *call, int directory,
			 const char *path, enum path_intent intent, bool keeps_link)
{
	AUTO_ARENA struct arena arena = {0};

	path = absolute_path(&arena, call, directory, path);
	if (!path || strlen(path) >= sizeof(struct error))
		return;
	if (guard->goes_by_spec) {
		if (monitor_lacks_rule(guard->spec, path, intent))
			send_path(guard, path, intent);
		return;
	}
	if (guard->plan->records)
		record_path(guard, &arena, path,
			    (int)intent |
				    (call->data.nr == SCMP_SYS(connect) ? GUARD_PATH_IS_SOCKET : 0),
			    keeps_link);
	else if (!text_after(path, "/proc/") &&
		 (intent == INTENT_MOVE_DIRECTORY ? may_be_a_lower_directory(guard, path)
						  : is_in_vain(&arena, path, intent, keeps_link)))
		send_path(guard, path, intent);
	else if (call->data.nr == SCMP_SYS(connect))
		send_path(guard, path, INTENT_CONNECT);
}

/* Connecting one sends nothing. Browsers do it to see whether there is a route. */
static bool is_udp(struct arena *arena, const struct seccomp_notif *call)
{
	char protocol[32] = "";

	return getxattr(arena_format(arena, "%u/fd/%d", call->pid, (int)call->data.args[0]),
			"system.sockprotoname", protocol, sizeof(protocol) - 1) > 0 &&
	       text_after(protocol, "UDP");
}

static void observe_connection(struct guard *guard, const struct seccomp_notif *call)
{
	AUTO_ARENA struct arena arena = {0};
	union {
		struct sockaddr any;
		struct sockaddr_un local;
		char bytes[sizeof(struct sockaddr_un) + 1];
	} address = {.bytes = ""};
	struct ip ip;

	if (peek_bytes(call, 1, &address,
		       MIN((uint32_t)call->data.args[2], sizeof(address.local))) < 0)
		return;
	if (address.any.sa_family == AF_UNIX && guard_monitors(guard->plan, REFUSAL_FILE))
		observe_path(guard, call, AT_FDCWD, address.local.sun_path, INTENT_READ, false);
	if (!guard->plan->sees_addresses ||
	    (address.any.sa_family != AF_INET && address.any.sa_family != AF_INET6))
		return;

	int port = ip_from_endpoint(&address.any, &ip);
	const char *subject = arena_format(&arena, "%s:%d", ip_format(&ip).text, port);
	struct refusal refusal = refusal_with(REFUSAL_NET, subject, "not allowed",
					      remedy_adding(OPTION_ALLOW_HOST, subject));

	refusal.is_minor = is_udp(&arena, call);
	if (port && !ip_is_loopback(&ip))
		refusal_send(&guard->launcher, refusal);
}

/* Every command starts with a chdir, which so says nothing of what it needs. Landlock refuses none.
 */
static enum path_intent intent_of(const struct path_call *known, const struct seccomp_notif *call,
				  bool passes_chdir)
{
	uint64_t flags = known->flags ? call->data.args[known->flags] : 0;

	if (flags & O_PATH || (passes_chdir && text_equal(known->name, "chdir")))
		return INTENT_LOOK;
	if (flags & O_CREAT)
		return INTENT_WRITE;
	return flags & O_ACCMODE ? INTENT_CHANGE : known->intent;
}

static bool stops_at_link(const struct path_call *known, const struct seccomp_notif *call)
{
	return known->keeps_link || (known->flags && call->data.args[known->flags] & O_NOFOLLOW) ||
	       (known->at_flags && call->data.args[known->at_flags] & AT_SYMLINK_NOFOLLOW);
}

/* Whether the path is the target of a rename, which first removes what is there. */
static bool replaces(const struct path_call *known, const struct seccomp_notif *call)
{
	return known->intent == INTENT_WRITE && known->keeps_link &&
	       !(text_equal(known->name, "renameat2") && call->data.args[4] & RENAME_NOREPLACE);
}

/* Whether CALL is the path call of that INDEX, and one of those that are monitored. */
static bool is_path_call(const struct guard *guard, const struct seccomp_notif *call, size_t index)
{
	return guard->path_call_numbers[index] == call->data.nr &&
	       (guard_monitors(guard->plan, REFUSAL_FILE) ||
		(guard_monitors(guard->plan, REFUSAL_EXEC) &&
		 watch_path_calls[index].intent == INTENT_RUN));
}

static int directory_of(const struct path_call *known, const struct seccomp_notif *call)
{
	return known->directory == NO_ARGUMENT ? AT_FDCWD : (int)call->data.args[known->directory];
}

/* As the C library's fstat() is. */
static bool is_about_a_descriptor(const struct path_call *known, const struct seccomp_notif *call)
{
	char first = '\0';

	return known->at_flags && call->data.args[known->at_flags] & AT_EMPTY_PATH &&
	       peek_bytes(call, (size_t)known->path, &first, 1) == 0 && !first;
}

/*
 * As a walk does for each file. One name that is not followed leads through no link, and where a
 * share stands at its own path, a name that the sandbox lacks is no refusal.
 */
static bool looks_at_a_name_in_a_share(const struct guard *guard, const struct path_call *known,
				       const struct seccomp_notif *call)
{
	AUTO_ARENA struct arena arena = {0};
	const char *name = NULL;

	if (guard->plan->records || known->intent != INTENT_LOOK || !stops_at_link(known, call) ||
	    peek_text(&arena, call, (size_t)known->path, &name) != 0 || strchr(name, '/'))
		return false;

	const char *path = absolute_path(&arena, call, directory_of(known, call), name);
	const struct mount_op *holder =
		path ? tree_holder(&guard->spec->mounts, path_clean(&arena, path)) : NULL;

	return holder && holder->kind == MOUNT_BIND &&
	       text_equal(holder->bind.source, holder->target);
}

/* Saying no spares the caller a second stop. */
bool monitor_is_concerned(const struct guard *guard, const struct seccomp_notif *call)
{
	if (!guard->plan->monitored || call->pid == (uint32_t)guard->init ||
	    call->data.arch != seccomp_arch_native())
		return false;
	for (size_t i = 0; i < watch_path_call_count; i++)
		if (is_path_call(guard, call, i))
			return !is_about_a_descriptor(&watch_path_calls[i], call) &&
			       !looks_at_a_name_in_a_share(guard, &watch_path_calls[i], call);
	return call->data.nr == SCMP_SYS(connect);
}

void monitor_observe(struct guard *guard, const struct seccomp_notif *call)
{
	AUTO_ARENA struct arena arena = {0};

	if (call->data.nr == SCMP_SYS(connect))
		observe_connection(guard, call);
	for (size_t i = 0; i < watch_path_call_count; i++) {
		const struct path_call *known = &watch_path_calls[i];
		const char *path = NULL;

		if (!is_path_call(guard, call, i) ||
		    peek_text(&arena, call, (size_t)known->path, &path) != 0)
			continue;

		const int directory = directory_of(known, call);

		if (guard->plan->records && replaces(known, call))
			observe_path(guard, call, directory, path, INTENT_REMOVE, true);
		observe_path(guard, call, directory, path,
			     intent_of(known, call, guard->plan->records || guard->goes_by_spec),
			     stops_at_link(known, call));
	}
}
