/* --theme, and what every sandbox with a display gets of the desktop. */
#include <sys/stat.h>

#include "feature/desktop/theme/theme.h"
#include "plan/tree.h"

#define SCHEMAS_INSIDE "/run/fortify/schemas"

/* The first two let a new window take the focus. */
#define SESSION_VARIABLES                                                                          \
	"XDG_ACTIVATION_TOKEN DESKTOP_STARTUP_ID XDG_CURRENT_DESKTOP XDG_SESSION_DESKTOP DESKTOP_SESSION"

#define THEME_VARIABLES                                                                            \
	"GTK_THEME GTK2_RC_FILES GTK_CSD GTK_OVERLAY_SCROLLING GDK_SCALE GDK_DPI_SCALE "           \
	"QT_STYLE_OVERRIDE QT_QUICK_CONTROLS_STYLE QT_FONT_DPI "                                   \
	"QT_SCALE_FACTOR QT_SCALE_FACTOR_ROUNDING_POLICY QT_SCREEN_SCALE_FACTORS "                 \
	"QT_AUTO_SCREEN_SCALE_FACTOR QT_ENABLE_HIGHDPI_SCALING QT_WAYLAND_FORCE_DPI "              \
	"QT_WAYLAND_DECORATION QT_WAYLAND_DISABLE_WINDOWDECORATION KDE_SESSION_VERSION "           \
	"XCURSOR_THEME XCURSOR_SIZE XCURSOR_PATH FREETYPE_PROPERTIES "                             \
	"GTK_IM_MODULE QT_IM_MODULE QT_IM_MODULES SDL_IM_MODULE GLFW_IM_MODULE XMODIFIERS"

static void pass(struct planner *planner, const char *names, const char *origin)
{
	const text_list list = text_split(planner->arena, names, " ");

	LIST_EACH(name, list)
		planner_pass_variable(planner, *name, origin);
}

/* Whether HOLDER is in memory, or a lasting part of the sandbox's own home, rather than a share. */
static bool is_own(const struct mount_op *holder)
{
	if (!holder || holder->kind != MOUNT_BIND)
		return !holder || holder->is_directory;
	return holder->cause != CAUSE_PLACED_SHARE && holder->is_directory && !holder->read_only &&
	       !text_equal(holder->bind.source, holder->target);
}

/* Where INSIDE is in TREE; or NULL, since whatever the user has put there comes first. */
static const char *find_room(struct planner *planner, const mount_list *tree, const char *inside)
{
	const char *target = tree_resolve(planner->arena, tree, path_clean(planner->arena, inside),
					  RANK_CROSSED);

	return target && !tree_first_beneath(tree, target) && is_own(tree_holder(tree, target))
		       ? target
		       : NULL;
}

static void add_bind(struct planner *planner, const struct host_path *host, const char *target,
		     const char *origin)
{
	struct mount_op op = {.kind = MOUNT_BIND,
			      .rank = RANK_DEFAULT,
			      .target = target,
			      .origin = origin,
			      .read_only = true,
			      .is_directory = S_ISDIR(host->mode),
			      .bind.source = host->path};

	/* As a share, it gets a warning that says how to open it. */
	if (planner_has_other_uid(planner) && !(host->mode & S_IROTH)) {
		planner_share(planner, host, op);
		return;
	}
	/* Root's sandbox could not reach it otherwise. */
	if (host->gates.count > 0)
		planner_map_ids(planner, host, &op);
	planner_mount(planner, op);
	planner_rely_on(planner, host, origin);
}

static void add_copy(struct planner *planner, const char *target, const char *bytes, size_t size,
		     const char *origin)
{
	planner_mount(planner,
		      (struct mount_op){.kind = MOUNT_FILE,
					.rank = RANK_DEFAULT,
					.target = target,
					.origin = origin,
					.read_only = true,
					.file = {.bytes = bytes, .size = size, .mode = 0644}});
}

