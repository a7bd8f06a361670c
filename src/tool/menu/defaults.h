/* Which application opens a type of file or link. */
#pragma once

#include "feature/desktop/application/installed.h"

/*
 * For a type without a chosen default, an entry in the user's directory comes before the system's.
 * Adds to REMARKS which types the launcher so takes from other applications, and how to give them
 * back. OURS are the names of the installed entries whose types it has.
 */
void defaults_tell_changes(struct arena *arena, struct facts *facts,
			   const installed_list *installed, const text_list *ours,
			   text_list *remarks);
