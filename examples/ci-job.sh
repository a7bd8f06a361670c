#!/bin/sh
# ci-job.sh COMMAND...: runs a build or test step that you do not trust. It can write only to the
# working directory, has no network, and is ended after ten minutes. The script needs jq.
set -eu
events=$(mktemp)
trap 'rm -f "$events"' EXIT

status=0
fortify exec --engine auto -p ci --timeout 10m --pids 500 --memory 2G --best-effort-limits \
	--status-fd 3 -- "$@" 3>"$events" || status=$?
# With --status-fd, fortify's warnings, refusals and errors are events too.
jq -r '.text // .error // (select(.event == "denied") | "refused \(.subject); \(.remedy)")' "$events" >&2
tail -n 1 "$events"
exit "$status"
