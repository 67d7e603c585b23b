#!/usr/bin/env bats
load package

ROOT=$BATS_FILE_TMPDIR/arm64
CROSS=$BATS_FILE_TMPDIR/build

setup_file() {
	local release
	release=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
	unpack "$release" arm64 "$ROOT" lib{cap,cmocka,event,inih,jansson,seccomp}-dev nettle-dev
	# Debian 12's own qemu has no openat2().
	unpack trixie amd64 "$BATS_FILE_TMPDIR/qemu" qemu-user
	cat >"$BATS_FILE_TMPDIR/cross.ini" <<-END
		[binaries]
		c = ['aarch64-linux-gnu-gcc', '--sysroot=$ROOT']
		ar = 'aarch64-linux-gnu-ar'
		pkgconfig = 'pkg-config'
		[properties]
		sys_root = '$ROOT'
		pkg_config_libdir = '$ROOT/usr/lib/aarch64-linux-gnu/pkgconfig'
		[host_machine]
		system = 'linux'
		cpu_family = 'aarch64'
		cpu = 'aarch64'
		endian = 'little'
	END
	clone "$BATS_FILE_TMPDIR/clone"
	meson setup "$CROSS" "$BATS_FILE_TMPDIR/clone" --cross-file "$BATS_FILE_TMPDIR/cross.ini" -Dwerror=true
	ninja -C "$CROSS"
}

emulated() { "$BATS_FILE_TMPDIR/qemu/usr/bin/qemu-aarch64" -L "$ROOT" "$CROSS/$1" "${@:2}"; }

@test "the unit tests pass on arm64" {
	local program
	for program in "$CROSS"/tests/unit-*.p; do
		run -0 emulated "tests/$(basename "$program" .p)"
	done
}

@test "a tree that arm64 froze has the native digest, and verifies" {
	cp -r "$REPO/examples" tree
	run -0 emulated pinwrap freeze tree frozen
	assert_equal "$output" "$(pinwrap digest tree)"
	run -0 pinwrap verify frozen
	run -0 emulated pinwrap verify frozen
}

@test "arm64 plans the same sandbox" {
	git init -q
	touch .env
	run -0 emulated pinwrap explain -p secrets .env .git/hooks . /usr /tmp /etc/shadow
	assert_equal "$output" "$(pinwrap explain -p secrets .env .git/hooks . /usr /tmp /etc/shadow)"
}

@test "arm64 reads and applies a draft" {
	echo old >file
	pinwrap run --draft work sh -c 'echo new >file'
	assert_equal "$(emulated pinwrap diff work)" "$(pinwrap diff work)"
	run -0 emulated pinwrap apply work
	assert_equal "$(<file)" new
}
