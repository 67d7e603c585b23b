# 10,000 runs with limits and a report, 16 at a time, and what they leave behind.
runs=${PINWRAP_BENCH_RUNS:-10000}
mkdir "$T/reports" "$T/tmp"
export TMPDIR=$T/tmp

list_files() { find "$HOME" "$PWD" "$TMPDIR" -mindepth 1 | sort; }
list_cgroups() { find /sys/fs/cgroup -name 'pinwrap*' 2>/dev/null || true; }
list_cgroups | sort >"$T/cgroups"
# The first launch stores the defaults from /etc, for all later ones.
pinwrap run true
list_files >"$T/files"

# As a subreaper, this inherits every process that a run leaves, and counts them.
start=$EPOCHREALTIME
orphans=$(seq "$runs" | python3 -c '
import ctypes, os, subprocess, sys
PR_SET_CHILD_SUBREAPER = 36
assert ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == 0
subprocess.run(sys.argv[1:])
print(len(open(f"/proc/self/task/{os.getpid()}/children").read().split()))
' xargs -P 16 -I{} pinwrap run --timeout 100 --memory 64M --set limits.processes=16 \
	--report "$T/reports/{}" sh -c 'sleep 100 & echo >/tmp/file')
seconds=$(calculate "$EPOCHREALTIME - $start")
good=$(find "$T/reports" -type f -exec cat {} + | jq -n '[inputs | select(.status == "exited" and .exit_code == 0)] | length')

figure "runs a second" "$(calculate "$runs / $seconds")" ''
figure "failures in $runs runs" $((runs - good)) '' '== 0'
figure "processes left" "$orphans" '' '== 0'
left=$({ list_files | comm -13 "$T/files" - && find "$T/reports" -mindepth 1 -name '.*'; } | wc -l)
figure "files left" "$left" '' '== 0'
figure "cgroups left" "$(list_cgroups | sort | comm -13 "$T/cgroups" - | wc -l)" '' '== 0'
