/*
 * Chooses the PIDs of a sandbox with --tray. Who may own a bus name may also talk to whoever has
 * it, so the names that are made from these PIDs must be no one else's. A desktop's programs do not
 * have PIDs below 300: those are used up while the machine boots, and never given out again.
 */
#include <fcntl.h>

#include "base/fd.h"
#include "feature/desktop/bus/bus.h"

enum {
	FIRST_PID = 40 /* Above those of the first processes of Flatpak's sandboxes. */
};

_Static_assert(FIRST_PID + TRAY_BLOCK_COUNT * TRAY_PID_COUNT <= 300, "the kernel's RESERVED_PIDS");

/* A directory takes only read locks, which do not exclude each other. So look for another. */
static bool reserve(int directory, int block)
{
	struct flock own = {.l_type = F_RDLCK, .l_start = block, .l_len = 1};
	struct flock other = {.l_type = F_WRLCK, .l_start = block, .l_len = 1};

	if (fcntl(directory, F_OFD_SETLK, &own) == 0 &&
	    fcntl(directory, F_OFD_GETLK, &other) == 0 && other.l_type == F_UNLCK)
		return true;
	own.l_type = F_UNLCK;
	fcntl(directory, F_OFD_SETLK, &own);
	return false;
}

void probe_tray(struct facts *facts)
{
	const struct host_path *runtime = &bus_facts_to_fill(facts)->runtime_directory;
	AUTO_CLOSE int directory =
		open(runtime->error ? "/tmp" : runtime->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	for (int block = 0; block < TRAY_BLOCK_COUNT; block++) {
		if (!reserve(directory, block))
			continue;
		bus_facts_to_fill(facts)->tray_pid = FIRST_PID + block * TRAY_PID_COUNT;
		fd_take(&directory); /* The lock lasts as long as the launcher. */
		return;
	}
}
