#include "policy/option.h"

#include "base/text.h"
#include "policy/value.h"

/* clang-format off */
const struct option option_table[OPTION_COUNT] = {
	[OPTION_RO] = {"ro", SHAPE_LIST, "PATH", value_path,
		"share a host path, read-only", .names_host_path = true, .heading = "Files"},
	[OPTION_RW] = {"rw", SHAPE_LIST, "PATH", value_path,
		"share a host path, writable", .names_host_path = true},
	[OPTION_DEVICE] = {"device", SHAPE_LIST, "PATH", value_path,
		"share a device, or a directory of devices", .names_host_path = true},
	[OPTION_RO_AT] = {"ro-at", SHAPE_PAIRS, "SRC DEST", value_path,
		"share SRC at DEST, read-only", .names_place = true, .names_host_path = true},
	[OPTION_RW_AT] = {"rw-at", SHAPE_PAIRS, "SRC DEST", value_path,
		"share SRC at DEST, writable", .names_place = true, .names_host_path = true},
	[OPTION_TMPFS] = {"tmpfs", SHAPE_LIST, "DIR", value_path,
		"make an empty, writable directory in memory", .names_place = true},
	[OPTION_SYMLINK] = {"symlink", SHAPE_PAIRS, "TARGET LINK", value_path,
		"make a symbolic link", .names_place = true},
	[OPTION_ROOT] = {"root", SHAPE_VALUE, "DIR", value_path,
		"take the system directories from an unpacked image", .names_host_path = true},
	[OPTION_HOME] = {"home", SHAPE_VALUE, "DIR", value_path,
		"keep $HOME in this host directory (made if missing)", .names_host_path = true},

	[OPTION_CHDIR] = {"chdir", SHAPE_VALUE, "DIR", value_path,
		"start in this directory", .names_place = true, .heading = "Process"},
	[OPTION_ENV] = {"env", SHAPE_LIST, "NAME[=VALUE]", value_variable,
		"set a variable, or pass yours"},
	[OPTION_HOSTNAME] = {"hostname", SHAPE_VALUE, "NAME", value_hostname,
		"set the host name"},
	[OPTION_KEEP_FD] = {"keep-fd", SHAPE_LIST, "N", value_descriptor,
		"pass descriptor N on"},
	[OPTION_NEW_SESSION] = {"new-session", SHAPE_SWITCH, NULL, NULL,
		"give the command no controlling terminal", .alias = "force-new-session"},
	[OPTION_LINGER] = {"linger", SHAPE_VALUE, "DURATION", value_duration,
		"wait this long for leftover processes (30, 1.5s, 5m)"},

	[OPTION_NET] = {"net", SHAPE_SWITCH, NULL, NULL,
		"share the host's network", .heading = "Network"},

	[OPTION_WAYLAND] = {"wayland", SHAPE_SWITCH, NULL, NULL,
		"share the Wayland compositor", .heading = "Desktop"},
	[OPTION_PULSE] = {"pulse", SHAPE_SWITCH, NULL, NULL,
		"share PulseAudio (or pipewire-pulse)"},

	[OPTION_USERNS] = {"userns", SHAPE_SWITCH, NULL, NULL,
		"allow nested namespaces, but no mounting (browsers)", .heading = "System calls"},
	[OPTION_NEST] = {"nest", SHAPE_SWITCH, NULL, NULL,
		"allow nested namespaces and mounting (other sandboxes)"},
	[OPTION_DEVEL] = {"devel", SHAPE_SWITCH, NULL, NULL,
		"allow debuggers and profilers"},
	[OPTION_MULTIARCH] = {"multiarch", SHAPE_SWITCH, NULL, NULL,
		"allow 32-bit programs"},
};
/* clang-format on */

const struct option *option_find(const char *name)
{
	for (const struct option *option = option_table; option < option_table + OPTION_COUNT;
	     option++)
		if (text_equal(option->name, name) || text_equal(option->alias, name))
			return option;
	return NULL;
}

const struct option *option_find_letter(char letter)
{
	for (size_t i = 0; letter && i < OPTION_COUNT; i++)
		if (option_table[i].letter == letter)
			return &option_table[i];
	return NULL;
}
