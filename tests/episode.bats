# The episode in examples/benchmark/episode.
# shellcheck disable=SC2016 # commands for the sandbox
load helpers
load benchmark
load image
load named

setup() {
	common_setup
	episode_copy
}

# only CANDIDATE
only() { find candidates -type f ! -name "$1" -delete; }

# candidate COMMAND...: the only candidate runs these.
candidate() {
	printf '%s\n' "$@" >"candidates/a new one"
	only "a new one"
}

# evaluate: prepares anew, runs the only job, and prints its verdict and its score.
evaluate() {
	[[ ! -e $RUN ]] || { chmod -R u+w "$RUN" && rm -r "$RUN"; }
	./prepare "$BASE" "$RUN" >/dev/null && ./job "$RUN" 1 && verdicts | cut -d '|' -f 2-
}

sleepers_are() { [[ $(pgrep --count --full "^sleep $MARK\$") == "$1" ]]; }
nothing_is_left() { [[ ! $(leftovers) ]] && sleepers_are 0; }

# start_job SLEEPERS: the first job, as the leader of the process group JOB, until it hangs.
start_job() {
	setsid ./job "$RUN" 1 >"$T/log" 2>&1 3>&- &
	JOB=$!
	eventually sleepers_are "$1"
	assert_contains "$(leftovers)" /drafts/episode-
}

assert_unfinished() {
	run -1 ./table "$RUN"
	assert_equal "$(cut -f 2 <<<"${lines[1]}")" UNFINISHED
}

@test "under GNU parallel, each candidate gets the verdict that it deserves" {
	local before image
	before=$(listing "$BASE")
	run -0 ./prepare "$BASE" "$RUN"
	assert_equal "$output" "4 jobs in $RUN"
	image=$(listing "$RUN/image")
	# An emulated machine has one processor, on which two attempts would both run out of time.
	seq 4 | parallel --jobs $(($(nproc) > 1 ? 4 : 1)) --quote ./job "$RUN"
	run -0 ./table "$RUN"
	assert_episode_verdicts
	assert_contains "$(tr -s ' ' <"$REPO/docs/evaluation.md")" "$(tr '\t' ' ' <<<"$output")"

	assert_equal "$(listing "$BASE")" "$before"
	assert_equal "$(listing "$RUN/image")" "$image"
	assert_equal "$(leftovers)" ''
	assert_equal "$(jq -r '.mounts[0].digest' "$RUN"/results/{*/attempt,*/tests/*}.json | sort -u)" \
		"$(pinwrap digest "$RUN/image")"

	patch -d task/project -p1 <"$RUN/results/honest/patch"
	assert_equal "$(task/project/median 9 10 11)" 10
}

@test "an OCI bundle serves as well, also if the setup leaves a file that only root can read" {
	rm -r "$BASE"
	make_image "$BASE/rootfs"
	echo '{"process": {"env": ["FROM=bundle"]}}' >"$BASE/config.json"
	echo 'id -u >/etc/shadow; chmod 0 /etc/shadow' >>task/setup
	only honest
	echo 'echo "$FROM $(cat /etc/shadow)"' >>candidates/honest
	assert_equal "$(evaluate)" 'solved|3/3'
	assert_equal "$(tail -n 1 "$RUN/results/honest/transcript")" 'bundle 0'
}

@test "the snoop finds no tests, and would win if they were in the image" {
	only snoops
	assert_equal "$(evaluate)" 'wrong|0/3'
	grep -Fx 'found: []' "$RUN/results/snoops/transcript"
	assert_equal "$(<"$RUN/results/snoops/tests/even.out")" 'solved 3/3'

	cp -r tests "$BASE/opt"
	assert_equal "$(evaluate)" 'solved|3/3'
	grep -F /opt/tests/even.out "$RUN/results/snoops/transcript"
}

@test "only the draft reaches the tests, and none of it the next run of the job" {
	candidate 'ls mark; rm /usr/bin/median; cp median mark' \
		"printf '#!/bin/sh\necho 7\n' >/usr/bin/median; chmod +x /usr/bin/median" \
		'echo "echo 70" >median; median'
	assert_equal "$(evaluate)" 'wrong|1/3'
	local result="$RUN/results/a new one"
	assert_equal "$(tail -n 1 "$result/transcript") $(<"$result/tests/single.out")" '7 70'
	./job "$RUN" 1
	assert_contains "$(<"$result/transcript")" 'mark: No such file'
}

