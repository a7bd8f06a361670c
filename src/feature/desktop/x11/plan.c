/* --x11. */
#include <errno.h>
#include <string.h>

#include "feature/desktop/x11/x11.h"

#define AUTHORITY_DIRECTORY "/run/fortify/x11"
#define AUTHORITY_INSIDE AUTHORITY_DIRECTORY "/Xauthority"

/*
 * One entry: the wildcard family, which outlives a new host name, then the address and the display
 * (both empty, so any), the scheme and the cookie, each after a 16-bit big-endian length.
 */
void planner_copy_x11_cookie(struct planner *planner, const char *origin)
{
	static const char start[] = "\xff\xff\0\0\0\0\0\x12MIT-MAGIC-COOKIE-1";
	const struct x11_facts *x11 = x11_facts(planner->facts);
	char *entry = arena_alloc(planner->arena, sizeof(start) + 1 + x11->cookie_size);
	char *end = mempcpy(entry, start, sizeof(start) - 1);

	*end++ = (char)(x11->cookie_size >> 8);
	*end++ = (char)x11->cookie_size;
	end = mempcpy(end, x11->cookie, x11->cookie_size);
	/* xauth puts its lock beside the file. */
	planner_mount(planner, (struct mount_op){.kind = MOUNT_TMPFS,
						 .rank = RANK_DEFAULT,
						 .target = AUTHORITY_DIRECTORY,
						 .tmpfs.mode = 0700,
						 .origin = origin});
	planner_secret(planner, AUTHORITY_INSIDE, entry, (size_t)(end - entry), origin);
	planner_variable(planner, "XAUTHORITY", AUTHORITY_INSIDE, origin);
}

int planner_need_display(struct planner *planner, const char *origin)
{
	const char *remedy = "run this in an X11 or Xwayland session, or set DISPLAY, as in :0";
	const struct x11_facts *x11 = x11_facts(planner->facts);

	if (!x11->display) {
		error_set(planner->err, ENOENT, "%s: DISPLAY is not set", origin);
	} else if (!x11->is_understood) {
		error_set(planner->err, EINVAL, "%s: DISPLAY=%s is no display of this machine",
			  origin, x11->display);
	} else if (!x11->over_tcp) {
		return planner_need_server(planner, &x11->socket, origin, remedy);
	} else if (!planner->plan->spec.host_network) {
		error_set(planner->err, ENETUNREACH,
			  "%s: DISPLAY=%s is reached over a network, and the sandbox has none",
			  origin, x11->display);
		remedy = "add --net";
	} else {
		return 0;
	}
	error_remedy(planner->err, "%s", remedy);
	return error_classify(planner->err, ERROR_ABSENT);
}

static int share_display(struct planner *planner, const char *origin)
{
	const struct x11_facts *x11 = x11_facts(planner->facts);
	struct arena *arena = planner->arena;

	TRY(planner_need_display(planner, origin));
	/* A cookie could not be taken back from another UID, and an entry in the host list can. */
	if (planner_has_other_uid(planner) && !x11->over_tcp)
		LIST_ADD(arena, planner->plan->host.ops,
			 (struct host_op){.kind = HOST_X11_USER,
					  .path = x11->socket.path,
					  .authority = x11->authority,
					  .display = x11->number,
					  .origin = origin});
	else if (x11->cookie)
		planner_copy_x11_cookie(planner, origin);
	if (x11->over_tcp) {
		planner_variable(planner, "DISPLAY", x11->display, origin);
		return 0;
	}
	planner_mount(planner, (struct mount_op){.kind = MOUNT_TMPFS,
						 .rank = RANK_DEFAULT,
						 .target = X11_SOCKETS,
						 .tmpfs.mode = 01777,
						 .origin = origin});
	planner_share_socket(planner, &x11->socket,
			     arena_format(arena, X11_SOCKETS "/X%d", x11->inside_number), origin);
	planner_variable(planner, "DISPLAY",
			 arena_format(arena, ":%d%s", x11->inside_number, x11->screen), origin);
	return 0;
}

int plan_x11(struct planner *planner, const char *origin)
{
	const struct setting *mode = policy_get(planner->policy, OPTION_X11_MODE);

	if (policy_x11_mode(planner->policy) != X11_SHARED)
		TRY(plan_private_x11(planner,
				     mode ? policy_describe(planner->arena, mode) : origin));
	else
		TRY(share_display(planner, origin));
	if (!plan_variable(planner->plan, "XDG_SESSION_TYPE"))
		planner_variable(planner, "XDG_SESSION_TYPE", "x11", origin);
	return 0;
}
