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
