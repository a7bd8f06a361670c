#include "harness/kernel.h"

#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/kernel.h"
#include "harness/shell.h"

static const struct {
	int landlock_abi;
	const char *release;
	const char *check; /* Its name in doctor. */
	const char *words; /* Of explain. */
} features[] = {
	[KERNEL_TRUNCATE_RULE] = {.landlock_abi = 3,
				  .release = "",
				  .check = "passed-files",
				  .words = "without Landlock 3"},
	[KERNEL_SCOPES] = {.landlock_abi = 6,
			   .release = "",
			   .check = "landlock",
			   .words = "lacks Landlock's scopes"},
	[KERNEL_SOCKET_RULE] = {.landlock_abi = 9,
				.release = "",
				.check = "hide-sockets",
				.words = "without Landlock 9"},
	[KERNEL_TMPFS_ID_MAPS] = {.landlock_abi = 0,
				  .release = "6.3",
				  .check = "tmpfs-id-mapping",
				  .words = "cannot ID-map"},
	[KERNEL_PEER_PIDFD] = {.landlock_abi = 0,
			       .release = "6.5",
			       .check = "control-socket",
			       .words = "before Linux 6.5"},
	[KERNEL_TMPFS_ATTRIBUTES] = {.landlock_abi = 0,
				     .release = "6.6",
				     .check = "scratch",
				     .words = "before Linux 6.6"},
};

bool kernel_has(enum kernel_feature feature, const char *options)
{
	long abi = syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
	struct utsname system;

	cr_assert_eq(uname(&system), 0);

	const bool has = (abi < 0 ? 0 : abi) >= features[feature].landlock_abi &&
			 strverscmp(system.release, features[feature].release) >= 0;
	const char *plan = succeeds(format("fortify explain %s", options));

	cr_expect_eq(!strstr(plan, features[feature].words), has, "%s\nshould %ssay: %s", plan,
		     has ? "not " : "", features[feature].words);
	prints(format("fortify doctor --json | jq '.checks[] | select(.name == \"%s\").ok'",
		      features[feature].check),
	       has ? "true" : "false");
	return has;
}
