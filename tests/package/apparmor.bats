#!/usr/bin/env bats
load package

# Debian 12's parser is older than the rule "userns". The profile is compiled, and never loaded.
compile() {
	local libraries=$T/root/usr/lib/x86_64-linux-gnu base=$T/root/etc/apparmor.d
	"$libraries/ld-linux-x86-64.so.2" --library-path "$libraries" "$T/root/usr/sbin/apparmor_parser" \
		--config-file /dev/null --skip-kernel-load --skip-cache --base "$base" \
		--kernel-features "$base/abi/4.0" "$@"
}

@test "AppArmor 4 compiles the profile, under the name that doctor looks for" {
	local profile=$BUILD/data/apparmor/pinwrap
	unpack trixie amd64 "$T/root" apparmor
	run -0 compile --Werror "$profile"
	run -0 compile --names "$profile"
	assert_equal "$output" pinwrap
	sed 's/userns,/usern,/' "$profile" >broken
	run -1 compile broken
}
