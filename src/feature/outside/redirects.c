#include "feature/outside/redirects.h"

#include <errno.h>

#include "base/clock.h"
#include "feature/network/network.h"

enum {
	TRY_AGAIN_MS = 1000
};

static bool leads_inside(const struct plan *plan, int port)
{
	LIST_EACH(published, relay_plan(plan)->published)
		if (published->outside == port && published->inside == port)
			return true;
	return plan->spec.host_network;
}

int redirects_open(struct redirects *redirects, int port, const char *origin, struct error *err)
{
	size_t place = 0;

	if (leads_inside(redirects->launcher->plan, port))
		return 0;
	while (place < redirects->count && redirects->open[place].port != port)
		place++;
	if (place == MOST_REDIRECTS)
		return error_set(err, EMFILE, "%s: %d ports are published already", origin,
				 MOST_REDIRECTS);
	if (place == redirects->count) {
		TRY(network_publish(
			redirects->launcher,
			&(struct published_port){.outside = port, .inside = port, .origin = origin},
			err));
		redirects->count++;
	}
	redirects->open[place] = (struct redirect){
		.port = port, .ends_at = clock_milliseconds() + REDIRECT_LIFETIME_MS};
	return 0;
}

static int close_old(void *self, struct error *err)
{
	struct redirects *redirects = self;

	for (size_t i = redirects->count; i-- > 0;) {
		struct redirect *redirect = &redirects->open[i];

		if (clock_until(redirect->ends_at) > 0)
			continue;
		if (network_withdraw(redirects->launcher, redirect->port, err) == -EAGAIN)
			redirect->ends_at = clock_milliseconds() + TRY_AGAIN_MS;
		else
			*redirect = redirects->open[--redirects->count];
	}
	return 0;
}

void redirects_watch(struct redirects *redirects, struct loop *loop)
{
	for (size_t i = 0; i < redirects->count; i++)
		loop_at(loop, redirects->open[i].ends_at, close_old, redirects);
}
