# What limits and a report cost, how exact they are, and the supervisor's own memory.
limited=(--timeout 100 --memory 1G --set limits.cpu-time=100 --set limits.processes=100
	--set limits.file-size=1G --set limits.tmp-size=1G --set limits.output=1G --report "$T/report")
contender limited pinwrap run "${limited[@]}" true
contender plain pinwrap run true
race 200
echo "  measured by $(jq -r .memory_source "$T/report")"
ratio limited plain '<= 1.1'

# Both watch the very same job, so that the machine's mood cancels out.
cp "$BUILD/tests/hog" .
for _ in 1 2 3 4 5; do
	pinwrap run --report "$T/report" /usr/bin/time -f '%U + %S' -o timed ./hog cpu 1000 >/dev/null
	jq "(.cpu_seconds / ($(<timed)) - 1) * 100 | fabs" "$T/report" >>"$T/cpu.times"
done
figure "CPU time of a 1 s job, off /usr/bin/time's by" "$(median cpu)" % '<= 2'

for _ in $(seq 21); do
	pinwrap run --report "$T/report" --timeout 200ms --memory 1G sleep 100 2>/dev/null || (($? == 124))
	jq '.wall_seconds * 1000 - 200' "$T/report" >>"$T/late.times"
done
figure "from a timeout to the command's end, median" "$(median late)" ms '<= 20'
figure "the same, at worst" "$(sort -g "$T/late.times" | tail -1)" ms

# The peak, after it has sampled 50 processes for a while and carried their output.
mkfifo hold
# shellcheck disable=SC2016 # for the shell inside
pinwrap run "${limited[@]}" sh -c \
	'for _ in $(seq 50); do sleep 100 & done; head -c 100M /dev/zero; sleep 1; cat hold' >/dev/null &
exec {hold}>hold
figure "the supervisor's peak memory" "$(awk '/^VmHWM/ { print $2 * 1024 / 1e6 }' "/proc/$!/status")" MB '< 5'
exec {hold}>&-
wait $!
