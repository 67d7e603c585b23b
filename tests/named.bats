#!/usr/bin/env bats
# start, exec, ps and stop, as they are used every day.
# shellcheck disable=SC2016 # for the shell inside
# shellcheck disable=SC2030,SC2031 # a test changes PATH for itself alone
load helpers
load mounts
load runs
load named

@test "files, background processes and ports last from one exec to the next" {
	start
	in_box 'echo kept >/tmp/file; cd /tmp; python3 -m http.server 8000 &'
	for _ in 1 2 3; do
		# The server logs each request, to a pipe that its exec no longer reads.
		eventually in_box 'curl -sf -o fetched http://127.0.0.1:8000/file'
		assert_equal "$(<fetched)" kept
	done
	pinwrap stop box
	no_sandbox
	refused sandbox-unknown exec box true
}

@test "an exec returns when its command ends, though a child holds its output or floods it" {
	start
	assert_equal "$(in_box "$MARKED_SLEEP & echo started" 2>&1)" started
	eventually marked_process_runs
	in_box 'yes >&2 & echo last' 2>/dev/null >"$T/out"
	assert_equal "$(<"$T/out")" last
	in_box 'yes & sleep 0.1' | tail -c 2 | grep -qx y
	run -0 in_box 'pgrep -cx yes'
	assert_equal "$output" 2
	pinwrap stop box
	no_marked_process
}

@test "a process left on a terminal can go on writing" {
	start
	python3 "$REPO/tests/tools/converse.py" <<-'EOF'
		line pinwrap exec box sh -c '(until test -e go; do sleep 0.05; done; seq 100000 && touch wrote) &'; echo status $?
		see status 0
		cooked
		until touch go; test -e wrote
	EOF
}

@test "a command gets the sandbox's policy, whatever the directory and variables of exec" {
	echo secret >.env
	mkdir sub
	KEPT=first start -e KEPT --set seccomp.deny=uname
	cd /
	run -0 env KEPT=second TOKEN=secret pinwrap exec box sh -c 'echo $PWD $KEPT $TOKEN; cat .env || uname || echo denied'
	assert_equal "${lines[0]} ${lines[-1]}" "$T/project first denied"
	assert_lacks "$output" secret
	run -0 env A_1=one KEPT=second pinwrap exec -C sub -e 'A_*' -e KEPT -e 'B=x y' box -- printenv PWD A_1 KEPT B
	assert_equal "${lines[*]}" "$T/project/sub one second x y"
	refused target-invalid exec -C /nowhere box true
}

@test "run and start take -C too" {
	mkdir sub
	assert_equal "$(pinwrap run -C sub printenv PWD) $(pinwrap run -C /tmp pwd)" "$PWD/sub /tmp"
	start -C sub
	assert_equal "$(pinwrap exec box pwd) $(pinwrap exec -C .. box pwd)" "$PWD/sub $PWD"
}

@test "without a command, exec starts the shell" {
	SHELL=/bin/dash start
	assert_equal "$(echo 'echo $0' | pinwrap exec box)" /bin/dash
}

@test "a file that the host saves between two commands is hidden from the second" {
	attached
	echo secret >.env
	start
	for _ in $(seq 20); do
		echo secret >new && mv new .env
		run -1 pinwrap exec box cat .env
	done
}

@test "a program that the sandbox lacks gets the hint that run gives" {
	install -D /bin/true "$T/tools/some-tool"
	PATH=$T/tools:$PATH
	start
	run -127 pinwrap run some-tool
	assert_contains "$output" hint:
	expected=$output
	run -127 pinwrap exec box some-tool
	assert_equal "$output" "$expected"
}

@test "--detach returns once the command has started, or with the reason why it can't" {
	start
	assert_equal "$(pinwrap exec --detach box sh -c "echo lost; exec $MARKED_SLEEP" 2>&1)" ''
	commands_are 1
	run -127 pinwrap exec --detach box no-such-program
	assert_contains "$output" 'not found'
	refused sandbox-unknown exec --detach other true
	pinwrap exec -d --timeout 0.2 --report "$T/report" box sh -c 'echo kept; exec sleep 100' >"$T/log"
	eventually test -s "$T/report"
	assert_report .limit '"timeout"'
	assert_equal "$(<"$T/log")" kept
	marked_process_runs
}

@test "ps lists each sandbox, with its workspace and commands" {
	assert_equal "$(pinwrap ps) $(pinwrap ps --json)" ' []'
	start --draft fix
	pinwrap exec -d box sh -c 'sleep 100; :' $'a\eb'
	eventually commands_are 1
	assert_equal "$(pinwrap ps --json | jq -c '.[] | [.name, .state, .workspace, .draft, .commands[].command, .age_seconds < 100]')" \
		"[\"box\",\"running\",\"$PWD\",\"fix\",[\"sh\",\"-c\",\"sleep 100; :\",\"a\\u001bb\"],true]"
	run -0 pinwrap ps
	assert_contains "${lines[0]}" "$PWD, draft fix"
	assert_contains "${lines[1]}" "sh -c 'sleep 100; :'"
	assert_lacks "$output" $'\e'
	assert_equal "$(HOME=$T pinwrap ps)" ''
}

@test "every run is listed and can be entered, and --name names it" {
	hold
	ask 'echo inside >/tmp/file'
	assert_equal "$(sandboxes) $(pinwrap exec "run-$HELD" cat /tmp/file)" "run-$HELD inside"
	let_go
	hold --name box
	refused sandbox-exists run --name box touch started
	[[ ! -e started ]]
	in_box 'exec sleep 100' 2>"$T/errors" 3>&- {ASKS}>&- &
	eventually commands_are 2
	let_go
	ends_with $! 137
	assert_contains "$(<"$T/errors")" 'the sandbox box has ended'
}

