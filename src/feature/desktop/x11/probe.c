/* Reads DISPLAY as libxcb would: [PROTOCOL/][HOST]:NUMBER[.SCREEN]. */
#include <X11/Xauth.h>
#include <string.h>
#include <sys/socket.h>

#include "base/fd.h"
#include "base/socket.h"
#include "base/text.h"
#include "feature/desktop/x11/x11.h"
#include "ops/xauth.h"
#include "probe/resolve.h"

enum {
	LARGEST_DISPLAY = 59535, /* Its TCP port is 6000 more. */
	UNUSED_DISPLAYS = 40000,
};

/*
 * With the host's network, libxcb finds the server's abstract socket first, is refused by Landlock,
 * and gives up. So the display gets a number that no server of the host has.
 */
int probe_unused_display(struct facts *facts)
{
	for (int number = UNUSED_DISPLAYS;; number++) {
		AUTO_CLOSE int taken =
			socket_connect(arena_format(&facts->arena, "@/tmp/.X11-unix/X%d", number),
				       SOCK_STREAM | SOCK_NONBLOCK);

		if (taken < 0)
			return number;
	}
}

static bool parse_display(struct arena *arena, struct x11_facts *x11)
{
	static const char *const local[] = {"",		 "unix",      "unix/",
					    "localhost", "127.0.0.1", "tcp/localhost"};
	const char *colon = strrchr(x11->display, ':');
	int64_t number = 0;

	if (!colon)
		return false;
	x11->screen = strchrnul(colon, '.');
	if (!text_to_number(arena_copy(arena, colon + 1, (size_t)(x11->screen - colon) - 1),
			    LARGEST_DISPLAY, &number))
		return false;
	x11->number = x11->inside_number = (int)number;

	const char *host = arena_copy(arena, x11->display, (size_t)(colon - x11->display));

	x11->over_tcp = *host && !text_after(host, "unix");
	return text_find(&(text_list){.items = (const char **)local, .count = COUNT_OF(local)},
			 host);
}

static void find_display(const struct policy *policy, struct facts *facts)
{
	struct x11_facts *x11 = x11_facts_to_fill(facts);
	struct arena *arena = &facts->arena;
	const char *authority = XauFileName();

	x11->display = facts_nonempty_variable(facts, "DISPLAY");
	x11->is_understood = x11->display && parse_display(arena, x11);
	if (!x11->is_understood)
		return;
	x11->authority = authority ? resolve_typed(facts, authority).path : "";
	x11->socket = probe_socket(facts, arena_format(arena, "/tmp/.X11-unix/X%d", x11->number));
	if (policy_get(policy, OPTION_NET))
		x11->inside_number = probe_unused_display(facts);
}

void probe_x11(const struct policy *policy, struct facts *facts)
{
	struct x11_facts *x11 = x11_facts_to_fill(facts);

	find_display(policy, facts);
	if (policy_x11_mode(policy) != X11_SHARED)
		probe_private_x11(policy, facts);
	else if (x11->is_understood)
		x11->cookie = xauth_find_cookie(&facts->arena, x11->number, &x11->cookie_size);
}
