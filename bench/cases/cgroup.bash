# What limits cost with a cgroup, beside sampling and beside no limit.
if ! pinwrap run --set limits.cgroup=require true 2>/dev/null; then
	echo '  no cgroup is to be had here; "./dev test vm --bench cgroup" has one'
	return
fi
limited=(--timeout 1000 --memory 1G --set limits.cpu-time=1000 --set limits.processes=100
	--set limits.file-size=1G --set limits.tmp-size=1G --set limits.output=1G --report "$T/report")

# compare NAME ROUNDS COMMAND...
compare() {
	contender "$1-plain" pinwrap run "${@:3}"
	contender "$1-cgroup" pinwrap run "${limited[@]}" --set limits.cgroup=require "${@:3}"
	contender "$1-sampling" pinwrap run "${limited[@]}" --set limits.cgroup=off "${@:3}"
	race "$2"
	ratio "$1-cgroup" "$1-plain"
	ratio "$1-sampling" "$1-plain"
}

cp "$BUILD/tests/hog" .
compare launch 60 true
# shellcheck disable=SC2016 # for the shell inside
compare job 9 sh -c 'for _ in $(seq 20); do ./hog private 10; done'
