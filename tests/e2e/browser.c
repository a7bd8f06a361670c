/* Chromium, with its own sandbox on, under an identity. */
#include <signal.h>

#include "harness/accounts.h"
#include "harness/desktop.h"

SUITE(browser);

/* It plays a tone, and its title counts the visits that the profile remembers. */
#define PAGE                                                                                                                                 \
	"<body bgcolor=#ff00ff><script>const audio = new AudioContext, tone = audio.createOscillator();"                                     \
	"tone.connect(audio.destination); tone.start();"                                                                                     \
	"const open = indexedDB.open(\"visits\"); open.onupgradeneeded = () => open.result.createObjectStore(\"v\", {autoIncrement: true});" \
	"open.onsuccess = () => { const t = open.result.transaction(\"v\", \"readwrite\", {durability: \"strict\"});"                        \
	"const added = t.objectStore(\"v\").add(1); t.oncomplete = () => document.title = \"visit \" + added.result }</script>"

#define CHROMIUM                                                                                         \
	" --pulse --dbus --userns --identity 1 --ro page.html -- chromium --no-first-run --disable-gpu " \
	"--password-store=basic --autoplay-policy=no-user-gesture-required file://$PWD/page.html"

/* Each of its renderers is in a PID namespace below the sandbox's, and has a filter more. */
#define RENDERERS_ARE_SANDBOXED                                                                                                   \
	"for pid in $(pgrep -u 365534 -f type=renderer); do grep -E '^(NSpid|Seccomp_filters)' /proc/$pid/status || true; done |" \
	"awk '/NSpid/ && NF >= 4 {nested++} /filters/ && $2 >= 2 {filtered++} END {exit !(nested && filtered)}'"

static void browse_twice(const char *display, const char *windows, const char *magenta)
{
	const char *state = "getfacl -pR $XDG_RUNTIME_DIR; [ ! ${DISPLAY-} ] || xhost";
	const char *launch = format("exec fortify exec %s" CHROMIUM, display);

	accounts_give_subuids();
	desktop_start_pulseaudio("");
	desktop_start_session_bus("");
	succeeds("echo '" PAGE "' >page.html");

	const char *before = succeeds(state);
	pid_t first = desktop_hear(launch);

	eventually(format("%s | grep 'visit 1'", windows));
	eventually(magenta);
	succeeds(RENDERERS_ARE_SANDBOXED);
	kill(first, SIGTERM);
	world_wait(first, "Chromium");

	pid_t second = background("second", launch);

	eventually(format("%s | grep 'visit [23]'", windows));
	kill(second, SIGTERM);
	world_wait(second, "Chromium");
	prints(state, before);
}

Test(browser, on_wayland)
{
	world_need_root();
	desktop_start_newer_sway();
	browse_twice("--wayland", "swaymsg -t get_tree",
		     "grim -g '300,400 1x1' -t ppm - | tail -c3 | od -An -tx1 | grep 'ff 00 ff'");
}

Test(browser, on_x11)
{
	desktop_start_x11();
	browse_twice("--x11-mode shared", "xwininfo -root -tree",
		     "[ $(xwd -root | od -An -v -tx4 -w4 -j3179 | grep -c ff00ff) -gt 10000 ]");
}
