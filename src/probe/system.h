/* The system's own directories, wherever the distribution has put them. */
#pragma once

#include "plan/facts.h"

/* ROOT is "/", or the directory of --root. */
void probe_system(struct facts *facts, const char *root);

/* Whether the sandbox has every link that HOST was reached through, as a part of the system. */
bool probe_system_has_links(const struct facts *facts, const struct host_path *host);

/* The other name of a clean PATH that starts at one of those links, such as /home; or else PATH. */
const char *probe_system_follow(struct facts *facts, const char *path);
