/* The system call filter and Landlock. */
#include "base/kernel.h"
#include "plan/planner.h"

static void choose_filter(struct planner *planner)
{
	static const struct {
		enum option_id option;
		unsigned int features;
	} wideners[] = {
		{OPTION_USERNS, FILTER_USERNS},
		{OPTION_NEST, FILTER_USERNS | FILTER_MOUNT},
		{OPTION_DEVEL, FILTER_DEVEL},
		{OPTION_MULTIARCH, FILTER_MULTIARCH},
	};

	for (size_t i = 0; i < COUNT_OF(wideners); i++) {
		const char *origin = planner_origin(planner, wideners[i].option);

		if (!origin)
			continue;
		planner->plan->filter |= wideners[i].features;
		LIST_ADD(planner->arena, planner->plan->filter_origins, origin);
	}
}

int plan_confinement(struct planner *planner)
{
	struct plan *plan = planner->plan;
	int abi = planner->facts->landlock_abi;

	choose_filter(planner);
	plan->landlock.abi = abi;
	plan->landlock.scopes = abi >= LANDLOCK_ABI_SCOPES;
	/* Rules on files forbid all mounting; before REFER, also all moves between directories. */
	plan->landlock.files = abi >= LANDLOCK_ABI_REFER && !(plan->filter & FILTER_MOUNT);

	if (plan->filter & FILTER_MULTIARCH)
		LIST_ADD(planner->arena, plan->notes,
			 "with --multiarch, 32-bit calls can open sockets of any family");
	if (!plan->landlock.scopes)
		LIST_ADD(
			planner->arena, plan->notes,
			plan->host_network
				? "this kernel lacks Landlock's scopes (Linux 6.12): with --net, the host's abstract sockets, X11's among them, can be reached"
				: "this kernel lacks Landlock's scopes (Linux 6.12): namespaces alone keep signals and abstract sockets in");
	if (!plan->landlock.files || abi < LANDLOCK_ABI_TRUNCATE)
		LIST_ADD(
			planner->arena, plan->notes,
			arena_format(
				planner->arena,
				"%s, a file passed as a descriptor for reading can be changed through /proc/self/fd",
				plan->filter & FILTER_MOUNT ? "with --nest"
							    : "without Landlock 3 (Linux 6.2)"));
	return 0;
}
