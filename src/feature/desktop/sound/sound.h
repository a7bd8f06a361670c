/* --pulse and --pipewire. */
#pragma once

#include "feature/desktop/desktop.h"
#include "proxy/sound/sound.h"

struct pulse_facts {
	struct host_path socket;   /* No path if there is only a remote server. */
	bool has_own_directory;	   /* It is $XDG_RUNTIME_DIR/pulse/native. */
	const char *remote_server; /* The entries of PULSE_SERVER that need a network. */
	struct host_path cookie_file;
	const char *cookie;
	size_t cookie_size;
};

struct pipewire_facts {
	struct host_path socket, manager;
};

DECLARE_PART(facts, pulse_facts);
DECLARE_PART(facts, pipewire_facts);
DECLARE_PART(plan, sound_plan);

void probe_pulse(struct facts *facts);
void probe_pipewire(struct facts *facts);

int plan_pulse(struct planner *planner, const char *origin);
int plan_pipewire(struct planner *planner, const char *origin);

/* The launcher's hold on the filter. These are hooks. */
int sound_hear(struct launcher *launcher, struct message *message, struct error *err);
void sound_watch(struct launcher *launcher, struct loop *loop);
void sound_finish(struct launcher *launcher);
