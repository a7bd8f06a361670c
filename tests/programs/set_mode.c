/*
 * set_mode OCTAL: makes a file of that mode in the working directory in each way that Linux has,
 * and names it after the way.
 */
#include <fcntl.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
	FCHMODAT2 = 452
};

static const char *made(const char *name)
{
	close(open(name, O_WRONLY | O_CREAT, 0600));
	return name;
}

static void link_unnamed(long mode)
{
	char path[32];

	snprintf(path, sizeof(path), "/proc/self/fd/%d", open(".", O_WRONLY | O_TMPFILE, mode));
	if (linkat(AT_FDCWD, path, AT_FDCWD, "tmpfile", AT_SYMLINK_FOLLOW) < 0)
		made("tmpfile");
}

#ifdef __x86_64__
static void chmod32(long mode)
{
	char *low = mmap(NULL, 16, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_32BIT,
			 -1, 0);
	int number = 15;

	snprintf(low, 16, "%s", made("chmod32"));
	__asm__ volatile("int $0x80"
			 : "+a"(number)
			 : "b"(low), "c"(mode)
			 : "memory", "r8", "r9", "r10", "r11");
}
#endif

int main(int count, char **arguments)
{
	const long mode = count > 1 ? strtol(arguments[1], NULL, 8) : 0;
	const struct open_how how = {.flags = O_WRONLY | O_CREAT, .mode = (__u64)mode};

	syscall(SYS_openat, AT_FDCWD, "openat", O_WRONLY | O_CREAT, mode);
	syscall(SYS_openat2, AT_FDCWD, "openat2", &how, sizeof(how));
	syscall(SYS_mknodat, AT_FDCWD, "mknodat", S_IFREG | mode, 0);
	syscall(SYS_fchmod, open(made("fchmod"), O_RDONLY), mode);
	syscall(SYS_fchmodat, AT_FDCWD, made("fchmodat"), mode);
	syscall(FCHMODAT2, AT_FDCWD, made("fchmodat2"), mode, 0);
	link_unnamed(mode);
#ifdef __x86_64__
	syscall(SYS_open, "open", O_WRONLY | O_CREAT, mode);
	syscall(SYS_creat, "creat", mode);
	syscall(SYS_mknod, "mknod", S_IFREG | mode, 0);
	syscall(SYS_chmod, made("chmod"), mode);
	chmod32(mode);
#endif
	/* Without O_CREAT, the mode may hold anything. */
	return syscall(SYS_openat, AT_FDCWD, "fchmod", O_RDONLY, mode) < 0;
}
