#include "base/clock.h"
#include "feature/hints/hints.h"
#include "feature/list.h"

enum {
	TICK_MS = 1000
};

struct hints_run {
	int64_t tick_at;
};

DECLARE_PART(launcher, hints_run);

static int plan(struct planner *planner)
{
	ports_plan(planner);
	sanitizer_plan(planner);
	return 0;
}

static int hear(struct launcher *launcher, struct message *message, struct error *err)
{
	ports_hear(launcher, message);
	sanitizer_hear(launcher, message);
	return 0;
}

static int tick(void *launcher, struct error *err)
{
	hints_run_to_fill(launcher)->tick_at = clock_milliseconds() + TICK_MS;
	ports_tick(launcher);
	sanitizer_tick(launcher);
	return 0;
}

static void watch(struct launcher *launcher, struct loop *loop)
{
	const int64_t next = hints_run(launcher)->tick_at;

	ports_watch(launcher, loop);
	loop_at(loop, next ? next : launcher->started_at + TICK_MS, tick, launcher);
}

static void finish(struct launcher *launcher)
{
	ports_finish(launcher);
	sanitizer_finish(launcher);
}

const struct feature hints_feature = {
	.options = FEATURE_OPTIONS(OPTION_TOOLCHAINS),
	.plan[PLAN_VARIABLES] = plan,
	.hear = hear,
	.watch = watch,
	.finish = finish,
	.hint = sanitizer_hint,
};
