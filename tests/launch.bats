#!/usr/bin/env bats
# That check refuses what run does, and everyday work beside hidden files.
# shellcheck disable=SC2016 # scripts are written unexpanded

load draft-helpers
load mounts

# both_refuse CODE OPTIONS...: as never_starts, and check leaves every file as it is.
both_refuse() {
	local before
	before=$(snapshot "$T")
	refused "$1" check "${@:2}" && assert_equal "$(snapshot "$T")" "$before" && never_starts "$@"
}

@test "a glob that matches /proc, or something in it, is refused" {
	never_starts target-invalid --set 'mounts.ro,glob=/pro*'
	never_starts target-invalid --set 'mounts.ro,glob=/pro[c]/sys'
}

@test "check refuses a collect-to that exists, as run does" {
	local options=(--set output.collect=out --set "output.collect-to=$T/results")
	pinwrap check "${options[@]}"
	mkdir "$T/results"
	both_refuse destination-exists "${options[@]}"
}

@test "check refuses a report or a captured stream in a missing directory, as run does" {
	both_refuse io-error --report "$T/none/report"
	both_refuse io-error --set "output.stdout=$T/none/out"
	both_refuse io-error --set "output.stderr=$T/none/err"
}

@test "check refuses a busy draft, as run does" {
	start_edit true
	both_refuse draft-busy --draft fix
	end_edit
	pinwrap check --draft fix
}

@test "check refuses a missing bwrap, as run does" {
	pinwrap() { PATH=$BUILD command pinwrap "$@"; }
	both_refuse sandbox-unavailable
	assert_contains "$output" 'bwrap is not on PATH'
}

@test "a check that passes makes, empties and removes nothing" {
	echo earlier | tee "$T/report" "$T/out" >"$T/file"
	hold --ro "$T/file:$PWD/left/by-a-killed-run"
	kill -KILL "$HELD"
	let_go || true
	local before options=(--report "$T/report" --set "output.stdout=$T/out" --home kept
		--set "output.stderr=$T/err" --set output.collect=x --set "output.collect-to=$T/results"
		--set "mounts.rw,create=$T/new/cache" --ro "$T/file:$PWD/a/point")
	before=$(snapshot "$T")
	assert_contains "$before" by-a-killed-run
	pinwrap check "${options[@]}"
	pinwrap check "${options[@]}" --draft fix
	assert_equal "$(snapshot "$T")" "$before"
	assert_equal "$(cat "$T/report" "$T/out")" $'earlier\nearlier'
	pinwrap run "${options[@]}" echo later
	assert_equal "$(<"$T/out")" later
}

@test "nothing can be made in /dev, and its devices and /dev/shm work" {
	run -0 inside --memory 100M 'head -c 1M /dev/zero >/dev/foo; mkdir /dev/bar; ls /dev/foo /dev/bar
		head -c 3 /dev/zero | tee /dev/null >/dev/shm/x && wc -c </dev/shm/x'
	assert_contains "${lines[0]}" 'Read-only file system'
	assert_contains "${lines[1]}" 'Read-only file system'
	assert_contains "${lines[2]}${lines[3]}" 'No such file or directoryls: cannot access'
	assert_equal "${lines[4]}" 3
}

@test "cp and tar get past a hidden file, and take none of it" {
	mkdir sub
	echo secret | tee .env >sub/.env
	echo open >sub/file
	run -0 --separate-stderr inside 'cp -r . /tmp/x && cp -a . /tmp/y && mkdir /tmp/z &&
		tar -cf /tmp/z.tar . && tar -xf /tmp/z.tar -C /tmp/z &&
		cat /tmp/[xyz]/sub/file && ! grep -rs secret /tmp/[xyz] /tmp/z.tar'
	assert_equal "${lines[*]}" 'open open open'
}

@test "a write to /dev/null wakes no watcher of a hidden file, and leaves its times alone" {
	echo secret >.env
	touch open
	run -0 pinwrap run python3 - <<-'END'
		import ctypes, os, select
		IN_MODIFY_ATTRIB_CLOSE_WRITE = 0xE
		libc = ctypes.CDLL(None)
		def wakes(watched, written):
		    events = libc.inotify_init()
		    libc.inotify_add_watch(events, watched, IN_MODIFY_ATTRIB_CLOSE_WRITE)
		    before = os.stat(watched)
		    with open(written, "w") as file:
		        file.write("x")
		    return bool(select.select([events], [], [], 0)[0]) or os.stat(watched) != before
		print(wakes(b"open", "open"), wakes(b".env", "/dev/null"), os.path.samefile(".env", "/dev/null"))
	END
	assert_equal "$output" 'True False False'
}

@test "510 packages with a .env each run, and each is hidden" {
	mkdir -p packages/{1..510}
	echo secret | tee packages/{1..510}/.env >packages/510/open
	run -0 inside 'grep -rls secret .; ls -d packages/*/.env | wc -l'
	assert_equal "${lines[*]}" './packages/510/open 510'
}
