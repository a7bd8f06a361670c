/* Fence's rules on commands. */
#include <string.h>

#include "base/pattern.h"
#include "base/text.h"
#include "tool/import/importer.h"

#define DEFAULT_DENIALS                                                                            \
	"shutdown,reboot,halt,poweroff,init 0,init 6,systemctl poweroff,systemctl reboot,"         \
	"systemctl halt,insmod,rmmod,modprobe,kexec,mkfs,mkfs.ext2,mkfs.ext3,mkfs.ext4,mkfs.xfs,"  \
	"mkfs.btrfs,mkfs.vfat,mkfs.ntfs,fdisk,parted,dd if=,docker run -v /:/*,"                   \
	"docker run --privileged,chroot,unshare,nsenter"

int import_commands(struct importer *importer, const cJSON *commands)
{
	struct arena *arena = importer->arena;
	struct error *err = importer->err;
	bool uses_defaults = importer->format == IMPORT_FENCE;
	const char *enforcement = NULL;
	text_list denied = {0};
	text_list allowed = {0};
	text_list shared = {0};

	TRY(json_get_bool(commands, "useDefaults", &uses_defaults, err));
	TRY(json_get_text(arena, commands, "runtimeExecPolicy", &enforcement, err));
	TRY(json_get_texts(arena, commands, "deny", &denied, err));
	TRY(json_get_texts(arena, commands, "allow", &allowed, err));
	TRY(json_get_texts(arena, commands, "acceptSharedBinaryCannotRuntimeDeny", &shared, err));
	if (uses_defaults)
		import_list(importer, &denied, DEFAULT_DENIALS);
	LIST_EACH(rule, denied)
		if (strchr(*rule, ' ') && !text_equal(enforcement, "argv"))
			import_remark(
				importer,
				"command: rules with arguments hold for every process, as with \"runtimeExecPolicy\": \"argv\"");
	/* Fence's words have no wildcards. */
	LIST_EACH(rule, allowed)
		*rule = pattern_escape(arena, *rule);
	TRY(import_add_all(importer, OPTION_DENY_EXEC, &denied));
	TRY(import_add_all(importer, OPTION_ALLOW_EXEC, &allowed));
	return import_add_all(importer, OPTION_ACCEPT_SHARED_BINARY, &shared);
}

/* Fence looks at the section only if it names a host. */
int import_ssh(struct importer *importer, const cJSON *ssh)
{
	text_list hosts = {0};

	TRY(json_get_texts(importer->arena, ssh, "allowedHosts", &hosts, importer->err));
	TRY(json_get_texts(importer->arena, ssh, "deniedHosts", &hosts, importer->err));
	if (hosts.count == 0)
		return 0;
	import_remark(
		importer,
		"ssh: its hosts and commands cannot be told apart, so ssh is refused altogether");
	return import_add(importer, OPTION_DENY_EXEC, "ssh");
}