@test "a name must be new, and one word" {
	start
	refused sandbox-exists start box
	in_box true
	for name in a/b .. '' "$(printf '%057d' 0)"; do
		refused usage start "$name"
	done
	pinwrap start "$(printf '%056d' 0)" --parent $$
}

@test "a start that is refused says why, writes its report, and leaves the name free" {
	refused source-unavailable start box --ro missing --report "$T/report"
	assert_report '[.status, .error.code]' '["refused","source-unavailable"]'
	refused policy-conflict start box --set output.stdout=log
	refused policy-value start box --idle-timeout soon
	refused usage start box --parent 0
	[[ ! -e log ]]
	no_sandbox
}

@test "start holds none of its caller's pipes, and reads a policy from one" {
	run -0 timeout 60 bash -c 'pinwrap start box --parent "$0" -p <(printf "[env]\nset = A=b\n") 5>&1 | cat' $$
	assert_equal "$(pinwrap exec box printenv A)" b
}

@test "stop sends TERM, then KILL after the grace" {
	start --set limits.grace=1s
	in_box "trap 'touch tidied; exit 3' TERM; touch first; sleep 100 & wait" 3>&- &
	first=$!
	in_box "trap '' TERM; touch second; exec $MARKED_SLEEP" 3>&- &
	eventually test -e first -a -e second
	pinwrap stop box
	no_marked_process
	[[ -e tidied ]]
	ends_with "$first" 3
	ends_with $! 137
}

@test "stop does all that the end of a run does, and prints what that has to say" {
	git init -q
	start --report "$T/report" --label task=17 --set output.collect=result --set "output.collect-to=$T/results"
	in_box 'echo 42 >result; git remote add fork https://example.org/fork.git'
	run -0 pinwrap stop box
	assert_contains "$output" '  git remote add fork https://example.org/fork.git'
	assert_equal "$(<"$T/results/result")" 42
	assert_report '[.status, .exit_code, .labels.task, .command]' '["exited",0,"17",[]]'
}

@test "a draft is busy while its sandbox runs, and ready when stop returns" {
	start --draft fix
	in_box 'echo new >file'
	refused draft-busy run --draft fix true
	pinwrap stop box
	[[ ! -e file ]]
	pinwrap apply fix
	assert_equal "$(<file)" new
}

@test "stop takes several names, and goes on past one that is unknown" {
	start
	pinwrap start other --parent $$
	refused sandbox-unknown stop box missing other
	no_sandbox
}

@test "stop neither prints nor removes a file whose path it is given for a name" {
	start --timeout 0.1s
	eventually no_sandbox
	echo precious >"$T/file"
	refused usage stop "$T/file"
	[[ $output != *precious* ]]
	assert_equal "$(<"$T/file")" precious
	refused sandbox-unknown stop box
	assert_contains "$output" 'the limit "timeout" ended the sandbox'
}

@test "stop ends a run as TERM would, also a suspended one" {
	pinwrap run --name box --report "$T/report" sh -c 'touch ready; exec sleep 100' 3>&- &
	eventually test -e ready
	kill -STOP $!
	refused sandbox-unavailable exec box true
	assert_contains "$output $(pinwrap ps)" 'is suspended'
	assert_equal "$(pinwrap ps --json | jq -r '.[].state')" suspended
	pinwrap stop box
	ends_with $! 143
	assert_report '[.status, .caveats]' '["signaled",["signal-from-outside"]]'
}

@test "--idle-timeout counts only while no command runs, and ps is none" {
	start --idle-timeout 1s
	in_box 'sleep 2; echo finished' | grep -qx finished
	eventually no_sandbox
	[[ ! -e $HOME/.local/state/pinwrap/ended ]]
}

@test "--parent ends it, and what it had to say waits for the next to ask" {
	git init -q
	sleep 100 3>&- &
	pinwrap start box --parent $!
	in_box "git config core.hooksPath .husky; $MARKED_SLEEP &"
	kill $!
	eventually no_sandbox
	no_marked_process
	refused sandbox-unknown exec box true
	assert_contains "$output" 'git config core.hookspath .husky'
	refused sandbox-unknown stop box
	assert_contains "$output" '--parent had ended'
	refused sandbox-unknown stop box
	assert_lacks "$output" husky
}

@test "--trace follows every command, and stop prints its list" {
	echo text | tee "$T/one" >"$T/other"
	start --trace
	in_box "cat $T/one; sleep 100 &" || true
	run -1 in_box "cat $T/other"
	run -0 pinwrap stop box
	assert_contains "$output" "$T/one"
	assert_contains "$output" "$T/other"
}

@test "a tool that is not the user's is named after each command that looks for it, and no other" {
	install -D /bin/true "$T/tools/tac"
	PATH=$T/tools:$PATH start
	for command in 'tac' 'sh -c tac' 'sh -c tac'; do
		# shellcheck disable=SC2086 # several words
		run -0 pinwrap exec box $command </dev/null
		assert_contains "$output" "not your $T/tools/tac"
	done
	run -0 in_box true
	assert_equal "$output" ''
}

@test "a run whose output nobody reads is still listed, and stop ends it" {
	mkfifo "$T/unread"
	exec {unread}<>"$T/unread"
	pinwrap run --name box --set limits.output=1M head -c 100000 /dev/zero >&"$unread" 3>&- &
	has_ended_inside() { [[ $(pinwrap exec box true 2>&1) == *'is ending'* ]]; }
	eventually has_ended_inside
	assert_equal "$(pinwrap ps --json | jq -r '.[].state')" running
	pinwrap stop box
	ends_with $! 143
}
