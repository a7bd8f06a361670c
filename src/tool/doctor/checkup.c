#include "tool/doctor/checkup.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include "base/kernel.h"
#include "base/program.h"
#include "probe/probe.h"
#include "run/run.h"
#include "store/store.h"

#define TRIAL_SECRET "FORTIFY_TRIAL"

static void add(struct checkup *checkup, const char *name, bool ok, const char *detail,
		const char *remedy)
{
	struct arena *arena = &checkup->arena;

	LIST_ADD(arena, checkup->checks,
		 (struct check){.name = name,
				.ok = ok,
				.detail = arena_text(arena, detail),
				.remedy = ok || !*remedy ? NULL : arena_text(arena, remedy)});
}

static void check_kernel(struct checkup *checkup)
{
	struct utsname system = {0};

	uname(&system);
	add(checkup, "kernel", strverscmp(system.release, "5.12") >= 0,
	    arena_format(&checkup->arena, "Linux %s", system.release), "use Linux 5.12 or later");
}

static int try_launch(const struct policy *policy, struct error *err)
{
	struct run_request request = {.policy = policy, .set_up_only = true};
	struct run_outcome outcome;
	sigset_t mask;

	sigprocmask(SIG_SETMASK, NULL, &mask);

	const int result = run_policy(&request, &outcome, err);

	sigprocmask(SIG_SETMASK, &mask, NULL);
	return result;
}

static void check_exec(struct checkup *checkup)
{
	struct error err;

	checkup->exec_works = try_launch(&(struct policy){0}, &err) == 0;
	if (checkup->exec_works)
		add(checkup, "exec", true, "user namespaces, mounts and seccomp work", "");
	else
		add(checkup, "exec", false, err.text, err.remedy);
}

static void check_store(struct checkup *checkup)
{
	AUTO_STORE struct store store = STORE_CLOSED;
	struct error err;

	if (store_open(true, &store, &err) < 0)
		add(checkup, "store", false, err.text, err.remedy);
	else
		add(checkup, "store", true, store_path(&checkup->arena), "");
}

static void check_landlock(struct checkup *checkup)
{
	int abi = probe_landlock();

	add(checkup, "landlock", abi >= LANDLOCK_ABI_SCOPES,
	    abi ? arena_format(&checkup->arena, "ABI %d, %s the signal and abstract-socket scopes",
			       abi, abi >= LANDLOCK_ABI_SCOPES ? "with" : "without")
		: "turned off, or not in this kernel",
	    "use Linux 6.12 or later with landlock in its lsm= list; until then, --net also reaches the host's abstract sockets");
}

/* Its warning lists what it cannot stop. */
static void check_landlock_engine(struct checkup *checkup)
{
	AUTO_POLICY struct policy policy = {0};
	AUTO_FACTS struct facts facts = {0};
	AUTO_PLAN struct plan plan = {0};
	struct error err;

	if (policy_add(&policy, OPTION_ENGINE, "landlock", NULL, &err) < 0 ||
	    run_foresee(&policy, &facts, &plan, &err) < 0 || try_launch(&policy, &err) < 0)
		add(checkup, "landlock-engine", false, err.text, err.remedy);
	else
		add(checkup, "landlock-engine", true, plan.warnings.items[0], "");
}

