# For the tests of what gets mounted.

# "./dev test" runs the files on mounts both ways. A test that is about one way names it.
attached() { unset PINWRAP_MOUNTS; }
spelled_out() { export PINWRAP_MOUNTS=bwrap; }
is_spelled_out() { [[ ${PINWRAP_MOUNTS-} == bwrap ]]; }

skip_without_overlays() {
	! is_spelled_out || bwrap --help | grep -q -- --tmp-overlay || skip "this bubblewrap has no overlays"
}

# inside [OPTIONS] SCRIPT: runs a line of shell in the sandbox.
inside() {
	pinwrap run "${@:1:$#-1}" -- sh -c "${!#}"
}

# succeeds [OPTIONS] SCRIPT: as inside, for a script whose status is all there is to see of it.
succeeds() {
	local said
	said=$(inside "${@:1:$#-1}" "{ ${!#}"$'\n} && echo succeeded') &&
		assert_equal "${said: -9}" succeeded
}

# policy LINE...: writes $T/p.ini.
policy() {
	printf '%s\n' "$@" >"$T/p.ini"
}

# never_starts CODE OPTIONS...: run and check both refuse, and the command leaves no trace.
never_starts() {
	local code=$1
	shift
	refused "$code" check "$@" &&
		refused "$code" run "$@" -- touch "$T/project/started" &&
		[[ ! -e $T/project/started ]]
}

# before_bwrap SCRIPT: runs it after pinwrap has checked every source, and before bwrap starts.
before_bwrap() {
	mkdir -p "$T/bin"
	printf '#!/bin/sh\nPATH=/usr/bin:/bin\n%s\nexec %s "$@"\n' "$1" "$(command -v bwrap)" \
		>"$T/bin/bwrap"
	chmod +x "$T/bin/bwrap"
	PATH=$T/bin:$PATH
}

# hold [OPTIONS]: starts a sandbox that runs each line that `ask` sends it, until `let_go`.
hold() {
	mkfifo "$T/asks" "$T/answers"
	# shellcheck disable=SC2016 # for the shell inside
	pinwrap run "$@" -- sh -c 'while read -r line; do (eval "$line") 2>&1 | tr "\n" " "; echo; done' \
		<"$T/asks" >"$T/answers" 2>"$T/held-stderr" 3>&- &
	HELD=$!
	exec {ASKS}>"$T/asks" {ANSWERS}<"$T/answers"
	ask true >/dev/null
}

ask() {
	local answer
	printf '%s\n' "$1" >&"$ASKS"
	read -r answer <&"$ANSWERS" && printf '%s\n' "$answer"
}

# answers SCRIPT PART: whether the held sandbox's answer contains PART.
answers() {
	[[ $(ask "$1") == *"$2"* ]]
}

# Returns the held run's status.
let_go() {
	exec {ASKS}>&- {ANSWERS}<&-
	rm "$T/asks" "$T/answers"
	wait "$HELD"
}

snapshot() {
	(cd "${1:-.}" && find . -printf '%p %y\n' | sort)
}
