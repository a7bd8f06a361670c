/* What a grant or a revocation of --allow-host, --host-port or --publish comes to. */
#pragma once

#include "feature/network/relay.h"

/* POLICY has all that was granted so far. Returns 1 if the sandbox has SETTING already. */
int grant_network_check(const struct policy *policy, const struct plan *plan,
			const struct setting *setting, struct error *err);
/* It holds once the NETWORK awaits no change. */
int grant_network_send(struct network *network, const struct setting *setting, struct error *err);

/* The same for taking it back. Fails if POLICY does not have it. */
int grant_network_revoke(const struct policy *policy, struct network *network,
			 const struct setting *setting, struct error *err);
/* Takes it out of POLICY. Returns 1 if another rule there still allows its host. */
int grant_network_forget(struct policy *policy, const struct setting *setting);
