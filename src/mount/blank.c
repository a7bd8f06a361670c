/* The empty file and directory that lie on what is hidden. */
#include <errno.h>
#include <fcntl.h>
#include <sys/capability.h>
#include <sys/stat.h>
#include <unistd.h>

#include "mount/builder.h"

/* An overlay lets no one do more than its maker could. It takes two layers, and the blanks go in
 * the last, whose attributes it need not read. */
static int make_powerless_overlay(void)
{
	static const char *const settings[] = {"userxattr", NULL, "lowerdir", "no-blanks:blanks",
					       NULL};
	static const cap_value_t powers[] = {CAP_DAC_OVERRIDE, CAP_DAC_READ_SEARCH};
	cap_t held = cap_get_proc();
	cap_t fewer = cap_dup(held);
	AUTO_CLOSE int overlay = -1;

	if (cap_set_flag(fewer, CAP_EFFECTIVE, COUNT_OF(powers), powers, CAP_CLEAR) == 0 &&
	    cap_set_proc(fewer) == 0) {
		overlay = filesystem_create("overlay", settings, FILESYSTEM_INERT);
		if (cap_set_proc(held) < 0)
			fd_close(&overlay);
	}
	cap_free(fewer);
	cap_free(held);
	return fd_take(&overlay);
}

/* Mode 0 does not stop a root with power over files. Without overlayfs it reads them, as empty. */
static void close_to_root(int scaffold)
{
	AUTO_CLOSE int overlay = fchdir(scaffold) < 0 || mkdirat(scaffold, "no-blanks", 0700) < 0
					 ? -1
					 : make_powerless_overlay();

	if (overlay >= 0)
		move_mount(overlay, "", scaffold, "blanks", MOVE_MOUNT_F_EMPTY_PATH);
}

const char *blank_make(struct builder *builder, bool is_directory)
{
	static const char *const names[] = {"blanks/file", "blanks/directory"};
	const int scaffold = builder->scaffold.fd;

	if (mkdirat(scaffold, "blanks", 0700) < 0)
		return errno == EEXIST ? names[is_directory] : NULL;
	if (mknodat(scaffold, names[0], S_IFREG, 0) < 0 || mkdirat(scaffold, names[1], 0) < 0)
		return NULL;
	if (ids_override_modes(&builder->spec->ids))
		close_to_root(scaffold);
	return names[is_directory];
}
