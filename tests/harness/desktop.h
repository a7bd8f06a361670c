/* Real desktop servers, headless. Each function returns once its server answers. */
#pragma once

#include "harness/shell.h"

/* Sets WAYLAND_DISPLAY and SWAYSOCK. */
void desktop_start_sway(void);

/* Both have one null sink, named "null". ARGUMENTS are those of the socket's module. */
void desktop_start_pulseaudio(const char *arguments);
void desktop_start_pipewire(void);

/* Writes tone.raw: a second of loud noise, as `paplay --raw` takes it. */
void desktop_make_tone(void);

/* Checks that sound comes out of the null sink while PLAYER runs. */
void desktop_hear(const char *player);
