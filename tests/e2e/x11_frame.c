/* The window around a private X server: Xephyr on Xvfb with openbox, and Xwayland on sway. */
#include "harness/desktop.h"

SUITE(x11_frame);

#define ON_BOTH(name)                                                                              \
	Test(x11_frame, on_x11_##name)                                                             \
	{                                                                                          \
		desktop_start_x11();                                                               \
		scenario("x11_frame", #name);                                                      \
	}                                                                                          \
	Test(x11_frame, on_wayland_##name)                                                         \
	{                                                                                          \
		desktop_start_sway();                                                              \
		scenario("x11_frame", #name);                                                      \
	}

ON_BOTH(text_and_images_cross_both_ways)
ON_BOTH(nothing_crosses_without_the_focus)
ON_BOTH(the_title_follows_and_stays_text)
ON_BOTH(the_class_is_the_applications)
ON_BOTH(closing_asks_the_application)
ON_BOTH(a_program_that_cannot_be_asked_is_disconnected)
ON_BOTH(keys_arrive_and_the_size_follows)
ON_BOTH(a_lone_window_keeps_filling_it)

Test(x11_frame, on_wayland_it_waits_for_a_slow_compositor)
{
	desktop_start_sway();
	scenario("x11_frame", "it_waits_for_a_slow_compositor");
}

Test(x11_frame, on_x11_the_icon_is_the_applications)
{
	desktop_start_x11();
	scenario("x11_frame", "the_icon_is_the_applications");
}

Test(x11_frame, on_x11_a_held_key_is_let_go_with_the_focus)
{
	desktop_start_x11();
	scenario("x11_frame", "a_held_key_is_let_go_with_the_focus");
}
