/* The optional features, and the order among their sidecars. */
#pragma once

#include "plan/feature.h"

/* In the order in which they start. */
enum sidecar_role {
	SIDECAR_BUS_PROXY,
	SIDECAR_X_SERVER,
	SIDECAR_WINDOW_MANAGER,
	SIDECAR_GATEWAY,
	SIDECAR_COUNT
};

extern const struct feature stage_feature, state_feature, redact_feature, toolchain_feature,
	git_feature, checkout_feature, gateway_feature, network_feature, application_feature,
	wayland_feature, x11_feature, sound_feature, gpu_feature, bus_feature, print_feature,
	a11y_feature, theme_feature, glycin_feature, desktop_feature, commands_feature,
	outside_feature, ssh_feature, refusals_feature, hints_feature, nix_feature,
	documents_feature, image_feature, distribution_feature, landlock_feature;
