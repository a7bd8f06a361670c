/* The part of the facts that is about displays, sound, buses and themes. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "plan/host_path.h"

struct wayland_facts {
	struct host_path socket;
	int connection;		   /* Above 0 if there is one. */
	uint32_t security_manager; /* Its name in the registry; 0 if it is not offered. */
	bool offers_more;	   /* Than an ordinary application needs. */
};

struct x11_facts {
	const char *display; /* NULL if DISPLAY is not set. */
	bool is_understood;
	bool over_tcp; /* On loopback, as ssh forwards it. */
	int number;
	int inside_number;
	const char *screen; /* "" or ".1" */
	struct host_path socket;
	const char *authority;
	const char *cookie;
	size_t cookie_size;
};

struct private_x11_facts {
	int number; /* Of the display. */
	bool uses_wayland;
	bool is_needless;	     /* Under "fallback", Wayland serves the sandbox. */
	struct host_path compositor; /* Its socket. */
	struct host_path server;     /* Xwayland, or else Xephyr. */
	struct host_path window_manager;
	struct host_path xprop, xrandr; /* For Xephyr. */
	bool takes_size, draws_frame;	/* Of Xwayland: -geometry, and -decorate. */
};

struct gpu_facts {
	LIST(struct host_path) devices;
	LIST(struct host_path) descriptions; /* The directories that drivers read. */
};

struct bus_address {
	const char *text;
	/* An abstract one's path starts with "@". No path if the address has no Unix socket. */
	struct host_path socket;
};

struct bus_facts {
	struct bus_address session, system, accessibility;
	const char *why_no_accessibility; /* Set if its address could not be had. */
	struct host_path proxy;
	struct host_path runtime_directory;
};

/* Each sandbox with --tray has one of these blocks of PIDs to itself. */
enum {
	TRAY_BLOCK_COUNT = 32,
	TRAY_PID_COUNT = 8,
};

struct print_facts {
	struct host_path socket;
	const char *remote_server; /* Set instead, for one that needs a network. */
	struct host_path options_file;
	const char *options; /* What that holds, or NULL. */
};

struct portal_facts {
	const char *mount;	    /* Where the portal tells programs that its documents are. */
	struct host_path documents; /* Its directory of applications. */
	bool is_installed;	    /* The bus can start it. */
	text_list handler_lists;    /* The system's files that say which program opens what. */
};

struct pulse_facts {
	struct host_path socket;   /* No path if there is only a remote server. */
	const char *remote_server; /* The entries of PULSE_SERVER that need a network. */
	struct host_path cookie_file;
	const char *cookie;
	size_t cookie_size;
};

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
