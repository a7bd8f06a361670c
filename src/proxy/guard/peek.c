#include "proxy/guard/peek.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/audit.h>
#include <seccomp.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/text.h"

enum {
	CHUNK = 1024,		 /* It divides every page size. */
	LARGEST_TOTAL = 6 << 20, /* The kernel takes no more. */
};

/* A place in another process's memory. */
struct reader {
	pid_t pid;
	uint64_t start;
	bool is_filled;
	char bytes[CHUNK];
};

static int memory_file = -1;

void peek_through(int memory)
{
	memory_file = memory;
}

static int read_byte(struct reader *reader, uint64_t address, char *byte)
{
	uint64_t start = address - address % CHUNK;

	if (!reader->is_filled || reader->start != start) {
		struct iovec local = {.iov_base = reader->bytes, .iov_len = CHUNK};
		/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
		struct iovec remote = {.iov_base = (void *)(uintptr_t)start, .iov_len = CHUNK};

		if ((memory_file >= 0
			     ? pread(memory_file, reader->bytes, CHUNK, (off_t)start)
			     : process_vm_readv(reader->pid, &local, 1, &remote, 1, 0)) < 0)
			return -errno;
		reader->start = start;
		reader->is_filled = true;
	}
	*byte = reader->bytes[address - start];
	return 0;
}

static int read_text(struct arena *arena, struct reader *reader, uint64_t address, size_t *total,
		     const char **text)
{
	LIST(char) bytes = {0};

	for (char byte = 1; byte; address++) {
		TRY(read_byte(reader, address, &byte));
		if (++*total > LARGEST_TOTAL)
			return -E2BIG;
		LIST_ADD(arena, bytes, byte);
	}
	*text = bytes.items;
	return 0;
}

static bool is_execveat(const struct seccomp_notif *call)
{
	return call->data.nr != seccomp_syscall_resolve_name_arch(call->data.arch, "execve");
}

static uint64_t argument(const struct seccomp_notif *call, size_t index)
{
	return call->data.arch & __AUDIT_ARCH_64BIT ? call->data.args[index]
						    : (uint32_t)call->data.args[index];
}

int peek_bytes(const struct seccomp_notif *call, size_t index, void *bytes, size_t size)
{
	struct reader reader = {.pid = (pid_t)call->pid};

	for (size_t i = 0; i < size; i++)
		TRY(read_byte(&reader, argument(call, index) + i, (char *)bytes + i));
	return 0;
}

int peek_text(struct arena *arena, const struct seccomp_notif *call, size_t index,
	      const char **text)
{
	return read_text(arena, &(struct reader){.pid = (pid_t)call->pid}, argument(call, index),
			 &(size_t){0}, text);
}

static int read_arguments(struct arena *arena, const struct seccomp_notif *call, size_t most,
			  text_list *arguments)
{
	const size_t width = call->data.arch & __AUDIT_ARCH_64BIT ? 8 : 4;
	struct reader pointers = {.pid = (pid_t)call->pid};
	struct reader texts = {.pid = (pid_t)call->pid};
	size_t total = 0;

	for (uint64_t at = argument(call, is_execveat(call) ? 2 : 1); at && arguments->count < most;
	     at += width) {
		union {
			char bytes[8];
			uint64_t wide;
			uint32_t narrow;
		} pointer = {0};
		const char *text = NULL;

		for (size_t i = 0; i < width; i++)
			TRY(read_byte(&pointers, at + i, &pointer.bytes[i]));
		if (!pointer.wide)
			break;
		total += width;
		TRY(read_text(arena, &texts, width == 8 ? pointer.wide : pointer.narrow, &total,
			      &text));
		LIST_ADD(arena, *arguments, text);
	}
	return 0;
}

/* PATH as the caller sees it, by way of the host's /proc, which is the working directory. */
static const char *as_seen(struct arena *arena, const struct seccomp_notif *call, const char *path)
{
	int directory = is_execveat(call) ? (int)call->data.args[0] : AT_FDCWD;

	if (text_after(path, "/proc/self/"))
		return arena_format(arena, "%u/%s", call->pid, text_after(path, "/proc/self/"));
	if (text_after(path, "/dev/fd/"))
		return arena_format(arena, "%u/%s", call->pid, text_after(path, "/dev/"));
	if (path[0] == '/')
		return path;
	if (directory == AT_FDCWD)
		return arena_format(arena, "%u/cwd/%s", call->pid, path);
	return arena_format(arena, "%u/fd/%d%s%s", call->pid, directory, *path ? "/" : "", path);
}

int peek_program(struct arena *arena, const struct seccomp_notif *call,
		 struct exec_attempt *attempt)
{
	text_list first = {0};
	const char *path = "";
	struct stat status;

	TRY(peek_text(arena, call, is_execveat(call), &path));
	TRY(read_arguments(arena, call, 1, &first));
	attempt->names[0] = basename(path);
	attempt->names[1] = first.count ? basename(first.items[0]) : "";
	attempt->names[1] += attempt->names[1][0] == '-'; /* As a login shell has. */
	if (stat(as_seen(arena, call, path), &status) == 0)
		attempt->file =
			(struct file_identity){.device = status.st_dev, .inode = status.st_ino};
	return 0;
}

int peek_arguments(struct arena *arena, const struct seccomp_notif *call,
		   struct exec_attempt *attempt)
{
	text_list all = {0};

	TRY(read_arguments(arena, call, SIZE_MAX, &all));
	if (all.count > 0)
		attempt->arguments = (text_list){.items = all.items + 1, .count = all.count - 1};
	return 0;
}
