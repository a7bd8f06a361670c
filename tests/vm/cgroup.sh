#!/bin/sh
# --memory, --pids and --cpus, in real cgroups: through the user's systemd, delegated, and root's.
# shellcheck disable=SC2016 # The sandbox's shell expands these.

eat='dd if=/dev/zero bs=100M count=1 status=none | sleep "$1"'

no_cgroup_left() {
	! find /sys/fs/cgroup -name 'fortify-*' | grep .
}

sleeping() {
	[ "$(pgrep -cx sleep)" = "$1" ]
}

memory_holds_for_the_tree() {
	fortify exec --memory 250M --status-fd 3 "$@" -- sh -c "$eat" - 2 3>events
	grep -E '"reason":"exit".*"peak_memory_bytes":[0-9]{8,}' events || fail "$(cat events)"
	exits 137 fortify exec --memory 250M --status-fd 3 "$@" -- \
		sh -c 'for _ in 1 2 3; do sh -c "$0" - 60 & done; wait' "$eat" 3>events 2>err
	grep '"signal":9,"reason":"memory"' events || fail "$(cat events)"
	grep 'memory 250M: the sandbox ran out of memory' events
	eventually no_cgroup_left
}

test_memory_through_systemd() {
	fortify explain --memory 1G | grep 'have your systemd make this cgroup'
	memory_holds_for_the_tree
}

test_memory_under_an_identity() {
	memory_holds_for_the_tree --identity 1
}

root_test_memory_as_root() {
	memory_holds_for_the_tree
}

test_a_full_tmp_stays_inside() {
	exits 1 fortify exec --memory 50M --status-fd 3 -- sh -c 'cat /dev/zero >/tmp/full' 3>events
	grep '"reason":"disk"' events || fail "$(cat events)"
}

test_disk_and_memory_are_apart() {
	fortify exec --memory 50M --disk 200M -- sh -c 'head -c 100M /dev/zero >/tmp/large'
	exits 137 fortify exec --memory 50M --disk 200M --status-fd 3 -- sh -c "$eat" - 60 3>events
	grep '"reason":"memory"' events || fail "$(cat events)"
}

test_an_entered_command_runs_out_of_memory_alone() {
	fortify exec --name work --detach --memory 170M -- sh -c "$eat" - 600
	eventually sleeping 1
	prints 1000 fortify enter work -- cat /proc/self/oom_score_adj
	exits 137 fortify enter --status-fd 3 work -- dd if=/dev/zero of=/dev/null bs=100M count=99 3>events
	grep '"reason":"memory"' events || fail "$(cat events)"
	fortify enter work -- true
	sleeping 1
	fortify kill work
}

# No reading of /proc would catch these children.
test_the_cgroup_counts_all_processor_time() {
	fortify exec --memory 100M --cpu-time 1m -- true
	exits 124 fortify exec --memory 100M --cpu-time 2 --timeout 2m --status-fd 3 -- \
		perl -e '$SIG{CHLD} = "IGNORE"; for (;;) { fork or exit; wait }' 3>events
	grep '"reason":"cpu"' events || fail "$(cat events)"
}

test_cpu_time_is_rationed() {
	exits 124 fortify exec --cpus 0.1 --timeout 5 --status-fd 3 -- \
		sh -c 'for _ in 1 2 3; do while :; do :; done & done; wait' 3>events
	used=$(sed -n 's/.*"cpu_ms":\([0-9]*\).*/\1/p' events)
	if [ "$used" -lt 300 ] || [ "$used" -gt 1500 ]; then
		fail "$used ms in 5 s"
	fi
}

test_pids_hold_for_entered_commands_too() {
	fortify exec --name work --detach --pids 10 --memory 200M -- sleep 600
	cgroup=$(fortify show work | awk '$1 == "cgroup" { print $2 }')
	same "$(cat "$cgroup/memory.max")" 209715200
	exits 2 fortify enter work -- sh -c 'for _ in $(seq 20); do sleep 600 & done' >/dev/null
	same "$(grep -c . "$cgroup/sandbox/cgroup.procs")" "$(fortify show work | grep -cE '^ +[0-9]+ [A-Z] ')"
	fortify kill work
	eventually no_cgroup_left
}

