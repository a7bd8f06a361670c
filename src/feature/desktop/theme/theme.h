/* --theme, and what every sandbox with a display gets of the desktop. */
#pragma once

#include "feature/desktop/desktop.h"

/* A file or directory of --theme. */
struct theme_file {
	struct host_path host;
	const char *inside;
	const char *copy; /* What the sandbox is to get instead, or NULL. */
	size_t size;
	bool is_doubtful; /* A sandbox may have chosen where its links lead. */
};

struct theme_facts {
	struct host_path font_cache; /* The system's. */
	LIST(struct theme_file) files;
	const char *schemas; /* GLib's, with the caller's choices as their defaults; or NULL. */
	size_t schemas_size;
};

DECLARE_PART(facts, theme_facts);

int probe_theme(const struct policy *policy, struct facts *facts, struct error *err);
void probe_gsettings(struct facts *facts);
int plan_theme(struct planner *planner);
