#include "run/report.h"

void report_refusal(const struct run_request *request, const struct message *message)
{
	struct refusal refusal = refusal_from(message);
	AUTO_ARENA struct arena arena = {0};

	if (refusal.kind == REFUSAL_NOTICE)
		run_say(request, RUN_HINT, refusal.subject);
	else
		run_say(request, RUN_HINT,
			arena_format(&arena, "refused %s (%s)%s%s", refusal.subject, refusal.rule,
				     *refusal.remedy ? "; " : "", refusal.remedy));
}
