/* How an overlay with "userxattr" marks what is in its upper layer. A command cannot forge these.
 */
#pragma once

#define OVERLAY_PREFIX "user.overlay."
#define OVERLAY_OPAQUE OVERLAY_PREFIX "opaque" /* "y": nothing of the lower directory shows. */
#define OVERLAY_ORIGIN OVERLAY_PREFIX "origin" /* It was copied up. */
