/*
 * The small world that each end-to-end test lives in. Tests are shell lines that run in $T/work,
 * as an unprivileged user whose $HOME and $XDG_RUNTIME_DIR lie beside it, with fortify and
 * tests/programs on PATH. Under root, the test also has its own /etc, /tmp, /var/tmp, /run and
 * network. That /tmp is a tmpfs, or a new directory in $FORTIFY_TEST_DISK, which is left there.
 * That /etc lacks the machine's settings for fortify and for the programs that tests run. With
 * $FORTIFY_TEST_LANDLOCK, every launch has --engine landlock, and the warning that it gives is
 * taken out of all output.
 */
#pragma once

#include <criterion/criterion.h>
#include <sys/types.h>

#include "base/arena.h"

#define SUITE(name) TestSuite(name, .init = world_create, .fini = world_destroy)
/* For tests that must be the only ones in their store. */
#define ROOT_SUITE(name) TestSuite(name, .init = world_create_as_root, .fini = world_destroy)

/* $FORTIFY_TEST_SLOWDOWN, or 1. Scripts have it as $SLOWDOWN, for a delay that something must beat.
 */
int world_slowdown(void);

/* How long anything may take before its test fails: a minute, times the slowdown. */
int world_patience_ms(void);
/* Multiplies that, for this test. */
void world_allow_more_time(int factor);

void world_create(void);
void world_create_as_root(void);

/* Kills the test's remaining descendants, and removes its files. */
void world_destroy(void);

/* Memory that lasts as long as the test. */
struct arena *world_arena(void);
#define format(...) arena_format(world_arena(), __VA_ARGS__)

/* Skips the test if it was not started by root. In CI, fails it instead. */
void world_need_root(void);

/* The same if make could not make build/DIRECTORY, and has left the reason in its file "missing".
 */
void world_need_built(const char *directory);

/* From now on, scripts run as root, or as the unprivileged user again. */
void world_act_as_root(void);
void world_act_as_user(void);

/* Sets a variable for the scripts that follow. */
void world_export(const char *name, const char *value);

/* For a forked child: takes on the test's user, directory and environment, and becomes bash. */
_Noreturn void world_exec(const char *script);

/* Starts SCRIPT in a session of its own. A descriptor that is -1 becomes /dev/null. */
pid_t world_spawn(const char *script, int out, int err);

/* The wait status. Fails the test if patience runs out first. */
int world_wait(pid_t child, const char *what);

/* How many processes, zombies included, have been left to the test as their reaper. */
size_t world_count_children(void);
