/* What an application lacks to show the desktop's file dialogs, which reach beyond its sandbox. */
#pragma once

#include "plan/facts.h"

/* Adds to REMARKS the packages that are missing for COMMAND. */
void dialogs_advise(struct arena *arena, struct facts *facts, const char *command,
		    text_list *remarks);
