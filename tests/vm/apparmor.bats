#!/usr/bin/env bats
# Ubuntu's two restrictions of user namespaces, with AppArmor 4's parser and profiles.
load ../helpers
load ../hints
load machine

apparmor_parser() {
	local libraries=/opt/apparmor/usr/lib/x86_64-linux-gnu
	"$libraries/ld-linux-x86-64.so.2" --library-path "$libraries" \
		/opt/apparmor/usr/sbin/apparmor_parser --config-file /dev/null --skip-cache "$@"
}

sudo() { "$@"; }

teardown() {
	local name profiles
	profiles=$(cut -d' ' -f1 /sys/kernel/security/apparmor/profiles)
	for name in $profiles; do
		printf %s "$name" >/sys/kernel/security/apparmor/.remove
	done
	rm -f /etc/apparmor.d/{pinwrap*,bwrap-userns-restrict}
	common_teardown
}

# Only Ubuntu's kernel puts a program under such a profile by itself, once it makes a user namespace.
# There it has made its namespaces by then; here it needs sys_admin for that.
restrict_as_24_04() {
	apparmor_parser -r <<-END
		abi <abi/4.0>,
		profile restricted flags=(attach_disconnected) {
			/{,**} rwlkm, /** pix, network, unix, signal, ptrace, mount, umount, pivot_root, userns,
			capability sys_admin,
		}
	END
}

restricted() {
	from_scope sh -c 'echo "exec restricted" >/proc/self/attr/apparmor/exec && exec env "$@"' - "$@"
}

restrict_as_25_04() {
	cp /opt/apparmor/usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d
	apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict
}

# limited WRAPPER...: the names of the doctor's checks that are not ok, but for this kernel's own.
limited() {
	"$@" doctor --json |
		jq -r '.checks[] | select(.status != "ok") | .name' | grep -vx 'cgroup\|landlock' | xargs
}

@test "24.04: a run is refused, and its hint makes it work, wherever pinwrap lies" {
	local place="$T/it's {odd}"
	mkdir "$place"
	cp "$BUILD"/{pinwrap,pinwrap-init} "$place"
	restrict_as_24_04
	for program in "$BUILD/pinwrap" "$place/pinwrap"; do
		run -125 restricted "$program" run true
		line=$(offered 'give this pinwrap an AppArmor profile: ')
		eval "$line"
	done
	for program in "$BUILD/pinwrap" "$place/pinwrap"; do
		assert_equal "$(restricted "$program" run echo ran)" ran
	done
	run -1 restricted bwrap --unshare-user --unshare-net --ro-bind / / true
}

@test "24.04: with the profile that is shipped, every feature works" {
	restrict_as_24_04
	sed "s|\"/.*/pinwrap\"|$BUILD/pinwrap|" "$BUILD/data/apparmor/pinwrap" | apparmor_parser -r
	assert_equal "$(limited restricted pinwrap)" ''
}

@test "25.04: all works but what needs a capability inside, and the doctor's remedy mends that" {
	restrict_as_25_04
	assert_contains "$(from_scope pinwrap run cat /proc/self/attr/apparmor/current)" unpriv_bwrap
	run -0 from_scope pinwrap doctor
	assert_contains "$output" 'put a copy of bwrap first on its PATH'
	assert_equal "$(limited from_scope pinwrap)" 'as-root nesting'
	mkdir "$T/own"
	cp /usr/bin/bwrap "$T/own"
	assert_equal "$(PATH=$T/own:$PATH limited from_scope pinwrap)" ''
}
