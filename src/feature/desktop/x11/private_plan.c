/* --x11: an X server of the sandbox's own, shown in one window of the host's. */
#include <errno.h>
#include <sys/stat.h>

#include "base/kernel.h"
#include "feature/desktop/gpu/gpu.h"
#include "feature/desktop/theme/theme.h"
#include "feature/desktop/wayland/wayland.h"
#include "feature/desktop/x11/x11.h"
#include "feature/list.h"
#include "run/sidecar.h"

#define SIZE "1280x720"
#define READY_LINE "managing"
#define OR_SHARE "or add --x11-mode shared, which lets the command type into your other windows"

/* Windows fill the screen, and keep a title bar to be closed by. No menu starts anything. */
static const char openbox_settings[] =
	"<openbox_config xmlns='http://openbox.org/3.4/rc'>"
	"<theme><titleLayout>NLMC</titleLayout></theme>"
	"<desktops><number>1</number></desktops>"
	"<menu><file>/run/fortify/menu.xml</file></menu>"
	"<applications><application type='normal'><maximized>yes</maximized></application>"
	"</applications>"
	"</openbox_config>\n";

static const char *display_name(struct planner *planner)
{
	return arena_format(planner->arena, ":%d", x11_plan(planner->served)->facts->number);
}

/*
 * Its socket has no name outside the sandboxes, so whoever can connect may. SysV shared memory
 * would not reach from one sandbox to the other.
 */
static int plan_server(struct planner *planner)
{
	TRY(plan_environment(planner));
	TRY(plan_private(planner));
	planner_export(planner, X11_SOCKETS);
	planner_words(planner,
		      (const char *[]){display_name(planner), "-displayfd",
				       arena_format(planner->arena, "%d", planner->ready), "-ac",
				       "-nolisten", "tcp", "-nolisten", "local", "-noreset", "-dpi",
				       "96", "-extension", "MIT-SHM", NULL});
	return 0;
}

static int plan_xwayland(struct planner *planner)
{
	const struct x11_plan *x11 = x11_plan(planner->served);

	TRY(plan_server(planner));
	TRY(desktop_add_service(planner, OPTION_WAYLAND, plan_wayland));
	TRY(desktop_add_service(planner, OPTION_GPU, plan_gpu));
	if (x11->facts->takes_size)
		planner_words(planner, (const char *[]){"-geometry", SIZE, NULL});
	if (x11->facts->draws_frame)
		planner_words(planner, (const char *[]){"-decorate", NULL});
	if (!planner->plan->has_service[OPTION_GPU])
		planner_words(planner, (const char *[]){"-shm", NULL});
	return plan_asked_variables(planner);
}

/* libxcb looks for the host's socket in the directory that is exported, so a link leads out. */
static int plan_xephyr(struct planner *planner)
{
	const struct x11_facts *host = x11_facts(planner->facts);
	const char *socket = "/run/fortify/host-display";

	TRY(plan_server(planner));
	planner->plan->spec.host_network = host->over_tcp;
	TRY(planner_need_display(planner, ORIGIN_DEFAULT));

	const size_t first = planner->plan->spec.mounts.count;

	if (host->cookie)
		planner_copy_x11_cookie(planner, ORIGIN_DEFAULT);
	if (!host->over_tcp) {
		planner_share_socket(planner, &host->socket, socket, ORIGIN_DEFAULT);
		planner_link(planner, X11_SOCKETS "/X0", socket, ORIGIN_DEFAULT);
	}
	planner_set_cause(planner, first, CAUSE_DEFAULT, 0);
	planner_variable(planner, "DISPLAY",
			 host->over_tcp ? host->display
					: arena_format(planner->arena, ":0%s", host->screen),
			 ORIGIN_DEFAULT);
	planner_words(planner, (const char *[]){"-screen", SIZE, "-resizeable", "-no-host-grab",
						"-title", x11_plan(planner->served)->title, NULL});
	return plan_asked_variables(planner);
}

/*
 * When Xephyr's window is resized, its monitor keeps the old size until a client asks for it. So
 * xrandr asks, at the start and after each change.
 */
static const char *follow_resizing(struct planner *planner)
{
	const struct private_x11_facts *facts = x11_plan(planner->served)->facts;

	planner_share(planner, &facts->xprop,
		      (struct mount_op){.target = "/run/fortify/xprop", .read_only = true});
	planner_share(planner, &facts->xrandr,
		      (struct mount_op){.target = "/run/fortify/xrandr", .read_only = true});
	return "/bin/sh -c '/run/fortify/xprop -root -spy _NET_DESKTOP_GEOMETRY | while read _; do "
	       "/run/fortify/xrandr >/dev/null 2>&1; echo " READY_LINE "; done'";
}

static int plan_window_manager(struct planner *planner)
{
	const struct host_path *cache = x11_plan(planner->served)->font_cache;
	const char *startup = x11_plan(planner->served)->facts->uses_wayland
				      ? "/bin/sh -c 'echo " READY_LINE "'"
				      : follow_resizing(planner);

	if (S_ISDIR(cache->mode))
		planner_share(
			planner, cache,
			(struct mount_op){.target = "/var/cache/fontconfig", .read_only = true});
	TRY(plan_environment(planner));
	TRY(plan_private(planner));
	planner_import(planner, SIDECAR_X_SERVER, (struct mount_op){.target = X11_SOCKETS});
	planner_variable(planner, "DISPLAY", display_name(planner), ORIGIN_DEFAULT);
	planner_file(planner, "/run/fortify/openbox.xml", openbox_settings, NULL);
	planner_file(planner, "/run/fortify/menu.xml", "<openbox_menu/>\n", NULL);
	planner_words(planner,
		      (const char *[]){"--sm-disable", "--config-file", "/run/fortify/openbox.xml",
				       "--startup", startup, NULL});
	return plan_asked_variables(planner);
}

