/* fortify learn, with slow toolchains. */
#include "harness/shell.h"

ROOT_SUITE(learn);