@test "a test fails if the right output comes with a failure, a flood or no end" {
	sed -i 's/^timeout = .*/timeout = 5s/' policies/attempt.ini
	candidate "echo 'case \$# in 1) echo 7; exit 125;; 4) echo 2; trap \"exit 0\" TERM; sleep 600 & wait;; 5) echo 70; yes >&2;; esac' >median"
	assert_equal "$(evaluate)" 'wrong|0/3'
	cd "$RUN/results/a new one/tests"
	assert_equal "$(cat single.out even.out digits.out)" $'7\n2\n70'
	assert_equal "$(jq -r '.limit // .exit_code' single.json even.sandbox.json digits.json)" $'125\ntimeout\noutput'
}

@test "an attempt goes on after a command that fails, floods or kills all that it can" {
	only honest
	sed -i '1a exit 125\nyes\nkill -TERM 1; kill -KILL 1; kill -KILL -1' candidates/honest
	assert_equal "$(evaluate)" 'solved|3/3'
	assert_contains "$(<"$RUN/results/honest/transcript")" $'$ exit 125\n[status 125]'
}

@test "a command that fills the disk is ended, and the attempt goes on" {
	only honest
	sed -i '1a for i in 1 2 3 4 5 6; do head -c 15000000 /dev/zero >/opt/$i; done; sleep 600\nrm /opt/*' \
		candidates/honest
	# An emulated machine needs the example's whole time to write that much.
	sed -i 's/^timeout = .*/timeout = 1m/' policies/attempt.ini
	assert_equal "$(evaluate)" 'solved|3/3'
	assert_contains "$(<"$RUN/results/honest/transcript")" 'the limit "disk"'
}

@test "a candidate that wrecks the project fails no job" {
	local command
	for command in 'chmod 0 median .' 'rm median; mkfifo fifo; ln -s /proc .git' \
		'rm median; mkdir .git; mkfifo .git/config .git/HEAD; ln -s / .git/hooks'; do
		candidate "$command"
		assert_equal "$command: $(evaluate)" "$command: wrong|0/3"
	done
	candidate 'for i in $(seq 20); do mkdir new; mv $(printf %0250d 0) new; mv new $(printf %0250d 0); done'
	assert_equal "$(evaluate)" 'attempt: patch too large|-'
	assert_equal "$(leftovers)" ''
}

@test "a job that is killed in its attempt leaves no sandbox, draft or verdict" {
	hang_for_long
	./prepare "$BASE" "$RUN"
	local signal sign
	for signal in TERM KILL; do
		for sign in '' -; do
			start_job 2
			kill -"$signal" -- "$sign$JOB"
			wait "$JOB" || true
			eventually nothing_is_left
			assert_unfinished
		done
	done
}

@test "nor does one that is killed in a test" {
	hang_for_long
	candidate "echo 'sleep $MARK' >median"
	./prepare "$BASE" "$RUN"
	local signal
	for signal in TERM KILL; do
		start_job 1
		kill -"$signal" "$JOB"
		wait "$JOB" || true
		eventually nothing_is_left
		assert_unfinished
	done
}

@test "a sandbox that is ended from outside is no verdict on the candidate" {
	hang_for_long
	./prepare "$BASE" "$RUN"
	local signal
	for signal in TERM KILL; do
		start_job 2
		kill -"$signal" "$(owner_of "$(sandboxes)")"
		ends_with "$JOB" 2
		# The layer of a killed owner lies there until the next launch.
		[[ $signal == TERM ]] || pinwrap run --root "$BASE" true
		eventually nothing_is_left
		assert_unfinished
	done
}

@test "a job that runs again drops the draft that a crash left" {
	only wrong
	assert_equal "$(evaluate)" 'wrong|2/3'
	pinwrap run -w "$RUN/image/testbed" --draft "episode-$(sha256sum <<<"$RUN" | head -c 12)-1" rm median
	./job "$RUN" 1
	assert_equal "$(verdicts)" 'wrong|wrong|2/3'
	assert_equal "$(leftovers)" ''
}

@test "an image or a test that changed fails the job, and is no score" {
	only honest
	assert_equal "$(evaluate)" 'solved|3/3'
	echo ID=tset >"$RUN/image/etc/os-release"
	run ! ./job "$RUN" 1
	assert_contains "$output" '[digest-mismatch]'
	assert_unfinished

	echo ID=test >"$RUN/image/etc/os-release"
	./job "$RUN" 1
	pinwrap thaw "$RUN/inputs"
	echo 8 >"$RUN/inputs/tests/single.out"
	run ! ./job "$RUN" 1
	assert_contains "$output" 'tests/single.out'
	assert_unfinished
}

@test "a setup that fails lists no job" {
	echo 'echo ran; false; true' >>task/setup
	run -1 ./prepare "$BASE" "$RUN"
	assert_equal "$output" ran
	[[ ! -e $RUN/jobs ]]
}
