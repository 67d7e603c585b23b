#!/usr/bin/env bats
# Protections while the host moves, removes and makes files, and what keeping them costs.
# shellcheck disable=SC2016 # scripts are written unexpanded

load helpers
load mounts
load runs

# save FILE: as an editor does.
save() {
	echo secret >"$T/saved"
	mv "$T/saved" "$1"
}

stays_hidden() { eventually answers "cat $1" "$HIDDEN"; }

descriptors() { find "/proc/$HELD/fd" -mindepth 1 | wc -l; }
has_at_most() { (($(descriptors) <= $1)); }

@test "a hidden file stays hidden when the host renames a directory above it, and saves it" {
	mkdir -p pkg/a
	save pkg/a/.env
	hold
	mv pkg pkg2
	assert_contains "$(ask 'cat pkg2/a/.env')" "$HIDDEN"
	for _ in 1 2; do
		save pkg2/a/.env
		stays_hidden pkg2/a/.env
	done
	let_go
}

@test "so it does when the host renames the file itself, and its old name is still guarded" {
	save .env
	hold
	mv .env .env.local
	save .env.local
	stays_hidden .env.local
	save .env
	stays_hidden .env
	let_go
}

@test "so it does when pinwrap learns of the rename only after the save" {
	mkdir -p pkg/a
	save pkg/a/.env
	save .env
	hold
	kill -STOP "$HELD"
	eventually grep -q stopped "/proc/$HELD/status"
	mv pkg pkg2
	mv .env .env.local
	save pkg2/a/.env
	save .env.local
	kill -CONT "$HELD"
	stays_hidden pkg2/a/.env
	stays_hidden .env.local
	let_go
}

@test "a read-only file stays so when the host renames a directory above it, and saves it" {
	mkdir pkg
	save pkg/golden
	hold --read-only pkg/golden
	mv pkg pkg2
	save pkg2/golden
	eventually answers 'touch pkg2/golden' Read-only
	let_go
}

@test "a read-only path that the host removes and the command makes anew is named" {
	mkdir golden
	touch file kept
	hold --read-only golden --read-only file --read-only kept --report "$T/report"
	rm -r golden file
	assert_contains "$(ask 'mkdir golden && echo forged >file; ls -d golden file')" 'file golden'
	let_go
	assert_contains "$(<"$T/held-stderr")" "$PWD/golden was replaced during the run"
	assert_contains "$(<"$T/held-stderr")" "$PWD/file was replaced during the run"
	assert_report '.blocked | sort' "[\"$PWD/file\",\"$PWD/golden\"]"
}

@test "so is one that the command makes anew as its last act" {
	touch golden
	hold --read-only golden --report "$T/report"
	rm golden
	ask 'echo forged >golden; kill $$' || true
	let_go || assert_equal $? 143
	assert_equal "$(<golden)" forged
	assert_contains "$(<"$T/held-stderr")" "$PWD/golden was replaced during the run"
	assert_report .blocked "[\"$PWD/golden\"]"
}

@test "a tmpfs path that the host removes and makes anew is a tmpfs again, and is named" {
	mkdir out
	hold --set workspace.tmpfs=out --report "$T/report"
	rmdir out
	mkdir out
	eventually answers 'mountpoint out' 'is a mountpoint'
	assert_contains "$(ask 'touch out/made; ls out')" made
	let_go
	assert_equal "$(ls -A out)" ''
	assert_contains "$(<"$T/held-stderr")" "$PWD/out was removed and made anew"
	assert_report .blocked "[\"$PWD/out\"]"
}

@test "so it is when the directory appears in the middle of pinwrap's look at it" {
	mkdir out
	# shellcheck disable=SC2317 # hold calls it
	pinwrap() {
		ASAN_OPTIONS=${ASAN_OPTIONS:-}:detect_leaks=0 strace -qq -o "$T/trace" -e trace=openat2 \
			-e inject=openat2:delay_exit=20000 pinwrap "$@"
	}
	hold --set workspace.tmpfs=out
	rmdir out
	until grep -q '"out",.*ENOENT' "$T/trace"; do kill -0 "$HELD"; done
	mkdir out
	eventually answers 'mountpoint out' 'is a mountpoint'
	let_go
}

@test "200 replacements of a hidden file's parent leak no descriptor" {
	mkdir parent "$T/away"
	save parent/.env
	hold
	local before round
	before=$(descriptors)
	for round in {1..200}; do
		mkdir "$T/new"
		echo secret >"$T/new/.env"
		if ((round % 2)); then rm -r parent; else mv parent "$T/away/$round"; fi
		mv "$T/new" parent
		stays_hidden parent/.env
	done
	eventually has_at_most "$before" || fail "$before before, and now $(descriptors)"
	let_go
}

@test "1,000 files made beside 100 hidden ones cause no look at those" {
	touch {1..100}.key
	pinwrap() {
		ASAN_OPTIONS=${ASAN_OPTIONS:-}:detect_leaks=0 \
			strace -qq -o "$T/trace" -e trace=%file pinwrap "$@"
	}
	hold --hide '*.key'
	local before round
	# A run changes to watching by name only once it has proved busy.
	for round in {1..40}; do
		save 1.key
		stays_hidden 1.key
	done
	before=$(grep -c '"50.key"' "$T/trace")
	((before > 0))
	assert_contains "$(ask 'for n in $(seq 1000); do touch made-$n; done; ls made-* | wc -l')" 1000
	save 1.key
	stays_hidden 1.key
	let_go
	# The last two saves may each account for a few.
	round=$(($(grep -c '"50.key"' "$T/trace") - before))
	((round <= 12)) || fail "one hidden file was looked at $round times"
}

@test "a directory that the host moves away and back keeps its files hidden from a process in it" {
	mkdir -p pkg/a
	echo secret >pkg/a/.env
	echo secret >.env
	cd pkg/a
	hold -w "$T/project"
	cd "$T/project"
	mv pkg pkg2
	# Once this one is hidden again, the guard has seen the directory gone.
	echo secret >new && mv new .env
	eventually answers "cat $T/project/.env" "$HIDDEN"
	mv pkg2 pkg
	echo secret >new && mv new .env
	eventually answers "cat $T/project/.env" "$HIDDEN"
	echo secret >new && mv new pkg/a/.env
	eventually answers 'cat .env' "$HIDDEN"
	let_go
}