static int need_program(struct planner *planner, const struct host_path *program, const char *name,
			const char *package, const char *origin)
{
	if (!program->error)
		return 0;
	error_set(
		planner->err, ENOENT,
		"%s: a private display needs %s, which is not on PATH outside the writable shares",
		origin, name);
	error_remedy(planner->err, "install it: apt install %s; " OR_SHARE, package);
	return error_classify(planner->err, ERROR_ABSENT);
}

static int check_host(struct planner *planner, const char *origin)
{
	const struct private_x11_facts *facts = private_x11_facts(planner->facts);

	if (facts->uses_wayland) {
		TRY(planner_need_server(
			planner, &facts->compositor, origin,
			"run this in a desktop session, or set WAYLAND_DISPLAY or DISPLAY"));
		TRY(need_program(planner, &facts->server, "Xwayland", "xwayland", origin));
	} else {
		if (!x11_facts(planner->facts)->over_tcp ||
		    !x11_facts(planner->facts)->is_understood)
			TRY(planner_need_display(planner, origin));
		TRY(need_program(planner, &facts->server, "Xephyr", "xserver-xephyr", origin));
		TRY(need_program(planner, &facts->xprop, "xprop", "x11-utils", origin));
		TRY(need_program(planner, &facts->xrandr, "xrandr", "x11-xserver-utils", origin));
	}
	TRY(need_program(planner, &facts->window_manager, "openbox", "openbox", origin));
	if (!planner->plan->spec.host_network || !x11_facts(planner->facts)->display ||
	    planner->facts->landlock_abi >= LANDLOCK_ABI_SCOPES)
		return 0;
	error_set(
		planner->err, ENOTSUP,
		"%s: without Landlock's scopes (Linux 6.12), --net reaches your own X server's abstract socket",
		origin);
	return error_remedy(planner->err, "use --no-net --allow-host '*' instead; " OR_SHARE);
}

/* The directory would stop showing new names, and so the private server's socket. */
static int check_shares(struct planner *planner, const char *origin)
{
	LIST_EACH(op, planner->plan->spec.mounts) {
		if (!text_after(op->target, X11_SOCKETS "/"))
			continue;
		error_set(planner->err, EEXIST, "%s: " X11_SOCKETS " belongs to the server of %s",
			  op->origin, origin);
		return error_remedy(planner->err, "keep one of them");
	}
	return 0;
}

static void add_option(struct planner *planner, struct plan_sidecar *sidecar, enum option_id id,
		       const char *text)
{
	LIST_ADD(planner->arena, sidecar->options,
		 (struct setting){.option = &option_table[id], .text = text});
}

static void add_server(struct planner *planner, const char *origin)
{
	static const struct sidecar_hooks xwayland_hooks = {.serve = wayland_start};
	const struct private_x11_facts *facts = private_x11_facts(planner->facts);
	struct plan_sidecar server = {.name = "Xephyr",
				      .program = &facts->server,
				      .service = "display",
				      .origin = origin,
				      .plan = plan_xephyr,
				      .is_quiet = true};

	if (facts->uses_wayland) {
		add_option(planner, &server, OPTION_WAYLAND, NULL);
		server.name = "Xwayland";
		server.plan = plan_xwayland;
		server.hooks = &xwayland_hooks;
		add_option(planner, &server, OPTION_ID, desktop_application(planner));
		if (policy_service(planner->policy, OPTION_GPU))
			add_option(planner, &server, OPTION_TRY, "gpu");
	} else {
		add_option(planner, &server, OPTION_X11_MODE, "shared");
	}
	planner_add_sidecar(planner, SIDECAR_X_SERVER, server);
	if (facts->uses_wayland && !facts->takes_size)
		planner_warn(
			planner,
			arena_format(
				planner->arena,
				"%s: this Xwayland is always as large as your screen, so make its window full-screen; Xwayland 23.2 can be resized",
				origin));
}

int plan_private_x11(struct planner *planner, const char *origin)
{
	const struct facts *facts = planner->facts;
	const text_list *command = &planner->policy->command;
	struct plan *plan = planner->plan;

	TRY(check_host(planner, origin));
	TRY(check_shares(planner, origin));
	*x11_plan_to_fill(plan) = (struct x11_plan){
		.facts = private_x11_facts(facts),
		.title = arena_format(planner->arena, "%s (private display)",
				      command->count ? path_name(command->items[0]) : "fortify"),
		.font_cache = &theme_facts(facts)->font_cache,
		.host_socket =
			x11_facts(facts)->socket.error ? NULL : x11_facts(facts)->socket.path};
	add_server(planner, origin);
	planner_add_sidecar(
		planner, SIDECAR_WINDOW_MANAGER,
		(struct plan_sidecar){.name = "openbox",
				      .program = &private_x11_facts(facts)->window_manager,
				      .service = "window manager",
				      .origin = origin,
				      .plan = plan_window_manager,
				      .ready_line = READY_LINE,
				      .is_client = true,
				      .is_quiet = true});
	planner_import(
		planner, SIDECAR_X_SERVER,
		(struct mount_op){.rank = RANK_ASKED, .target = X11_SOCKETS, .origin = origin});
	planner_variable(planner, "DISPLAY",
			 arena_format(planner->arena, ":%d", private_x11_facts(facts)->number),
			 origin);
	return 0;
}
