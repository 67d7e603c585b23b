#!/usr/bin/env bats
load package

ROOT=$BATS_FILE_TMPDIR/arm64
CROSS=$BATS_FILE_TMPDIR/build
RELEASE=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)

setup_file() {
	unpack "$RELEASE" arm64 "$ROOT" lib{cmocka,event,http-parser,inih,jansson,seccomp,ssl}-dev nettle-dev zlib1g-dev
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

# Not qemu's -L, under which opening "/" gives that directory.
emulated() {
	local libraries=lib/aarch64-linux-gnu
	"$BATS_FILE_TMPDIR/qemu/usr/bin/qemu-aarch64" "$ROOT/$libraries/ld-linux-aarch64.so.1" \
		--library-path "$ROOT/$libraries:$ROOT/usr/$libraries" "$CROSS/$1" "${@:2}"
}

@test "the unit tests pass on arm64" {
	local program
	for program in "$CROSS"/tests/unit-*.p; do
		# libseccomp builds no filter where it finds no seccomp; the last test runs this one.
		[[ $program != */unit-filter.p ]] || continue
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

# qemu-user loads no seccomp filter, so this takes a whole machine.
@test "on an arm64 kernel, commands run in the sandbox and the filter holds" {
	local line
	unpack "$RELEASE" arm64 "$T/kernel" linux-image-cloud-arm64
	unpack "$RELEASE" arm64 "$T/guest" bubblewrap busybox-static libc-bin \
		lib{cmocka0,event-2.1-7,inih1,jansson4,nettle8,seccomp2} zlib1g
	cd "$T/guest"
	mkdir new
	find . -lname "$PWD/*" -delete
	install -Dt usr/local/bin "$CROSS"/{pinwrap,pinwrap-init,pinwrap-net,pinwrap-gateway,tests/probe,tests/unit-filter}
	cp "$BATS_TEST_DIRNAME/arm64-init" init
	find . | cpio -o -H newc -R 0:0 >"$T/initramfs"

	run -0 timeout 900 qemu-system-aarch64 -M virt -cpu cortex-a57 -m 768 -nodefaults -display none \
		-serial stdio -no-reboot -kernel "$T"/kernel/boot/vmlinuz-* -initrd "$T/initramfs" \
		-append 'quiet panic=-1 cryptomgr.notests' </dev/null
	for line in 'doctor: ok '{run,seccomp,protection,sampling,network} 'unit: passed' 'work: aarch64' \
		"work: cat: can't open '.env': Permission denied" 'getpid: ok' {bpf,keyctl}': EPERM' \
		{'unshare 0x10000000','ioctl 0 0x5412'}': EPERM' 'clone3: ENOSYS' 'allowed: EOPNOTSUPP' \
		'socket 40 1 0: EAFNOSUPPORT' 'trace: allow = move_pages' 'trace: ro = /init'; do
		assert_contains "$(tr -s ' ' <<<"$output")" "= $line"
	done
}
