# Running "true" in a sandbox that is there already, and what many commands leave in it.
commands=${PINWRAP_BENCH_RUNS:-100000}
pinwrap start box --parent "$BASHPID"
owner=$(pinwrap ps --json | jq '.[0].pid')
init=$(pgrep -P "$(pgrep -P "$owner")")

contender exec pinwrap exec box true
contender bwrap "${MINIMAL_BWRAP[@]}" true
# Two programs must start, whatever passes between them.
contender version pinwrap --version
contender true /bin/true
race 400
ratio exec bwrap '<= 0.4'
ratio version bwrap
ratio true bwrap

# The init is not dumpable, so only the size of its table of descriptors shows.
kilobytes() { awk '$1 == "VmRSS:" { sum += $2 } END { print sum }' "/proc/"{"$owner","$init"}/status; }
descriptors() { find "/proc/$owner/fd" -mindepth 1 | wc -l; }
table() { awk '$1 == "FDSize:" { print $2 }' "/proc/$init/status"; }
run_many() { seq "$1" | xargs -P 16 -n 1 pinwrap exec box echo | wc -l && sleep 0.1; }

run_many 1000 >/dev/null
memory_before=$(kilobytes) descriptors_before=$(($(descriptors) + $(table)))
start=$EPOCHREALTIME
figure "failures in $commands commands, 16 at a time" $((commands - $(run_many "$commands"))) '' '== 0'
figure "commands a second" "$(calculate "$commands / ($EPOCHREALTIME - $start)")" ''
figure "growth of the owner's and the init's memory" $(($(kilobytes) - memory_before)) kB '<= 64'
figure "growth of their descriptors" $(($(descriptors) + $(table) - descriptors_before)) '' '== 0'
pinwrap stop box
