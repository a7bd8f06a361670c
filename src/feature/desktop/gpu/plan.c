/* --gpu. */
#include <errno.h>

#include "feature/desktop/gpu/gpu.h"

int plan_gpu(struct planner *planner, const char *origin)
{
	const struct gpu_facts *gpu = gpu_facts(planner->facts);

	if (gpu->devices.count == 0) {
		error_set(planner->err, ENODEV, "%s: there is no /dev/dri and no /dev/nvidia*",
			  origin);
		error_remedy(planner->err, "load the GPU's driver, or write --try gpu");
		return error_classify(planner->err, ERROR_ABSENT);
	}
	LIST_EACH(device, gpu->devices)
		planner_share(planner, device,
			      (struct mount_op){.target = device->path,
						.read_only = true,
						.bind.devices = true,
						.origin = origin});
	LIST_EACH(directory, gpu->descriptions) {
		planner_repeat_links(planner, directory, origin);
		planner_mount(planner, (struct mount_op){.kind = MOUNT_BIND,
							 .rank = RANK_DEFAULT,
							 .target = directory->path,
							 .bind.source = directory->path,
							 .read_only = true,
							 .is_directory = true,
							 .origin = origin});
	}
	return 0;
}
