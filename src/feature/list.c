#include "feature/list.h"

#include "ns/spec.h"

_Static_assert((int)SIDECAR_COUNT <= (int)MOST_IMPORTS, "a role is the number of an import");

/* Each hook is called in this order; stop() and finish() in the opposite one. */
const struct feature *const all_features[] = {
	&stage_feature,
	&state_feature,
	&documents_feature, /* Its saves are over before the state is left. */
	&redact_feature,
	&toolchain_feature, /* It adds to the copies of settings. */
	&git_feature,
	&checkout_feature, /* It disarms before git's finish(). */
	&landlock_feature, /* It makes the key for the relay's socket. */
	&gateway_feature,  /* It adds its hosts to the network's rules. */
	&network_feature,
	&application_feature, /* The services go by its ID. */
	&wayland_feature,
	&x11_feature, /* Wayland's session type wins. */
	&sound_feature,
	&gpu_feature,
	&bus_feature,
	&print_feature,
	&a11y_feature, /* After the bus and the displays. */
	&theme_feature,
	&glycin_feature,
	&desktop_feature,
	&commands_feature,
	&outside_feature,
	&ssh_feature, /* Its copies give way to every other service's mounts. */
	&distribution_feature,
	&refusals_feature,
	&hints_feature,
	&image_feature, /* It hands the shares back before any other looks at them. */
	&nix_feature,	/* It rewrites the variables of all the others. */
	NULL,
};
