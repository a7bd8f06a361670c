/* What older kernels cannot do. A test does not skip there: it sees that fortify owns up to it. */
#pragma once

#include <stdbool.h>

enum kernel_feature {
	KERNEL_TRUNCATE_RULE,
	KERNEL_SCOPES,
	KERNEL_SOCKET_RULE,
	KERNEL_TMPFS_ID_MAPS,
	KERNEL_PEER_PIDFD,
	KERNEL_TMPFS_ATTRIBUTES,
};

/*
 * Also checks that `fortify doctor`, and `fortify explain` with these OPTIONS, say that the feature
 * is missing exactly if it is.
 */
bool kernel_has(enum kernel_feature feature, const char *options);
