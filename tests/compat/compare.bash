# Runs the same work on the host and in the default profile. Neither half has more than loopback.
load ../helpers
load ../offline

# outside COMMAND...
outside() {
	offline env -i HOME="$HOME" USER="$(id -un)" LANG="$LANG" TERM=xterm PATH="$PATH" \
		nice "$@" </dev/null 3>&-
}

# inside [FLAG...] COMMAND...
inside() {
	outside pinwrap run "$@"
}

# same [FLAG...] <SCRIPT: the shell script succeeds and prints the same in both halves, which is
# then in $output. Each half gets a fresh copy of the project, at the same path.
same() {
	local script half
	script=$(cat)
	for half in outside inside; do
		cp -a "$T/project" "$T/work"
		(
			cd "$T/work" || exit
			[[ $half == inside ]] || set --
			"$half" "$@" bash -euo pipefail -c "$script"
		) >"$T/$half.out" 2>"$T/$half.err" ||
			fail "it failed $half:" "$(tail -n 40 "$T/$half.out" "$T/$half.err")" || return
		rm -rf "$T/work"
	done
	diff -u "$T/outside.out" "$T/inside.out" || return
	output=$(<"$T/inside.out")
}
