/* The ways to another UID, set up in the test's own /etc. All need root. */
#pragma once

#include "harness/shell.h"

/* Identity 1 becomes UID 365534 and GID 465534. */
#define SUBUID "--identity 1"
void accounts_give_subuids(void);

/* The account "guest", UID 4343, as which the user may run fortify. */
#define SUDO "--user guest"
void accounts_allow_sudo(void);

/* Builds and installs fsu. Identity 1 becomes UID 1070001. */
#define FSU "--method fsu --identity 1"
void accounts_install_fsu(void);
