/* --gpu. The test's own /dev and /sys hold the nodes and directories that a GPU's driver would. */
#include "harness/shell.h"

SUITE(gpu);

static void replace_dev_and_sys(void)
{
	as_root("mount -t tmpfs tmpfs /sys; mkdir /run/dev; mount -t tmpfs tmpfs /run/dev\n"
		"cp -a /dev/{null,zero,full,random,urandom,tty} /run/dev; mount --bind /run/dev /dev");
}

Test(gpu, its_nodes_and_descriptions_are_shared_and_no_others)
{
	const char *look = "sh -c 'head -c1 /dev/dri/renderD128 /dev/nvidia0 >/dev/null &&"
			   "cat /sys/dev/char/226:128/device/vendor /sys/module/nvidia/version'";

	replace_dev_and_sys();
	as_root("mkdir /dev/dri; cp -a /dev/zero /dev/dri/renderD128; cp -a /dev/zero /dev/nvidia0\n"
		"cd /sys; mkdir -p devices/pci0/{gpu/drm/renderD128,disk} class/drm dev/char module/nvidia\n"
		"echo 0x1002 >devices/pci0/gpu/vendor; echo 550 >module/nvidia/version\n"
		"ln -s ../../../gpu devices/pci0/gpu/drm/renderD128/device\n"
		"ln -s ../../devices/pci0/gpu/drm/renderD128 class/drm/\n"
		"ln -s ../../devices/pci0/gpu/drm/renderD128 dev/char/226:128");
	fails(format("fortify exec %s", look), "No such file");
	prints(format("fortify exec --gpu %s", look), "0x1002\n550");
	prints("fortify exec --gpu ls /sys/devices/pci0", "gpu");
}

Test(gpu, a_missing_one_is_an_error_unless_only_tried)
{
	replace_dev_and_sys();
	refuses("fortify exec --gpu true", "no /dev/dri");
	prints("fortify exec --try gpu echo on", "on");
}
