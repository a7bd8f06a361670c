/* The seccomp filter. FEATURES are FILTER_* bits. */
#pragma once

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdbool.h>

#include "seccomp/features.h"
#include "seccomp/roles.h"

/* The variants beyond those of the features. */
enum {
	FILTER_ROLES = FILTER_VARIANTS, /* The first of those that enum role_id numbers. */
	FILTER_SEALS = FILTER_ROLES + ROLE_COUNT, /* The same for enum filter_seal. */
	FILTER_COUNT = FILTER_SEALS + SEAL_VARIANTS
};

/* Every variant, compiled at build time by generate.c. */
extern const struct filter_variant {
	unsigned int start, length;
} filter_variants[FILTER_COUNT];
extern const struct sock_filter filter_instructions[];

/* Installs a variant in this thread, for good. CALLS, which may widen it, can be NULL. */
int filter_load(unsigned int features, const struct filter_calls *calls, struct error *err);

typedef LIST(struct sock_filter) filter_program;

/* Installs PROGRAM in this thread. Returns what seccomp() does. */
int filter_install(const filter_program *program, unsigned int flags);
/* The same with a listener, which it returns. */
int filter_listen(const filter_program *program);

/* Compiles a variant, with what CALLS allow. libseccomp takes longer for it than a whole launch. */
int filter_compile(struct arena *arena, unsigned int features, const struct filter_calls *calls,
		   filter_program *program, struct error *err);

/* Its second half alone, as libseccomp writes it: the answers that go by call number. */
int filter_compile_calls(struct arena *arena, unsigned int features,
			 const struct filter_calls *calls, filter_program *program);

/* A filter to load on top, that refuses what CALLS deny. */
int filter_compile_denials(struct arena *arena, unsigned int features,
			   const struct filter_calls *calls, filter_program *program,
			   struct error *err);
/* One that answers ACTION to what CALLS allow. */
int filter_compile_reports(struct arena *arena, unsigned int features,
			   const struct filter_calls *calls, uint32_t action,
			   filter_program *program, struct error *err);

/* The program that filter_load() would install. */
int filter_choose(struct arena *arena, unsigned int features, const struct filter_calls *calls,
		  filter_program *program, struct error *err);
/* Puts the answers for the chown of CALLS, if it needs any, before PROGRAM. */
void filter_answer_chown(struct arena *arena, const struct filter_calls *calls,
			 filter_program *program);
/* The same for the MODES that no file may get. */
void filter_refuse_modes(struct arena *arena, unsigned int features,
			 const struct filter_modes *modes, filter_program *program);
/* Whether those concern the call of that NAME. */
bool filter_call_sets_mode(const char *name);
/* Installs a filter that refuses to signal every process at once, or to limit init. Returns as
 * seccomp() does. */
int filter_refuse_broadcast(unsigned int features);
/* The 32-bit ABI that --multiarch adds, or 0. */
uint32_t filter_second_abi(unsigned int features);
/* Appends PROGRAM to JOINED, so that it answers ACTION where it refused, and passes on what it
 * allowed. */
void filter_append_reporting(struct arena *arena, const filter_program *program, uint32_t action,
			     filter_program *joined);
/* Appends to FOLDED a short program with the same answers. ABIS ends with 0. */
int filter_fold(struct arena *arena, const filter_program *program, const uint32_t *abis,
		filter_program *folded);

/* Runs PROGRAM as the kernel would. Fails if it looks beyond the first READABLE bytes of CALL. */
int filter_evaluate(const filter_program *program, const struct seccomp_data *call, size_t readable,
		    uint32_t *answer);

/* The system calls by name, in lists separated by spaces. */
struct filter_group {
	unsigned int needs; /* The feature that allows them; 0 if none is needed. */
	const char *names;
};

extern const struct filter_group filter_groups[];
extern const size_t filter_group_count;

/* seals.c: adds the refusals of those SEAL_* bits to a FILTER of libseccomp's. */
int filter_add_seals(void *filter, unsigned int seals);
/* The same for one family of sockets. */
int filter_deny_family(void *filter, unsigned int family);

/* traps.c: appends the end of a program for filter_listen(). */
void filter_append_traps(struct arena *arena, bool has_loopback, filter_program *program);

/* The feature of the calls that no option allows. */
#define FILTER_NEVER FILTER_VARIANTS
