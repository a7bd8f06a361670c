/* Putting a helper into a sandbox's namespaces, before it is confined. */
#pragma once

#include "base/message.h"
#include "ns/spec.h"

/* Joins the user namespace that owns NAMESPACE, and so has every capability there. */
int confine_join_owner(int namespace, struct error *err);
/* Then takes the command's IDs. It still dies with its parent, whose death would close SOCKET. */
int confine_take_ids(const struct spec_ids *ids, int socket, struct error *err);

/* Does both, and joins the namespaces that init sends on LINK. */
int confine_join_sandbox(int link, const struct spec_ids *ids, struct error *err);
