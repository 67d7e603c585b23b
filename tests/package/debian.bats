#!/usr/bin/env bats
load package

setup_file() {
	clone "$BATS_FILE_TMPDIR/pinwrap"
	env -C "$BATS_FILE_TMPDIR/pinwrap" PATH=/usr/bin:/bin dpkg-buildpackage --no-sign
	rm -rf "$BATS_FILE_TMPDIR/pinwrap"
}

setup() {
	common_setup
	DEB=$(echo "$BATS_FILE_TMPDIR"/pinwrap_*.deb)
}

@test "lintian finds no error and no warning in the source and binary packages" {
	run -0 lintian --allow-root --fail-on error,warning "$BATS_FILE_TMPDIR"/*.changes
}

@test "apt can meet the package's dependencies" {
	run -0 apt-get --simulate install "$DEB"
	assert_contains "$output" "Inst pinwrap "
}

@test "the package's files give a pinwrap that works, of the package's version" {
	dpkg-deb -x "$DEB" "$T/root"
	does_main_job "$T/root/usr"
	has_companions "$T/root/usr" vendor-completions
	assert_equal "$(pinwrap --version)" "pinwrap $(dpkg-deb -f "$DEB" Version)"
}
