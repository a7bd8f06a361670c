#include "proxy/wayland/globals.h"

#include <string.h>

/* A space stands before and after each. */
static const char ordinary[] =
	/* Windows and buffers */
	" wl_compositor wl_subcompositor wl_shell wl_output xdg_wm_base zxdg_shell_v6"
	" zxdg_output_manager_v1 xdg_activation_v1 xdg_wm_dialog_v1 xdg_system_bell_v1"
	" xdg_toplevel_drag_manager_v1 xdg_toplevel_icon_manager_v1 xdg_toplevel_tag_manager_v1"
	" zxdg_decoration_manager_v1 zwp_idle_inhibit_manager_v1 wl_shm wl_drm"
	" wl_eglstream_display zwp_linux_dmabuf_v1 zwp_linux_explicit_synchronization_v1"
	" wp_linux_drm_syncobj_manager_v1 wp_single_pixel_buffer_manager_v1"
	/* A portal's dialog is tied to a window by these. */
	" zxdg_exporter_v1 zxdg_exporter_v2 zxdg_importer_v1 zxdg_importer_v2"
	/* Scale, colour and timing */
	" wp_viewporter wp_fractional_scale_manager_v1 wp_alpha_modifier_v1 wp_color_manager_v1"
	" wp_color_representation_manager_v1 frog_color_management_factory_v1"
	" ext_background_effect_manager_v1 wp_content_type_manager_v1 wp_presentation"
	" wp_commit_timing_manager_v1 wp_fifo_manager_v1 wp_tearing_control_manager_v1"
	/* Input, and the clipboard, which the compositor gives only to the window with the focus */
	" wl_seat wl_data_device_manager zwp_primary_selection_device_manager_v1"
	" gtk_primary_selection_device_manager wp_cursor_shape_manager_v1 wp_pointer_warp_v1"
	" zwp_pointer_constraints_v1 zwp_pointer_gestures_v1 zwp_relative_pointer_manager_v1"
	" zwp_tablet_manager_v2 zwp_input_timestamps_manager_v1 zwp_text_input_manager_v1"
	" zwp_text_input_manager_v2 zwp_text_input_manager_v3 gtk_text_input_manager"
	/* GNOME's and KDE's own, for a window's frame, menu and effects */
	" gtk_shell1 org_kde_kwin_server_decoration_manager"
	" org_kde_kwin_server_decoration_palette_manager org_kde_kwin_appmenu_manager"
	" org_kde_kwin_blur_manager org_kde_kwin_contrast_manager org_kde_kwin_shadow_manager"
	" org_kde_kwin_slide_manager"
	" ";

bool wayland_is_ordinary(const char *interface)
{
	const size_t length = strlen(interface);

	for (const char *name = ordinary + 1; *name; name = strchr(name, ' ') + 1)
		if (strcspn(name, " ") == length && memcmp(name, interface, length) == 0)
			return true;
	return false;
}
