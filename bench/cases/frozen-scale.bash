# Time and memory of digest, freeze and verify at 100,000 and 1,000,000 entries.

# measure ENTRIES COMMAND ARGUMENTS...
measure() {
	local seconds kilobytes
	/usr/bin/time -o "$T/usage" -f '%e %M' pinwrap "${@:2}" >/dev/null
	read -r seconds kilobytes <"$T/usage"
	echo "$seconds" >"$T/$2-$1.times"
	figure "$2 of $1 entries" "$seconds" s
	figure "$2 of $1 entries, peak memory" "$(calculate "$kilobytes * 1024 / 1e6")" MB \
		"<= $((20 + $1 * 200 / 1000000))"
}

# Empty files, so that the cost of an entry is all there is. Ten parts make the larger tree.
for part in tree/{0..9}; do
	mkdir -p "$part"/{1..369}
	printf '%s\0' "$part"/{1..369}/a-module-of-a-package-{1..270}.js | xargs -0 touch
done
sync -f .

for entries in 100000 1000000; do
	[[ $entries == 100000 ]] && source=tree/0 || source=tree
	measure "$entries" digest "$source"
	measure "$entries" freeze "$source" "copy-$entries"
	measure "$entries" verify "copy-$entries"
done
for command in digest freeze verify; do
	ratio "$command-1000000" "$command-100000" '<= 13'
done

# The larger tree is exactly at the default limit.
touch tree/one-more
ulimit -v 400000
pinwrap digest tree 2>"$T/refusal" || true
grep -q 'more than 1000000 entries' "$T/refusal"