test_the_limits_cannot_be_lifted_from_inside() {
	fortify exec --name work --detach --memory 200M --rw /sys/fs/cgroup -- sleep 600
	cgroup=$(fortify show work | awk '$1 == "cgroup" { print $2 }')
	exits 2 fortify enter work -- sh -c 'echo max >"$0/memory.max"' "$cgroup"
	echo max >"$cgroup/memory.max"
	fortify kill work
}

in_delegated_service() {
	own=/sys/fs/cgroup$(cut -d: -f3 /proc/self/cgroup)
	fortify explain --memory 1G | grep 'whose processes move'
	memory_holds_for_the_tree
	same "/sys/fs/cgroup$(cut -d: -f3 /proc/self/cgroup)" "$own"

	fortify exec --memory 100M -- sleep 600 &
	eventually sleeping 1
	fortify exec --cpus 1 -- true
	kill -KILL $!
	wait $! || true
	find "$own" -name 'fortify-*' | grep .
	fortify ps
	no_cgroup_left
	prints '' cat "$own/cgroup.subtree_control"
}

root_test_delegated_and_cleaned_up_after_sigkill() {
	systemd-run --quiet --wait --pipe --collect --uid alice -p Delegate=yes "$0" cgroup in_delegated_service
}

root_test_killed_at_any_moment() {
	for delay in $(seq 0.02 0.02 0.6); do
		fortify exec --memory 100M --pids 9 -- sleep 600 &
		sleep "$delay"
		kill -KILL $!
		wait $! || true
		fortify ps
		no_cgroup_left
	done
}

under_a_limit_of_its_own() {
	fortify exec --name work --detach --memory 900M -- sleep 600
	same "$(cat "$(fortify show work | awk '$1 == "cgroup" { print $2 }')/memory.max")" 314572800
	fortify kill work
}

root_test_the_callers_own_limit_is_kept() {
	systemd-run --quiet --wait --pipe --collect -p MemoryMax=300M "$0" cgroup under_a_limit_of_its_own
}

clients=$(realpath "${0%/*}/../programs/clients.py")

# systemd's IPAddressDeny is a BPF filter on the cgroup.
beneath_the_callers() {
	own=/sys/fs/cgroup$(cut -d: -f3 /proc/self/cgroup)
	exits 1 "$clients" send_datagram 127.0.0.1 9
	for limit; do
		exits 1 fortify exec --net "$limit" --ro "$clients" -- "$clients" send_datagram 127.0.0.1 9 2>err
		same "$(grep -c '^fortify' err)" 0
		grep PermissionError err
	done
	fortify exec --name work --detach --cpus 1 -- sleep 600
	fortify show work | grep " $own/fortify-"
	fortify explain --pids 9 | grep " $own "
	fortify kill work
	eventually no_cgroup_left
}

root_test_the_sandbox_stays_beneath_the_callers_cgroup() {
	fortify exec --net --memory 200M --ro "$clients" -- "$clients" send_datagram 127.0.0.1 9
	systemd-run --quiet --wait --pipe --collect -p IPAddressDeny=any -p MemoryHigh=400M "$0" cgroup beneath_the_callers --pids=50 --cpus=1
	systemd-run --quiet --wait --pipe --collect -p IPAddressDeny=any -p Delegate=yes "$0" cgroup beneath_the_callers --memory=200M
}

leaving_is_said() {
	fortify exec --memory 100M -- true 2>err
	grep "cannot stay beneath your cgroup.* leaves behind its memory.high, $1;" err
	fortify exec --pids 5 -- true 2>err
	prints '' cat err
}

root_test_leaving_the_callers_cgroup_is_said() {
	systemd-run --quiet --wait --pipe --collect -p MemoryHigh=400M -p IPAddressDeny=any "$0" cgroup leaving_is_said 'BPF filters'
	prints '' sh -c 'fortify exec --memory 100M -- true 2>&1'
	fortify explain --memory 100M | grep 'cannot stay beneath'
	loginctl enable-linger alice
	eventually test -S /run/user/1000/bus
	systemd-run --quiet --wait --pipe --collect --uid alice -p MemoryHigh=400M "$0" cgroup leaving_is_said 'any BPF filters'
	loginctl disable-linger alice
}

