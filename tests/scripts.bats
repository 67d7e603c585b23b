#!/usr/bin/env bats
# The scripts that judge everything else must be able to say no.
# bats file_tags=no-pinwrap
load helpers

setup() {
	common_setup
	mkdir -p tests/suite bench/cases
	cp -r "$REPO/scripts" .
	cp "$REPO"/bench/{run,harness.bash} bench
	touch tests/suite/packages.txt
}

# tasks SCRIPT: runs it with the functions of ./dev, in the small copy.
tasks() {
	env -i PATH="$T/bin:/usr/bin:/bin" REPO="$PWD" \
		bash -euo pipefail -c "source scripts/tasks.bash; scratch_make; $1"
}

# stand_in NAME SCRIPT
stand_in() {
	mkdir -p "$T/bin"
	printf '#!/bin/sh\n%s\n' "$2" >"$T/bin/$1"
	chmod +x "$T/bin/$1"
}

@test "a test that fails, a file that breaks and a check that fails are each counted" {
	printf '@test "%s" { %s; }\n' good true bad false absent skip >tests/mixed.bats
	echo 'load nothing' >tests/broken.bats
	echo '@test "unreached" { true; }' >>tests/broken.bats
	run -1 tasks 'bats_files label tests/*.bats; tally yes true; tally no false; tally_finish'
	assert_contains "$output" 'failed: label, mixed.bats: 2 bad'
	assert_equal "${lines[-2]}, ${lines[-1]}" '1 skipped, 2 passed, 3 failed'
}

@test "only the packages that are missing for the purpose are installed, and they are named" {
	cat >scripts/packages.txt <<-EOF
		build      cmd:sh       present   - -
		test,build file:$T/done one,two   - -
		bench      cmd:absent   unrelated - -
	EOF
	stand_in sudo 'exec "$@"'
	stand_in apt-get "case \$* in *install*) echo \"\$*\" >$T/done; esac"
	run -0 tasks 'packages_need build'
	assert_equal "$output" 'dev: installing with apt-get: one two'
	assert_contains "$(<"$T/done")" '--no-remove one two'
	assert_equal "$(tasks 'packages_need build' 2>&1)" ''
	assert_contains "$(tasks 'packages_need bench' 2>&1)" 'will fail: unrelated'
	stand_in apt-get false
	run -125 tasks 'packages_need bench'
}

@test "a benchmark fails if it misses a target or breaks off" {
	echo "figure size 2 MB '<= 2'" >bench/cases/met.bash
	echo "figure size 3 MB '<= 2'" >bench/cases/missed.bash
	echo 'contender broken false; race 1' >bench/cases/broken.bash
	export PINWRAP_BUILD=$BUILD TMPDIR=$T
	run -0 bench/run met
	run -1 bench/run missed
	assert_contains "$output" 'not met: size'
	run -1 bench/run broken
	assert_contains "$output" 'not met: broken broke off'
}
