#include "feature/desktop/bus/portal_instance.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/fd.h"
#include "feature/desktop/bus/send.h"
#include "ops/lease.h"
#include "probe/probe.h"

void portal_wake(struct facts *facts)
{
	static const struct dbus_call call = {"org.freedesktop.portal.Documents",
					      "/org/freedesktop/portal/documents",
					      "org.freedesktop.portal.Documents.GetMountPoint"};
	struct error ignored;

	if (facts->portal.is_installed && dbus_send(&facts->arena, &call, NULL, &ignored) == 0)
		probe_portal(facts);
}

int portal_show_command(const struct plan *plan, int process, struct error *err)
{
	static const char key[] = "\nPid:";
	AUTO_ARENA struct arena arena = {0};
	const char *text = fd_read_file(
		&arena, arena_format(&arena, "/proc/self/fdinfo/%d", process), 1 << 16, NULL);
	const char *line = text ? strstr(text, key) : NULL;

	if (!line)
		return error_set(err, ESRCH, "cannot find the command's PID");
	return lease_describe_instance(plan->proxy.instance,
				       (pid_t)strtol(line + strlen(key), NULL, 10), err);
}