static void add_file(struct planner *planner, const struct theme_file *file, const char *target,
		     const char *origin)
{
	struct arena *arena = planner->arena;

	if (file->is_doubtful)
		planner_warn(
			planner,
			arena_format(
				arena,
				"%s: %s is left out, since it lies behind more than one symbolic link; if you trust them: --ro-at %s %s",
				origin, target, text_quote(arena, file->host.path),
				text_quote(arena, target)));
	else if (file->copy)
		add_copy(planner, target, file->copy, file->size, origin);
	else if (planner->plan->ids.account)
		LIST_ADD(
			arena, planner->plan->notes,
			arena_format(
				arena,
				"%s: %s is left out, since that account would have to be let into your home",
				origin, file->host.path));
	else
		add_bind(planner, &file->host, target, origin);
}

static void add_settings(struct planner *planner, const char *origin)
{
	const struct theme_facts *theme = theme_facts(planner->facts);
	const char *backend = "keyfile";

	/* Without dconf's service, only this backend lets a program change its settings. */
	POLICY_EACH(setting, planner->policy, OPTION_DBUS_TALK)
		if (text_equal(setting->text, "ca.desrt.dconf"))
			backend = "dconf";
	planner_variable(planner, "GSETTINGS_BACKEND", backend, origin);
	if (!theme->schemas)
		return;
	add_copy(planner, SCHEMAS_INSIDE "/gschemas.compiled", theme->schemas, theme->schemas_size,
		 origin);
	planner_variable(planner, "GSETTINGS_SCHEMA_DIR", SCHEMAS_INSIDE, origin);
}

/*
 * Qt shows the portal's dialogs only if no platform theme is named. It then takes the look from the
 * first theme that is called as one of the desktops is.
 */
static void pass_qt_theme(struct planner *planner, const mount_list *tree, const char *origin)
{
	const char *name = facts_nonempty_variable(planner->facts, "QT_QPA_PLATFORMTHEME");
	const char *desktops = plan_variable(planner->plan, "XDG_CURRENT_DESKTOP");

	if (!name || text_equal(name, "xdgdesktopportal") || !tree_at(tree, "/.flatpak-info") ||
	    !plan_variable(planner->plan, "DBUS_SESSION_BUS_ADDRESS"))
		pass(planner, "QT_QPA_PLATFORMTHEME", origin);
	else
		planner_variable(planner, "XDG_CURRENT_DESKTOP",
				 desktops ? arena_format(planner->arena, "%s:%s", name, desktops)
					  : name,
				 origin);
}

static void add_theme(struct planner *planner, const mount_list *tree, const char *origin)
{
	pass(planner, THEME_VARIABLES, origin);
	pass_qt_theme(planner, tree, origin);
	if (!policy_system(planner->policy))
		pass(planner, "XDG_DATA_DIRS XDG_CONFIG_DIRS", origin);
	/* IBus's own socket would let the sandbox see what is typed into other programs. */
	planner_variable(planner, "IBUS_USE_PORTAL", "1", origin);
	add_settings(planner, origin);
	LIST_EACH(file, theme_facts(planner->facts)->files) {
		const char *target = find_room(planner, tree, file->inside);

		if (target)
			add_file(planner, file, target, origin);
	}
}

static void add_session(struct planner *planner, const mount_list *tree, const char *origin)
{
	const struct host_path *cache = &theme_facts(planner->facts)->font_cache;
	const char *target = !cache->error && S_ISDIR(cache->mode) && cache->mode & S_IROTH
				     ? find_room(planner, tree, "/var/cache/fontconfig")
				     : NULL;

	if (target)
		add_bind(planner, cache, target, origin);
	pass(planner, SESSION_VARIABLES, origin);
	/* Told that the desktop is GNOME, Qt 5 would otherwise insist on X11. */
	if (!plan_variable(planner->plan, "DISPLAY") &&
	    plan_variable(planner->plan, "XDG_CURRENT_DESKTOP"))
		planner_variable(planner, "QT_QPA_PLATFORM", "wayland", origin);
}

int plan_theme(struct planner *planner)
{
	mount_list *ops = &planner->plan->spec.mounts;
	const mount_list tree = *ops;
	const char *origin = planner_origin(planner, OPTION_THEME);
	const struct variable *session = plan_find_variable(planner->plan, "XDG_SESSION_TYPE");

	if (session)
		add_session(planner, &tree, session->origin);
	if (origin)
		add_theme(planner, &tree, origin);
	if (ops->count > tree.count)
		tree_sort(ops);
	return 0;
}
