/* The sandbox's own network: loopback and nothing else. */
#pragma once

#include <sys/types.h>

#include "base/error.h"

/* Moves this thread to a new network namespace, with its loopback up. */
int network_create(struct error *err);
int network_raise_loopback(struct error *err);
/* In that namespace, for the command with this GID. Where PROC is read-only, it does nothing. */
void network_allow_low_ports_and_ping(int proc, gid_t gid);

/* Sends an INIT_LOOPBACK for each view that this kernel can give. */
void network_show_loopback(int launcher);

/* A NAME of NULL keeps the host's. */
int network_name_host(const char *name, struct error *err);
