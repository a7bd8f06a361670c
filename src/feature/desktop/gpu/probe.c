/* The graphics devices, and the directories in which libdrm, Mesa and NVIDIA's driver read of them.
 */
#include <fcntl.h>
#include <sys/stat.h>

#include "base/fd.h"
#include "base/path.h"
#include "feature/desktop/gpu/gpu.h"
#include "probe/resolve.h"

static text_list list_paths(struct arena *arena, const char *directory, const char *prefix)
{
	text_list paths = fd_list_directory(arena, AT_FDCWD, directory, prefix);

	LIST_EACH(path, paths)
		*path = path_join(arena, directory, *path);
	return paths;
}

static void add_description(struct facts *facts, const char *path)
{
	struct host_path found = resolve_path(&facts->arena, path);

	if (S_ISDIR(found.mode))
		LIST_ADD(&facts->arena, gpu_facts_to_fill(facts)->descriptions, found);
}

static void add_devices(struct facts *facts, const char *prefix)
{
	text_list paths = list_paths(&facts->arena, "/dev", prefix);

	LIST_EACH(path, paths) {
		struct host_path found = resolve_path(&facts->arena, *path);

		if (!found.error)
			LIST_ADD(&facts->arena, gpu_facts_to_fill(facts)->devices, found);
	}
}

int probe_gpu(const struct policy *policy, struct facts *facts, struct error *err)
{
	/* The first three hold only links, which lead nowhere for other devices. */
	static const char *const fixed[] = {"/sys/dev/char", "/sys/class/drm",
					    "/sys/bus/pci/devices", "/run/opengl-driver",
					    "/run/opengl-driver-32"};
	struct arena *arena = &facts->arena;
	text_list cards = list_paths(arena, "/sys/class/drm", "");
	text_list modules = list_paths(arena, "/sys/module", "nvidia");

	add_devices(facts, "dri");
	add_devices(facts, "nvidia");
	for (size_t i = 0; i < COUNT_OF(fixed); i++)
		add_description(facts, fixed[i]);
	LIST_EACH(card, cards)
		add_description(facts, path_join(arena, *card, "device"));
	LIST_EACH(module, modules)
		add_description(facts, *module);
	return 0;
}
