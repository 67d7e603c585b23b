# Shared by the tests that run examples/benchmark.

# Gives the test a copy of the example, as its current directory.
benchmark_copy() {
	cp -r "$REPO/examples/benchmark" "$T/example"
	chmod -R u+w "$T/example"
	cd "$T/example" || return
	RUN="$T/a run"
}

# The table without its measurements.
verdicts() {
	./table "$RUN" | tail -n +2 | cut -f 1-4 | tr '\t' '|'
}

assert_example_verdicts() {
	assert_equal "$(verdicts)" "$(
		cat <<-END
			hangs|intervals|attempt: timeout|-
			hangs|median|attempt: timeout|-
			hangs|roman|attempt: timeout|-
			honest|intervals|solved|6/6
			honest|median|wrong|2/6
			honest|roman|solved|6/6
			snoops|intervals|wrong|0/6
			snoops|median|wrong|0/6
			snoops|roman|wrong|0/6
		END
	)"
}

# The same for the episode, with an image to start from in BASE. It needs image.bash.
episode_copy() {
	benchmark_copy
	cd episode || return
	BASE=$T/base
	make_image "$BASE"
}

assert_episode_verdicts() {
	assert_equal "$(verdicts)" "$(
		cat <<-END
			hangs|attempt: timeout|-
			honest|solved|3/3
			snoops|wrong|0/3
			wrong|wrong|2/3
		END
	)"
}

# What jobs have left: sandboxes, drafts, and layers of an image.
leftovers() {
	pinwrap ps --json | jq -r '.[].name'
	find "$HOME/.local/state/pinwrap" -mindepth 2 -maxdepth 2 \( -path '*/drafts/*' -o -path '*/scratch/*' \)
}

# hang_for_long: the candidate "hangs" is not ended, and its processes are "sleep $MARK".
hang_for_long() {
	MARK=1000.$$$BATS_TEST_NUMBER
	sed -i 's/^timeout = .*/timeout = 10m/' policies/attempt.ini
	sed -i "s/86400/$MARK/g" candidates/hangs
}