limits_show() {
	prints 314572800 fortify exec -- cat /sys/fs/cgroup/memory.max
	prints 314572800 fortify exec --memory 1G -- cat /sys/fs/cgroup/memory.max
	(umask 77 && prints '50000 100000' fortify exec --cpus 0.5 -- cat /sys/fs/cgroup/cpu.max)
	prints 104857600 fortify exec --memory 100M -- cat /sys/fs/cgroup/memory.max
	prints / fortify exec --memory 100M -- findmnt -no FSROOT /sys/fs/cgroup
	exits 2 fortify exec --memory 100M -- sh -c 'echo max >/sys/fs/cgroup/memory.max'
}

root_test_programs_can_read_their_limits() {
	exits 1 fortify exec -- test -e /sys/fs/cgroup
	systemd-run --quiet --wait --pipe --collect -p MemoryMax=300M "$0" cgroup limits_show
}

without_delegation() {
	exits 125 fortify exec --memory 100M -- true 2>err
	grep 'takes a cgroup' err
	fortify exec --pids 5 -- true
}

root_test_refused_without_delegation() {
	systemd-run --quiet --wait --pipe --collect --uid viewer "$0" cgroup without_delegation
}

# serving OPTION...: starts `fortify serve`, for ask().
serving() {
	mkfifo requests answers
	fortify serve "$@" <requests >answers &
	exec 3>requests 4<answers
}

# ask METHOD PARAMETERS FILTER: prints what jq's FILTER takes from the result.
ask() {
	echo "{\"jsonrpc\": \"2.0\", \"id\": 1, \"method\": \"$1\", \"params\": {$2}}" >&3
	read -r answer <&4
	printf '%s\n' "$answer" >&2
	printf '%s\n' "$answer" | jq -r ".result | $3"
}

hog='"command": ["dd", "if=/dev/zero", "of=/dev/null", "bs=100M", "count=1"]'
shows_limit='"command": ["cat", "/sys/fs/cgroup/memory.max"]'

serve_has_cgroups() {
	serving --memory 200M
	prints exit ask run "$hog" .reason
	prints memory ask run "$hog, \"memory\": \"50M\"" .reason
	prints 209715200 ask run "$shows_limit, \"memory\": \"1G\"" .stdout
	session=\"session\":$(ask open '"profile": {"memory": "50M"}' '.session | tojson')
	prints memory ask run "$hog, $session" .reason
	prints 52428800 ask run "$shows_limit, $session" .stdout
	exec 3>&-
	wait $!
	eventually no_cgroup_left
}

test_serve_through_systemd() {
	serve_has_cgroups
}

root_test_serve_as_root() {
	serve_has_cgroups
}

root_test_serve_in_a_delegated_service() {
	systemd-run --quiet --wait --pipe --collect --uid alice -p Delegate=yes "$0" cgroup serve_has_cgroups
}

root_test_a_killed_server_leaves_no_cgroup() {
	serving --memory 200M
	prints 209715200 ask run "$shows_limit" .stdout
	ask open '' .session
	find /sys/fs/cgroup -name 'fortify-*' | grep .
	kill -KILL $!
	eventually no_cgroup_left
}

limits_hold_in_an_image() {
	mkdir -p system/bin
	cp /bin/busybox system/bin
	for name in sh su dd sleep; do ln -s busybox "system/bin/$name"; done
	mkdir system/etc
	echo service:x:70:70::/:/bin/sh >system/etc/passwd
	tar cf layer.tar --owner=0 --group=0 -C system .
	"${clients%/*}/images.py" layout image '{}' layer.tar
	fortify image pull oci:image
	set -- su service -c 'dd if=/dev/zero of=/dev/null bs=100M count=1'
	fortify exec --image oci:image --memory 200M -- "$@"
	exits 137 fortify exec --image oci:image --memory 50M --status-fd 3 -- "$@" 3>events
	grep '"reason":"memory"' events || fail "$(cat events)"
	set -- su service -c 'for _ in 1 2 3 4 5 6 7 8 9; do sleep 600 & done'
	fortify exec --image oci:image --memory 200M --pids 20 -- "$@"
	exits 2 fortify exec --image oci:image --memory 200M --pids 5 -- "$@"
	eventually no_cgroup_left
}

test_limits_hold_in_an_image() {
	limits_hold_in_an_image
}

root_test_limits_hold_in_roots_image() {
	limits_hold_in_an_image
}
