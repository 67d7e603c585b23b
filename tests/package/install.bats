#!/usr/bin/env bats
load package

# installs SOURCE: as docs/install.md says. The source and the build are gone afterwards.
installs() {
	meson setup "$1/build" "$1" --prefix "$T/prefix" -Dtests=false -Dwerror=true
	meson install -C "$1/build"
	rm -rf "$1"
	does_main_job "$T/prefix"
	has_companions "$T/prefix" site-functions
	grep -F "\"$T/prefix/bin/pinwrap\"" "$T/prefix/share/pinwrap/apparmor/pinwrap"
}

@test "meson install from a clone gives a pinwrap that works" {
	clone "$T/clone"
	installs "$T/clone"
}

@test "so does meson install from the archive of meson dist" {
	clone "$T/clone"
	meson setup "$T/clone/build" "$T/clone" -Dtests=false
	meson dist -C "$T/clone/build" --no-tests
	mkdir "$T/unpacked"
	tar -C "$T/unpacked" --strip-components 1 -xf "$T"/clone/build/meson-dist/pinwrap-*.tar.xz
	rm -rf "$T/clone"
	installs "$T/unpacked"
}
