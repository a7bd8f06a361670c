/* Root's jobs, with a program that refuses to run as root. */
#include "harness/shell.h"

ROOT_SUITE(owners);
