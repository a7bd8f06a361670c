/*
 * Real desktop servers, headless. Each function returns once its server answers. None reads the
 * machine's settings, opens its devices or starts its services.
 */
#pragma once

#include "harness/shell.h"

/* Sets WAYLAND_DISPLAY and SWAYSOCK. */
void desktop_start_sway(void);

/* The same with Debian 13's, which has security contexts. */
void desktop_start_newer_sway(void);

/* The same with Debian 12's, which has none. */
void desktop_start_older_sway(void);

/* What to put before the path of a program in Debian 13, such as "/usr/bin/sway". */
#define DEBIAN_13                                                                                  \
	"$SOURCE/build/debian13/usr/lib/*-linux-*/ld-linux*.so.? --library-path "                  \
	"$(echo $SOURCE/build/debian13/usr/lib/*-linux-*) $SOURCE/build/debian13"

/* Sets DISPLAY and XAUTHORITY. Needs root: X11's sockets have one place for the whole machine. */
void desktop_start_x11(void);

/* A bus at ADDRESS, on which each of NAMES answers every call. Sets VARIABLE to the address. */
void desktop_start_bus(const char *variable, const char *address, const char *names);
void desktop_start_session_bus(const char *names);

/* Both have one null sink, named "null". ARGUMENTS are those of the socket's module. */
void desktop_start_pulseaudio(const char *arguments);
/* It uses the bus in PIPEWIRE_BUS, or else starts one. */
void desktop_start_pipewire(void);
/* The last part of that, for when it has been stopped. */
void desktop_start_pipewire_pulse(void);

/* Writes tone.raw: a second of loud noise, as `paplay --raw` takes it. */
void desktop_make_tone(void);

/* Checks that sound comes out of the null sink once PLAYER runs. Returns its PID. */
pid_t desktop_hear(const char *player);
