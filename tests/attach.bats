#!/usr/bin/env bats
# Attaching that fails, the way back to bwrap, and the bwrap that is started early.
# shellcheck disable=SC2016 # scripts are written unexpanded

load helpers
load mounts
load runs

setup() {
	common_setup
	attached
	mkdir golden "$T/data"
	echo secret >.env
	echo checked | tee golden/file >"$T/data/file"
}

PROTECTED='touch started; ! cat .env && ! touch golden/x && ! touch /x && cat golden/file'

# denying CALL ERROR COMMAND...: each such call fails, as under a container's filter.
denying() {
	ASAN_OPTIONS=${ASAN_OPTIONS:-}:detect_leaks=0 \
		strace -f -qq -o "$T/trace" -e "trace=$1" -e "inject=$1:error=$2" "${@:3}"
}

falls_back_without() {
	[[ ! -O /dev/null ]] || skip "root's devices can't be sealed without attaching"
	run -0 --separate-stderr denying "$1" "$2" pinwrap run --read-only golden sh -c "$PROTECTED"
	grep -q INJECTED "$T/trace"
	assert_equal "$output" checked
}

# after_early_start ARGUMENTS...: a run that is held in its search of the workspace until the first
# bwrap has a sandbox. Their process IDs go to $T/early.
after_early_start() {
	[[ $(realpath "$(command -v bwrap)") == /usr/* ]] || skip "only the system's bwrap starts early"
	cat >"$T/await" <<-END
		until bwrap=\$(pgrep -P \$CALLER) && init=\$(pgrep -P \$bwrap) &&
			[ -e /proc/\$init/root/proc/1 ] && [ ! -e /proc/\$init/root/proc/\$CALLER ]; do sleep 0.02; done
		echo \$bwrap,\$init >$T/early
	END
	run --separate-stderr interfere getdents64 /project "timeout 60 sh $T/await" pinwrap run "$@"
	[[ -s $T/early ]] || fail "bwrap was not started early"
	has_ended "$(<"$T/early")"
}

@test "explain --argv gives each mount to either bwrap or pinwrap" {
	local filter='[(.argv | index($path) != null), (.attached[] | select(.target == $path) | .kind)]'
	where() { pinwrap explain --argv --json --ro "$T/data" | jq -c --arg path "$1" "$filter"; }
	assert_equal "$(where "$T/data") $(where "$PWD/.env")" '[true] [false,"hide-file"]'
	spelled_out
	assert_equal "$(where "$T/data") $(where "$PWD/.env")" '[true] [true]'
}

@test "an unknown value of PINWRAP_MOUNTS is refused" {
	PINWRAP_MOUNTS=other run -125 pinwrap run touch started
	assert_contains "$output" '[usage]'
	[[ ! -e started ]]
}

@test "whichever mount fails, the command does not start" {
	local number=2
	# The first two only try whether attaching is allowed.
	while rm -f "$T/failed" && ((++number)); do
		run interfere move_mount $number "touch $T/failed; exit 5" \
			pinwrap run --read-only golden --ro "$T/data:$PWD/a/in" sh -c "$PROTECTED"
		[[ -e $T/failed ]] || break
		assert_equal "$number $status" "$number 125"
		assert_contains "$output" 'Input/output error'
		[[ $output == *'[source-changed]'* || $output == *'[sandbox-unavailable]'* ]]
		assert_equal "$(ls)" golden
	done
	assert_equal "$status ${lines[-1]}" '0 checked'
	((number > 10))
}

@test "when the first step of attaching fails, the plan is spelled out, and the command runs once" {
	local call
	for call in setns fsopen fsmount move_mount; do
		rm -f "$T/failed" runs
		run -0 --separate-stderr interfere $call 1 "touch $T/failed; exit 1" \
			pinwrap run --read-only golden sh -c "echo $call >>runs; $PROTECTED"
		[[ -e $T/failed ]]
		assert_equal "$output $(<runs)" "checked $call"
	done
}

@test "where setns() is denied, the plan is spelled out, and every protection holds" {
	falls_back_without setns EPERM
}

@test "so it is where fsopen() is missing" {
	falls_back_without fsopen ENOSYS
}

@test "so it is where open_tree() is denied" {
	falls_back_without open_tree EPERM
}

@test "so it is where mount_setattr() is missing, as before Linux 5.12" {
	falls_back_without mount_setattr ENOSYS
}

@test "root is refused there, because bwrap alone would let it change the host's devices" {
	[[ -O /dev/null ]] || skip "the devices are another user's"
	run -125 denying setns EPERM pinwrap run touch started
	assert_contains "$output" '/dev/null: Operation not permitted [sandbox-unavailable]'
	[[ ! -e started ]]
}

@test "there, a protection that the host takes away ends the run" {
	[[ ! -O /dev/null ]] || skip "root's devices can't be sealed without attaching"
	pinwrap() { denying setns EPERM pinwrap "$@"; }
	hold
	echo secret >new
	mv new .env
	eventually grep -q '\[protection-lost\]' "$T/held-stderr"
	local code=0
	let_go || code=$?
	assert_equal "$code" 125
}

@test "a mount below a profile's optional one is there, although bwrap started before that was known" {
	mkdir -p ~/.volta/in
	echo profile >~/.volta/file
	after_early_start -p node --ro "$T/data:$HOME/.volta/in" sh -c \
		'cat ~/.volta/file ~/.volta/in/file && ! touch ~/.volta/x && ! touch ~/.volta/in/x'
	assert_equal "$status ${lines[*]}" '0 profile checked'
}

@test "a writable mount of a read-only path is read-only, although bwrap started before that was known" {
	after_early_start --rw "$PWD/golden:/second" --read-only golden sh -c \
		'cat /second/file && ! touch /second/x && ! touch golden/x'
	assert_equal "$status $output" '0 checked'
}

@test "a refusal after bwrap has started leaves no process, and no command runs" {
	after_early_start --hide golden --ro "$PWD/golden:/second" touch started
	assert_equal "$status" 125
	# shellcheck disable=SC2154 # run sets it
	assert_contains "$stderr" '[policy-conflict]'
	[[ ! -e started ]]
}

@test "an attached mount of the host's root has nothing in it that the host has not" {
	mkdir in
	assert_equal "$(inside --ro "/:$PWD/in" 'ls in/proc/fs; echo end')" "$(ls /proc/fs; echo end)"
}

@test "of very many mounts, bwrap makes the first, and all are as the policy says" {
	mkdir "$T"/data/{100..399}
	local flags=() number
	for number in {100..399}; do
		echo "$number" >"$T/data/$number/file"
		if ((number % 2)); then flags+=(--rw); else flags+=(--ro); fi
		flags+=("$T/data/$number:/data/$number")
	done
	run -0 pinwrap explain --argv "${flags[@]}"
	(($(grep -c 'bind-fd' <<<"$output") <= 64))
	assert_equal "$(inside "${flags[@]}" 'cat /data/*/file')" "$(seq 100 399)"
	inside "${flags[@]}" 'for d in /data/*; do touch "$d/new" 2>/dev/null; done; :'
	assert_equal "$(find "$T/data" -name new | sort)" "$(seq -f "$T/data/%g/new" 101 2 399)"
}
