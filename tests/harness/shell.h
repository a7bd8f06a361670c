/*
 * Runs bash scripts (with -euo pipefail) in the test's world, and judges what they do.
 *
 * Bash goes on after a failure in `! a`, in the first part of `a && b`, and in a `$(a)` or `<(a)`
 * that is an argument. A script with `! a` before its end is rejected. Write `x=$(a)` for the last
 * kind.
 */
#pragma once

#include "harness/world.h"

/* Exits with 0. Returns its output, without the last newline. */
const char *succeeds(const char *script);

/* Exits with 0, prints exactly EXPECTED and a newline, and says nothing on standard error. */
void prints(const char *script, const char *expected);

/* Exits with STATUS, and its standard error holds each of the texts that follow. */
#define exits(script, status, ...) shell_exits(script, status, (const char *[]){__VA_ARGS__, NULL})
void shell_exits(const char *script, int status, const char *const *texts);

/* The same, for any status but 0 and fortify's own 125. */
#define fails(script, ...) exits(script, -1, __VA_ARGS__)

/* The same, for 125: fortify refuses to launch. */
#define refuses(script, ...) exits(script, 125, __VA_ARGS__)

/*
 * Runs a function, with its arguments, of the script tests/scenarios/FILE. It must succeed.
 * A test that would do nothing else needs no C: see scripts/find-scenarios.
 */
void scenario(const char *file, const char *call);

/* Runs SCRIPT again and again until it succeeds. */
void eventually(const char *script);

/* Starts a script that runs until the test ends. What it says goes to $T/NAME.log. */
pid_t background(const char *name, const char *script);

/* A script that kills COMMAND ever later in its start, and prints 1 if anything survives, or 0. */
const char *killer(const char *command);

/* Runs one script as root, skipping or failing the test where it cannot. */
const char *as_root(const char *script);

/* The start of a launch whose command may use the programs of tests/programs. */
#define EXEC "fortify exec --ro $T/bin "
/* Prints what is in the store, other than what is always there. */
#define LIST_STORE                                                                                 \
	"find /var/tmp/fortify-$UID -mindepth 1 ! -name running ! -name roster-1 -printf '%f\\n'"
/* Starts the sandbox "work" with these OPTIONS, and leaves it running. */
#define START_WORK(options) EXEC "--name work --detach " options " sleep infinity >$T/id\n"