/* What works on an older kernel too, but less well. */
static void check_refinements(struct checkup *checkup)
{
	const int abi = probe_landlock();
	const struct kernel_facts kernel = probe_kernel();
	const struct {
		const char *name;
		bool lacks;
		const char *release;
		const char *with;
		const char *without;
	} refinements[] = {
		{.name = "passed-files",
		 .lacks = abi < LANDLOCK_ABI_TRUNCATE,
		 .release = "6.2",
		 .with = "a file passed for reading cannot be truncated",
		 .without = "a file passed for reading can be changed through /proc/self/fd"},
		{.name = "tmpfs-id-mapping",
		 .lacks = kernel.lacks_tmpfs_id_maps,
		 .release = "6.3",
		 .with = "root's shares on a tmpfs can be ID-mapped",
		 .without = "if root shares a path on a tmpfs, the command stays the host's root"},
		{.name = "control-socket",
		 .lacks = kernel.lacks_peer_pidfd,
		 .release = "6.5",
		 .with = "enter and grant know the very process at the other end",
		 .without =
			 "enter and grant know the other end only by its PID, which can be reused"},
		{.name = "scratch",
		 .lacks = kernel.lacks_tmpfs_attributes,
		 .release = "6.6",
		 .with = "under --scratch, directories can be removed and made again",
		 .without =
			 "under --scratch, removing a directory that held files, or making a removed one again, gives EIO"},
		{.name = "hide-sockets",
		 .lacks = abi < LANDLOCK_ABI_SOCKETS,
		 .release = "7.1",
		 .with = "--hide-sockets holds",
		 .without = "--hide-sockets has no effect"},
	};

	for (size_t i = 0; i < COUNT_OF(refinements); i++)
		add(checkup, refinements[i].name, !refinements[i].lacks,
		    refinements[i].lacks ? refinements[i].without : refinements[i].with,
		    arena_format(&checkup->arena, "use Linux %s or later", refinements[i].release));
}

/* An option is supported if a plan with it can be made, and gives no warning of its own. */
static void check_option(struct checkup *checkup, const char *name, enum option_id id,
			 const char *value, const char *when_fine)
{
	AUTO_POLICY struct policy policy = {0};
	AUTO_FACTS struct facts facts = {0};
	AUTO_PLAN struct plan plan = {0};
	struct error err;

	if (policy_add(&policy, id, value, NULL, &err) < 0 ||
	    run_foresee(&policy, &facts, &plan, &err) < 0)
		add(checkup, name, false, err.text, err.remedy);
	else if (plan.warnings.count > 0 && (id == OPTION_RW || !facts.root.is_privileged))
		add(checkup, name, false, plan.warnings.items[0], "");
	else
		add(checkup, name, true, when_fine, "");
}

static void check_gateway(struct checkup *checkup)
{
	AUTO_POLICY struct policy policy = {0};
	struct error err;

	/* No request is made. */
	setenv(TRIAL_SECRET, "a-made-up-value", 1);
	if (policy_add(&policy, OPTION_ALLOW_HTTP, "GET example.org/", NULL, &err) < 0 ||
	    policy_add(&policy, OPTION_SECRET, TRIAL_SECRET "=example.org", NULL, &err) < 0 ||
	    try_launch(&policy, &err) < 0)
		add(checkup, "http-gateway", false, err.text, err.remedy);
	else
		add(checkup, "http-gateway", true, "haproxy starts, for --secret and --allow-http",
		    "");
	unsetenv(TRIAL_SECRET);
}

static void check_git(struct checkup *checkup)
{
	const char *version = NULL;
	struct error err;
	const bool ok = program_run(&checkup->arena, (const char *[]){"git", "--version", NULL},
				    &version, &err) == 0;

	add(checkup, "git", ok, ok ? version : err.text,
	    "install git, for fortify stage diff and apply");
}

void checkup_run(struct checkup *checkup)
{
	check_kernel(checkup);
	check_exec(checkup);
	check_store(checkup);
	check_landlock(checkup);
	check_landlock_engine(checkup);
	check_refinements(checkup);
	if (geteuid() == 0)
		check_option(checkup, "id-mapping", OPTION_RW, ".",
			     "with --rw . here, root's command gets an unprivileged UID");
	for (enum option_id id = 0; id < OPTION_COUNT; id++)
		if (option_table[id].is_service)
			check_option(checkup, option_table[id].name, id, NULL,
				     id == OPTION_TRAY ? "the session bus that it needs is there"
						       : "it is there");
	check_option(checkup, "private-x11", OPTION_X11_MODE, "private",
		     "an X server and a window manager for it are there");
	check_gateway(checkup);
	check_option(checkup, "cgroup", OPTION_MEMORY, "1G",
		     "--memory can hold for a whole sandbox");
	check_option(checkup, "identity", OPTION_IDENTITY, "0",
		     "you have subordinate IDs, and newuidmap");
	check_git(checkup);
}
