/* For LD_PRELOAD: a tcgetattr() that asks the kernel with TCGETS2, as that of glibc 2.42 does. */
#include <asm/termbits.h>
#include <string.h>
#include <sys/ioctl.h>

int tcgetattr(int fd, void *modes);

/* The C library's structure starts as the kernel's older one does, and so does the newer one. */
int tcgetattr(int fd, void *modes)
{
	struct termios2 answer;

	if (ioctl(fd, TCGETS2, &answer) < 0)
		return -1;
	memcpy(modes, &answer, sizeof(struct termios));
	return 0;
}
