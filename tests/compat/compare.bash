# Runs the same work on the host and in the default profile. Neither half has more than loopback.
load ../helpers
load ../offline

# How often something in this network namespace has addressed another host.
calls_out() {
	awk '$1 == "Ip:" && column { count += $column }
		$1 == "Ip:" { for (i = 1; i <= NF; i++) if ($i == "OutNoRoutes") column = i }
		$1 == "Ip6OutNoRoutes" { count += $2 }
		END { print count }' /proc/net/snmp*
}

compare_setup() {
	is_offline || fail "start this suite with ./dev test compat" || return
	CALLS_OUT=$(calls_out)
	common_setup
}

compare_teardown() {
	common_teardown
	[[ $(calls_out) == "$CALLS_OUT" ]] || fail "something tried to reach another host"
}

setup() { compare_setup; }
teardown() { compare_teardown; }

# outside COMMAND...: names resolve from /etc/hosts alone, as they do inside.
outside() {
	env -i HOME="$HOME" USER="$(id -un)" LANG="$LANG" TERM=xterm PATH="$PATH" \
		RES_OPTIONS=attempts:0 "$@" </dev/null 3>&-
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
	run cat "$T/inside.out"
}
