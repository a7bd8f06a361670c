#include "proxy/confine.h"

#include <linux/nsfs.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>

#include "base/fd.h"
#include "base/process.h"
#include "ns/helper_link.h"
#include "ns/ids.h"

/* The helper stays out of the PID namespace, so nothing in the sandbox can see it. */
int confine_join_owner(int namespace, struct error *err)
{
	AUTO_CLOSE int owner = ioctl(namespace, NS_GET_USERNS);

	if (owner < 0 || setns(owner, CLONE_NEWUSER) < 0)
		return error_errno(err, "cannot enter the sandbox's user namespace");
	return 0;
}

/* A change of IDs can make a process dumpable again. */
int confine_take_ids(const struct spec_ids *ids, int socket, struct error *err)
{
	TRY(ids_assume(ids, err));
	if (prctl(PR_SET_DUMPABLE, 0) < 0)
		return error_errno(err, "cannot protect a helper process");
	return process_die_with_parent(socket, err);
}

int confine_join_sandbox(int link, const struct spec_ids *ids, struct error *err)
{
	for (bool is_first = true;; is_first = false) {
		AUTO_MESSAGE struct message message;

		TRY(message_receive(link, messages_to_helper, PHASE_JOINING, &message, err));
		if (message.type == LINK_JOIN)
			return confine_take_ids(ids, link, err);
		if (is_first)
			TRY(confine_join_owner(message.fd, err));
		if (setns(message.fd, 0) < 0)
			return error_errno(err, "cannot enter the sandbox's namespaces");
	}
}
