# For the tests of drafts. Unless a test says otherwise, the draft is named "fix".
load helpers

setup() {
	common_setup
	DRAFTS=$HOME/.local/state/pinwrap/drafts
	export DRAFTS
}

# edit SCRIPT: runs it in the draft.
edit() {
	pinwrap run --draft fix -- bash -ec "$1"
}

# snapshot [DIRECTORY]: every name with its type, mode and content.
# shellcheck disable=SC2120 # the tests pass it
snapshot() {
	(
		cd "${1:-.}" || exit
		find . -mindepth 1 -printf '%p %y %m %l\n' | LC_ALL=C sort
		find . -type f -print0 | LC_ALL=C sort -z | xargs -0r sha256sum
	)
}

# unapplied CODE [OPTION...]: apply refuses with that code, and leaves the tree and the draft.
unapplied() {
	local before code=$1
	shift
	before=$(snapshot)
	refused "$code" apply fix "$@" && assert_equal "$(snapshot)" "$before" && [[ -d $DRAFTS/fix ]]
}

# start_edit SCRIPT [OPTION...]: runs it in the draft, and keeps that run going until end_edit.
start_edit() {
	mkfifo "$T/hold"
	pinwrap run --draft fix "${@:2}" -- bash -ec "$1; echo ready; read -r" <"$T/hold" >"$T/ready" 3>&- &
	RUN_PID=$!
	exec {HOLD}>"$T/hold"
	eventually grep -qs ready "$T/ready"
}

end_edit() {
	echo >&"$HOLD"
	exec {HOLD}>&-
	wait "$RUN_PID"
	rm "$T/hold" "$T/ready"
}

# traced STRACE_OPTION... pinwrap ...: the trace goes to $T/trace. Git, which merges, is left alone.
traced() {
	# LeakSanitizer can't work under a tracer.
	ASAN_OPTIONS=${ASAN_OPTIONS:-}:detect_leaks=0 strace -f --detach-on=execve -qq -o "$T/trace" "$@"
}

# pause_apply SYSCALL N [OPTION...]: starts an apply, and stops it after that call until resume_apply.
pause_apply() {
	rm -f "$T/trace"
	traced -e "trace=$1" -e "inject=$1:signal=STOP:when=$2" pinwrap apply fix "${@:3}" >"$T/said" 2>&1 3>&- &
	TRACER_PID=$!
	eventually grep -qs 'stopped by SIGSTOP' "$T/trace"
	read -r APPLY_PID _ <"$T/trace"
}

# Sets status and output, as run does.
# shellcheck disable=SC2034
resume_apply() {
	kill "-${1:-CONT}" "$APPLY_PID"
	status=0
	wait "$TRACER_PID" || status=$?
	output=$(<"$T/said")
}
