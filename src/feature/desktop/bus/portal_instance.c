#include "feature/desktop/bus/portal_instance.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/fd.h"
#include "feature/desktop/bus/bus.h"
#include "feature/desktop/bus/send.h"
#include "helper/helper.h"
#include "ops/lease_portal.h"
#include "run/launcher.h"

void portal_wake(struct facts *facts)
{
	static const struct dbus_call call = {
		.destination = "org.freedesktop.portal.Documents",
		.object = "/org/freedesktop/portal/documents",
		.method = "org.freedesktop.portal.Documents.GetMountPoint"};
	struct error ignored;

	if (portal_facts_to_fill(facts)->is_installed &&
	    dbus_send(&facts->arena, &call, NULL, &ignored) == 0)
		probe_portal(facts);
}

/*
 * Portals find the sandbox's PID namespace through a process that they may look into, which init is
 * not. PROCESS is a pidfd of the command.
 */
static int show_command(const struct plan *plan, int process, struct error *err)
{
	static const char key[] = "\nPid:";
	AUTO_ARENA struct arena arena = {0};
	const char *text = fd_read_file(
		&arena, arena_format(&arena, "/proc/self/fdinfo/%d", process), 1 << 16, NULL);
	const char *line = text ? strstr(text, key) : NULL;

	if (!line)
		return error_set(err, ESRCH, "cannot find the command's PID");
	TRY(lease_save_instance(bus_plan(plan)->instance, err));
	return lease_describe_instance(bus_plan(plan)->instance,
				       (pid_t)strtol(line + strlen(key), NULL, 10), err);
}

static int show_init(void *instance, int socket, struct error *err)
{
	return lease_restore_instance(instance, err);
}

/* The first two come before the command starts. The last is in the loop, and waits for nothing. */
int portal_hear(struct launcher *launcher, struct message *message, struct error *err)
{
	const char *instance = bus_plan(launcher->plan)->instance;

	if (message->type == INIT_BUILT && instance)
		return lease_describe_instance(instance, launcher->sandbox.init, err);
	if (message->type == INIT_PROCESS)
		return show_command(launcher->plan, message->fd, err);
	/* Newer portals refuse a sandbox whose process is gone, and other commands may run on. */
	if (message->type == INIT_EXITED && !launcher->job.has_exited &&
	    launcher->plan->spec.shows_command)
		helper_start(&(struct helper_job){.role = ROLE_LEASE,
						  .serve = show_init,
						  .argument = (void *)instance,
						  .group = &launcher->helpers},
			     NULL, err);
	return 0;
}
