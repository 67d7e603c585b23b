#!/usr/bin/env bats
# Flags that stand for a key of the policy.
load helpers

@test "--show cancels a hide, by a pattern or by a whole path" {
	echo one >.env
	echo two >.env.local
	run -1 pinwrap run cat .env
	assert_equal "$(pinwrap run --show .env cat .env)" one
	assert_equal "$(pinwrap run --show "$PWD/.env" cat .env)" one
	assert_equal "$(pinwrap run --show '.env*' cat .env .env.local)" $'one\ntwo'
	run -1 pinwrap run --show .env cat .env.local
	refused source-unavailable run --show .evn true
	refused usage check --show ''
}

@test "--show reaches a path outside the workspace, and mounts nothing" {
	mkdir "$T/data"
	echo one | tee "$T/data/a.key" >"$T/data/b.key"
	local hidden=(--ro "$T/data" --hide "$T/data/*.key" --show "$T/data/a.key")
	assert_equal "$(pinwrap run "${hidden[@]}" cat "$T/data/a.key")" one
	run -1 pinwrap run "${hidden[@]}" cat "$T/data/b.key"
	run -1 pinwrap run --show "$T/data/a.key" cat "$T/data/a.key"
}

@test "--git chooses what may change in the repository" {
	git init -q
	run -1 pinwrap run touch .git/hooks/pre-commit
	pinwrap run --git open touch .git/hooks/pre-commit
	[[ -e .git/hooks/pre-commit ]]
	pinwrap run --git commit touch .git/one
	run -1 pinwrap run --git read-only touch .git/two
	refused policy-value run --git closed true
	assert_contains "$output" "--git: "
}
