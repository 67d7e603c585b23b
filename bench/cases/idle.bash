# 200 sandboxes side by side, with nothing to do.
count=200 parent=$BASHPID
for ((i = 0; i < count; i++)); do
	pinwrap start "box$i" --parent "$parent" --memory 1G
done
figure "sandboxes that run a command" "$(seq 0 $((count - 1)) | xargs -I{} pinwrap exec box{} echo | wc -l)" '' "== $count"

owners=$(pinwrap ps --json | jq -r 'map(.pid) | join(",")')
bwraps=$(pgrep -d, -P "$owners")
IFS=, read -ra pids <<<"$owners,$bwraps,$(pgrep -d, -P "$bwraps")"
statuses=("${pids[@]/#//proc/}")

# total PATTERN: of those lines of each process's status.
total() { awk "/$1/ { sum += \$2 } END { print sum }" "${statuses[@]/%//status}"; }

sleep 1
wakeups=$(total ctxt_switches)
sleep 5
figure "wakeups of any of them in 5 s" $(($(total ctxt_switches) - wakeups)) '' '== 0'
figure "resident for one: owner, bwrap and init" "$(calculate "$(total ^VmRSS) / $count / 1000")" MB '< 6'
figure "of that, not shared" "$(calculate "$(total ^RssAnon) / $count / 1000")" MB

contender ps pinwrap ps
race 5
mapfile -t names < <(seq -f box%g 0 $((count - 1)))
pinwrap stop "${names[@]}"
