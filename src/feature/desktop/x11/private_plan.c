/* --x11: an X server of the sandbox's own, shown in one window of the host's. */
#include <errno.h>
#include <sys/stat.h>

#include "base/kernel.h"
#include "feature/desktop/gpu/gpu.h"
#include "feature/desktop/theme/theme.h"
#include "feature/desktop/x11/x11.h"
#include "feature/list.h"

#define READY_LINE "managing"
#define OR_SHARE "or add --x11-mode shared, which lets the command type into your other windows"

/* Windows fill the screen, and get a title bar from the bridge. No menu starts anything. */
static const char openbox_settings[] =
	"<openbox_config xmlns='http://openbox.org/3.4/rc'>"
	"<theme><titleLayout>NLMC</titleLayout><keepBorder>no</keepBorder></theme>"
	"<desktops><number>1</number></desktops>"
	"<menu><file>/run/fortify/menu.xml</file></menu>"
	"<applications><application type='normal'><maximized>yes</maximized><decor>no</decor>"
	"</application></applications>"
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
	const int frame = x11_plan(planner->served)->frame;

	TRY(plan_server(planner));
	LIST_ADD(planner->arena, planner->plan->spec.command.kept_fds, frame);
	planner_variable(planner, "WAYLAND_SOCKET", arena_format(planner->arena, "%d", frame),
			 ORIGIN_DEFAULT);
	TRY(desktop_add_service(planner, OPTION_GPU, plan_gpu));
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
	planner_words(planner, (const char *[]){"-no-host-grab", "-parent",
						arena_format(planner->arena, "%d",
							     x11_plan(planner->served)->frame),
						NULL});
	return plan_asked_variables(planner);
}

static int plan_window_manager(struct planner *planner)
{
	const struct host_path *cache = x11_plan(planner->served)->font_cache;
	const char *announce = "/bin/sh -c 'echo " READY_LINE "'";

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
				       "--startup", announce, NULL});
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

static int check_shares(struct planner *planner, const char *origin)
{
	LIST_EACH(op, planner->plan->spec.mounts) {
		if (!path_beneath(op->target, X11_SOCKETS))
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

static void add_sidecars(struct planner *planner, const char *origin)
{
	const struct private_x11_facts *facts = private_x11_facts(planner->facts);
	struct plan_sidecar server = {.name = facts->uses_wayland ? "Xwayland" : "Xephyr",
				      .program = &facts->server,
				      .service = "display",
				      .origin = origin,
				      .plan = facts->uses_wayland ? plan_xwayland : plan_xephyr,
				      .is_deferred = true,
				      .is_quiet = true};

	if (!facts->uses_wayland)
		add_option(planner, &server, OPTION_X11_MODE, "shared");
	else if (policy_service(planner->policy, OPTION_GPU))
		add_option(planner, &server, OPTION_TRY, "gpu");
	planner_add_sidecar(planner, SIDECAR_X_SERVER, server);
	planner_add_sidecar(planner, SIDECAR_WINDOW_MANAGER,
			    (struct plan_sidecar){.name = "openbox",
						  .program = &facts->window_manager,
						  .service = "window manager",
						  .origin = origin,
						  .plan = plan_window_manager,
						  .ready_line = READY_LINE,
						  .is_deferred = true,
						  .is_client = true,
						  .is_quiet = true});
}

int plan_private_x11(struct planner *planner, const char *origin)
{
	const struct facts *facts = planner->facts;
	const struct private_x11_facts *x11 = private_x11_facts(facts);

	if (check_host(planner, origin) < 0 || check_shares(planner, origin) < 0)
		return error_classify(planner->err,
				      x11->is_spare ? ERROR_ABSENT : planner->err->kind);
	*x11_plan_to_fill(planner->plan) = (struct x11_plan){
		.facts = x11,
		.font_cache = &theme_facts(facts)->font_cache,
		.host_socket =
			x11_facts(facts)->socket.error ? NULL : x11_facts(facts)->socket.path,
		.is_awaited = !x11->is_fallback};
	add_sidecars(planner, origin);
	planner_mount(planner, (struct mount_op){.kind = MOUNT_TMPFS,
						 .rank = RANK_ASKED,
						 .target = X11_SOCKETS,
						 .tmpfs.mode = 01777,
						 .origin = origin});
	planner_mount(planner,
		      (struct mount_op){.kind = MOUNT_LISTENER,
					.rank = RANK_ASKED,
					.target = arena_format(planner->arena, X11_SOCKETS "/X%d",
							       x11->number),
					.origin = origin,
					.listener.server = LISTENER_X11});
	planner_variable(planner, "DISPLAY", arena_format(planner->arena, ":%d", x11->number),
			 origin);
	/* SDL 2 would take X11 wherever there is a DISPLAY. */
	if (x11->is_spare)
		planner_variable(planner, "SDL_VIDEODRIVER", "wayland,x11", origin);
	return 0;
}
