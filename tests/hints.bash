# For the tests that paste a hint.
# shellcheck disable=SC2154 # bats' run sets output

# plant PATH...: files that hold "secret".
plant() {
	local path
	for path; do
		mkdir -p "$(dirname -- "$path")"
		echo secret >"$path"
	done
}

# The files below the current directory that the sandbox can read.
readable() {
	pinwrap run "$@" -- sh -c 'grep -rls secret . | cut -c3- | LC_ALL=C sort | xargs'
}

# offered WORDS: what the last run's output has after WORDS, up to its next choice or the line's end.
offered() {
	assert_contains "$output" "$1" || return
	local rest=${output#*"$1"}
	rest=${rest%%$'\n'*}
	printf '%s\n' "${rest%%; or, *}"
}

# pasted WORDS: sets PASTED to the flags that a shell makes of that.
pasted() {
	local flags
	flags=$(offered "$1") && eval "PASTED=($flags)"
}

# pasted_lines SECTION WORDS: writes the lines that were offered to $T/p.ini.
pasted_lines() {
	local rules
	rules=$(offered "$2") || return
	rules=${rules% in \[*\]}
	rules=${rules:1:-1}
	policy "[$1]" "${rules//\" and \"/$'\n'}"
}
