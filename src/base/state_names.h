/* The names in the directory of all states, which both planning and the store must know. */
#pragma once

/* The names of a state's trees. All but the first two end in a number. */
#define STATE_OWN_TREE "home"
#define STATE_ROOT_TREE "root" /* It mirrors "/", for what was rescued outside the home. */
#define STATE_IDENTITY_TREE "identity-"
#define STATE_FSU_TREE "fsu-"
#define STATE_USER_TREE "uid-"

/* With an ID after it: a run of --rescue, until that becomes a state or is removed. */
#define STATE_RESCUING ".rescuing-"

/* What is kept about checkouts. Here every sandbox has it hidden. */
#define STATE_CHECKOUTS ".checkouts"
