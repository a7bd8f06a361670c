/* --print, with a real application. */
#include "harness/shell.h"

ROOT_SUITE(print);
