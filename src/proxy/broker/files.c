/* The sandbox's terminals and /dev/shm, and a hint for the /tmp that it cannot have. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/text.h"
#include "proxy/broker/state.h"
#include "proxy/guard/peek.h"

/* A call, whether or not it is of the kind that starts with a directory. */
struct request {
	enum {
		REQUEST_OTHER,
		REQUEST_OPEN,
		REQUEST_LINK,
		REQUEST_UNLINK,
		REQUEST_MKDIR,
	} kind;
	const char *path, *new_path;
	int flags;
	mode_t mode;
};

static struct request read_request(struct arena *arena, const struct seccomp_notif *call)
{
	static const struct {
		int call, kind;
		size_t path, new_path;
	} forms[] = {
		{.call = SYS_openat, .kind = REQUEST_OPEN, .path = 1},
		{.call = SYS_linkat, .kind = REQUEST_LINK, .path = 1, .new_path = 3},
		{.call = SYS_unlinkat, .kind = REQUEST_UNLINK, .path = 1},
		{.call = SYS_mkdirat, .kind = REQUEST_MKDIR, .path = 1},
#ifdef SYS_open
		{.call = SYS_open, .kind = REQUEST_OPEN},
		{.call = SYS_link, .kind = REQUEST_LINK, .new_path = 1},
		{.call = SYS_unlink, .kind = REQUEST_UNLINK},
		{.call = SYS_mkdir, .kind = REQUEST_MKDIR},
#endif
	};
	struct request request = {.path = "", .new_path = ""};

	for (size_t i = 0; i < COUNT_OF(forms); i++) {
		if (forms[i].call != call->data.nr)
			continue;
		peek_text(arena, call, forms[i].path, &request.path);
		if (forms[i].new_path)
			peek_text(arena, call, forms[i].new_path, &request.new_path);
		request.kind = forms[i].kind;
		request.flags = (int)call->data.args[forms[i].path + 1];
		request.mode = call->data.args[forms[i].path + 2] & ACCESSPERMS;
	}
	return request;
}

/* NULL unless PATH is that of a file in /dev/shm itself. */
static const char *shared_name(const char *path)
{
	const char *name = text_after(path, "/dev/shm/");

	return name && *name && *name != '.' && !strchr(name, '/') ? name : NULL;
}

/* The command can write to that directory, and could have put a link or a FIFO there. */
static struct answer share_memory(int directory, const struct request *request)
{
	const char *name = shared_name(request->path);
	const int flags = request->flags & (O_ACCMODE | O_CREAT | O_EXCL | O_TRUNC | O_APPEND);

	if (request->kind == REQUEST_OPEN)
		return answer_descriptor(openat(directory, name,
						flags | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC,
						request->mode),
					 request->flags & O_CLOEXEC);
	if (request->kind == REQUEST_UNLINK)
		return answer_result(unlinkat(directory, name, 0));
	if (request->kind == REQUEST_LINK && shared_name(request->new_path))
		return answer_result(
			linkat(directory, name, directory, shared_name(request->new_path), 0));
	return (struct answer){.kind = ANSWER_PASS};
}

static struct answer open_terminal(const char *path, int flags)
{
	return answer_descriptor(
		open(path, (flags & (O_ACCMODE | O_NONBLOCK)) | O_NOCTTY | O_CLOEXEC),
		flags & O_CLOEXEC);
}

/* The number may be another's later. The path then leads to a deleted node, which gives EIO. */
static struct answer open_master(struct broker *broker, int flags)
{
	AUTO_ARENA struct arena arena = {0};
	const struct answer master = open_terminal("/dev/ptmx", flags);
	unsigned int number = 0;

	if (master.kind != ANSWER_DESCRIPTOR || ioctl(master.value, TIOCGPTN, &number) < 0)
		return master;
	while (broker->terminals.count <= number)
		LIST_ADD(&broker->guard.arena, broker->terminals, -1);
	fd_replace(&broker->terminals.items[number],
		   open(arena_format(&arena, "/dev/pts/%u", number), O_PATH | O_CLOEXEC));
	return master;
}

static int find_slave(const struct broker *broker, const char *path)
{
	const char *digits = text_after(path, "/dev/pts/");

	if (!digits || !*digits || digits[strspn(digits, TEXT_DIGITS)])
		return -1;

	const unsigned long number = strtoul(digits, NULL, 10);

	return number < broker->terminals.count ? broker->terminals.items[number] : -1;
}

/* Java does without its directory of counters. */
static void hint_at_temporary(struct broker *broker, const struct request *request)
{
	const bool makes = request->kind == REQUEST_MKDIR ||
			   (request->kind == REQUEST_OPEN && request->flags & O_CREAT);
	struct refusal hint = refusal_of(
		REFUSAL_NOTICE,
		"without namespaces the command has no /tmp of its own; have it use $TMPDIR, or add --rw /tmp",
		"", "");

	hint.is_minor = true;
	if (makes && text_after(request->path, "/tmp/") &&
	    !text_after(request->path, "/tmp/hsperfdata_") &&
	    monitor_lacks_rule(broker->order->spec, request->path, INTENT_MAKE))
		refusal_send(&broker->guard.launcher, hint);
}

struct answer broker_file(struct broker *broker, const struct seccomp_notif *call)
{
	AUTO_ARENA struct arena arena = {0};
	const struct request request = read_request(&arena, call);
	const int slave = find_slave(broker, request.path);

	if (broker->shared_memory >= 0 && shared_name(request.path))
		return share_memory(broker->shared_memory, &request);
	if (request.kind == REQUEST_OPEN && text_equal(request.path, "/dev/ptmx"))
		return open_master(broker, request.flags);
	if (request.kind == REQUEST_OPEN && slave >= 0)
		return open_terminal(fd_link(slave).path, request.flags);
	hint_at_temporary(broker, &request);
	return (struct answer){.kind = ANSWER_PASS};
}
