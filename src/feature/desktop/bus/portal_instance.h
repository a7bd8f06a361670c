/* The launcher's dealings with the portals. */
#pragma once

#include "plan/plan.h"

/* Has the bus start the document portal, if the sandbox would use it, and revises the FACTS. */
void portal_wake(struct facts *facts);

/* Keeps the file by which portals look the sandbox up in step with init's MESSAGE. */
int portal_hear(struct launcher *launcher, struct message *message, struct error *err);
