#!/usr/bin/env bats
# What runtimes keep in /etc. Each test's host has an /etc and a package database of its own.
# shellcheck disable=SC2016,SC2154 # scripts are written unexpanded; bats' run sets stderr

load helpers
load mounts
load tools

setup() {
	common_setup
	mkdir -p "$T/etc" "$T/lib/dpkg" "$T/lib/ucf"
	cp -a /etc/{passwd,group,alternatives} "$T/etc"
	CACHE=$HOME/.local/state/pinwrap/etc-defaults
}

# pinwrap is root there, and owns all of /etc.
pinwrap() {
	unshare --map-root-user --mount sh -ec \
		'mount --bind "$0/etc" /etc; mount --bind "$0/lib" /var/lib; exec pinwrap "$@"' "$T" "$@"
}

trees() { find "$CACHE" -mindepth 1 -maxdepth 1 -type d -printf '%f\n'; }

md5() { md5sum <"$T$1" | cut -c1-32; }

# package NAME SECTION FILE...: it has shipped the files, as they are now.
package() {
	local file
	{
		printf 'Package: %s\nStatus: install ok installed\nSection: %s\nConffiles:\n' "$1" "$2"
		for file in "${@:3}"; do
			[[ -e $T$file ]] || put "$T$file" default
			echo " $file $(md5 "$file")"
		done
		printf 'Description: of the test\n /etc/prose 0123\n\n'
	} >>"$T/lib/dpkg/status"
}

@test "a runtime's files are there as shipped, with their links, and read-only" {
	package lang interpreters /etc/lang/modules/one.ini /etc/lang.conf
	put "$T/etc/lang/generated" script
	echo "lang 	 /etc/lang/generated" >"$T/lib/ucf/registry"
	echo "$(md5 /etc/lang/generated)  /etc/lang/generated" >"$T/lib/ucf/hashfile"
	ln -s modules/one.ini "$T/etc/lang/10-one.ini"
	run -0 inside 'cd /etc; cat lang/10-one.ini lang.conf lang/generated; ! touch lang.conf 2>/dev/null'
	assert_equal "${lines[*]}" 'default default script'
	assert_equal "$(pinwrap run cat /etc/lang.conf)" default
	assert_contains "$(pinwrap explain /etc/lang.conf)" read-only
}

@test "files of every length are recognised, in a database of any size" {
	local size files=()
	mkdir "$T/etc/lang"
	for size in 0 1 55 56 63 64 65 119 120 128 70000; do
		head -c "$size" /dev/urandom >"$T/etc/lang/$size"
		files+=("/etc/lang/$size")
	done
	printf 'Package: long\nSection: admin\nDepends: %0200000d\n\n' 0 >"$T/lib/dpkg/status"
	package lang universe/ruby "${files[@]}"
	assert_equal "$(inside 'cd /etc/lang; md5sum *')" "$(cd "$T/etc/lang" && md5sum -- *)"
}

@test "what was edited, added or made private stays out, even for root" {
	package lang php /etc/lang/{kept,edited,private,closed/inner}
	package server database /etc/server/shipped
	echo TOKEN >>"$T/etc/lang/edited"
	put "$T/etc/lang/added" TOKEN
	put "$T/etc/pip.conf" TOKEN
	ln -s ../pip.conf "$T/etc/lang/linked"
	chmod go= "$T/etc/lang/"{private,closed}
	assert_equal "$(inside 'cd /etc; grep -Rsl "default\|TOKEN" lang server pip.conf' 2>/dev/null)" lang/kept
	assert_equal "$(grep -rh 'default\|TOKEN' "$CACHE")" default
}

@test "a directory that another kind of package shares stays out" {
	package lang php /etc/lang/kept /etc/cron.d/lang
	package cron admin /etc/cron.d/cron
	assert_equal "$(inside 'ls -d /etc/lang /etc/cron.d 2>/dev/null; true')" /etc/lang
}

@test "a file that stays out is named once it is looked for, and the hint brings it in" {
	package lang php /etc/lang/{kept,edited}
	echo mine >"$T/etc/lang/edited"
	run -0 inside 'cat /etc/lang/kept'
	assert_equal "$output" default
	local script='cd /etc/lang; cat kept; ! test -e edited || cat edited'
	run -0 --separate-stderr inside "$script"
	assert_equal "$output" default
	assert_contains "$stderr" 'looked for /etc/lang/edited'
	eval "run -0 inside ${stderr##*add: } \"\$script\""
	assert_equal "${lines[*]}" 'default mine'
}

@test "a link that leads out of the defaults is named, and the hint brings what is behind it" {
	package lang php /etc/lang/kept
	put "$T/site.ini" mine
	ln -s "$T/site.ini" "$T/etc/lang/site.ini"
	run -1 --separate-stderr pinwrap run cat /etc/lang/site.ini
	assert_contains "$stderr" 'looked for /etc/lang/site.ini'
	eval "run -0 pinwrap run ${stderr##*add: } cat /etc/lang/site.ini"
	assert_equal "$output" mine
}

@test "where /dev/shm is the host's, what stays out is named at once, and nothing is put there" {
	package lang php /etc/lang/{kept,edited}
	echo mine >"$T/etc/lang/edited"
	mkdir "$T/shm"
	run -0 --separate-stderr inside --rw "$T/shm:/dev/shm" 'ls /etc/lang'
	assert_equal "$output" kept
	assert_contains "$stderr" '/etc/lang/edited stays out'
	assert_equal "$(ls -A "$T/shm")" ''
}

@test "the copies are made once, and again for an edit, a new file or a new package" {
	package lang php /etc/lang/{one,two}
	assert_equal "$(inside 'cat /etc/lang/one')" default
	local first
	first=$(trees)
	assert_equal "$(inside 'cat /etc/lang/two')" default
	assert_equal "$(trees)" "$first"

	echo changed >"$T/etc/lang/one"
	run -1 pinwrap run cat /etc/lang/one
	assert_contains "$output" 'looked for /etc/lang/one'
	put "$T/etc/lang/three"
	run -1 pinwrap run cat /etc/lang/three
	assert_contains "$output" 'looked for /etc/lang/three'
	echo default >"$T/etc/lang/one"
	assert_equal "$(inside 'cat /etc/lang/one')" default
	package other ruby /etc/other
	assert_equal "$(inside 'cat /etc/other')" default
	assert_equal "$(trees | wc -l)" 1
}

@test "a run keeps its copies while others replace them, and a later one sweeps them" {
	package lang php /etc/lang/one
	inside 'touch started; until test -e go; do sleep 0.02; done; cat /etc/lang/one' >"$T/read" 3>&- &
	local live=$!
	eventually test -e started
	package other ruby /etc/other
	assert_equal "$(inside 'cat /etc/other')" default
	assert_equal "$(trees | wc -l)" 2
	touch go
	wait "$live"
	assert_equal "$(<"$T/read")" default
	mkdir -p "$CACHE/of-a-killed-launch/lang"
	package third ruby /etc/third
	assert_equal "$(inside 'cat /etc/third')" default
	assert_equal "$(trees | wc -l)" 1
}

@test "launches that start together all get the defaults" {
	package lang php /etc/lang/{1..40}
	local round each pids
	for round in 1 2 3; do
		pids=()
		touch "$T/lib/dpkg/status"
		for each in {1..8}; do
			inside 'cat /etc/lang/* | wc -l' >"$T/count-$round-$each" 2>&1 3>&- &
			pids+=($!)
		done
		wait "${pids[@]}"
	done
	assert_equal "$(cat "$T"/count-* | uniq -c | xargs)" '24 40'
}

@test "copies from before the boot, or with a damaged index, are made anew" {
	package lang php /etc/lang/one
	inside true
	: >"$CACHE/$(trees)/lang/one"
	touch -d 2001-01-01 "$CACHE/$(trees)"
	assert_equal "$(inside 'cat /etc/lang/one')" default
	local damage
	for damage in '' 'none\0' 'none\0f\0' '../..\0d 0 /etc/lang\0' 'none\0d 0 /\0'; do
		printf '%b' "$damage" >"$CACHE/index"
		assert_equal "$(inside 'cat /etc/lang/one')" default
	done
}

@test "no sandbox can change the copies" {
	package lang php /etc/lang/one
	inside true
	inside -w "$HOME" "! echo planted >/etc/lang/one && ! ls $CACHE" 2>/dev/null
	assert_equal "$(inside 'cat /etc/lang/one')" default
}

@test "check and explain write nothing, and know of the files" {
	package lang php /etc/lang/one
	pinwrap check
	assert_contains "$(pinwrap explain /etc/lang/one)" read-only
	assert_contains "$(pinwrap explain /etc/lang/two)" absent
	assert_equal "$(ls -A ~)" ''
}

@test "without a place for the copies, the defaults are there all the same" {
	package lang php /etc/lang/{one,edited}
	ln -s one "$T/etc/lang/link"
	echo mine >"$T/etc/lang/edited"
	touch "$T/file"
	local script='cat /etc/lang/link; ! test -e /etc/lang/edited'
	XDG_STATE_HOME=$T/file run -0 --separate-stderr inside "$script"
	assert_equal "$output" default
	assert_contains "$stderr" 'looked for /etc/lang/edited'
	HOME=$T/none run -0 --separate-stderr inside "$script"
	assert_equal "$output" default
	[[ ! -e $T/none ]]
}

@test "root leaves nothing in another user's home" {
	is_root || skip "needs a second user"
	chown nobody ~
	assert_equal "$(command pinwrap run echo ran)" ran
	assert_equal "$(ls -A ~)" ''
}

@test "what the base mirrors is there with an edit, and without dpkg" {
	put "$T/etc/maven/m2.conf" plain
	put "$T/etc/java-99/security" plain
	local script='cat /etc/maven/m2.conf /etc/java-99/security | xargs'
	assert_equal "$(inside "$script")" 'plain plain'
	package maven java /etc/maven/{m2.conf,settings.xml} /etc/java-99/security
	assert_equal "$(inside "$script; cat /etc/maven/settings.xml")" $'plain plain\ndefault'
	echo edited | tee "$T/etc/maven/m2.conf" >"$T/etc/java-99/security"
	assert_equal "$(inside "$script; cat /etc/maven/settings.xml" 2>&1)" $'edited edited\ndefault'
}

@test "the policy's own rules for those paths win" {
	package lang php /etc/lang/{one,two}
	put "$T/mine/three"
	assert_equal "$(inside 'ls /etc/lang/' | xargs)" 'one two'
	assert_equal "$(inside --ro "$T/mine/three:/etc/lang/one" 'cat /etc/lang/*' | xargs)" 'content default'
	assert_equal "$(inside --hide /etc/lang/one 'ls /etc/lang')" two
	assert_equal "$(inside --ro "$T/mine:/etc/lang" 'ls /etc/lang')" three
	assert_equal "$(inside --set policy.base=none --ro /usr --set 'mounts.mirror,glob=/[bl]i[nb]*' \
		'test -e /etc/lang || echo absent')" absent
}

@test "root can't read a private file in a directory that the base mirrors" {
	put "$T/etc/java-99/management/access" public
	put "$T/etc/java-99/management/password" TOKEN
	put "$T/etc/java-99/keys/key" TOKEN
	assert_equal "$(inside 'grep -rhs . /etc/java-99' | sort | xargs)" 'TOKEN TOKEN public'
	chmod go= "$T/etc/java-99/"{management/password,keys}
	assert_equal "$(inside 'grep -rhs . /etc/java-99')" public
}

@test "nor a key among the certificates, wherever their directory leads" {
	put "$T/etc/elsewhere/root.pem" public
	put "$T/etc/elsewhere/mail.pem" TOKEN
	mkdir "$T/etc/ssl"
	ln -s /etc/elsewhere "$T/etc/ssl/certs"
	assert_equal "$(inside 'grep -rhs . /etc/ssl/certs' | sort | xargs)" 'TOKEN public'
	chmod go= "$T/etc/elsewhere/mail.pem"
	assert_equal "$(inside 'grep -rhs . /etc/ssl/certs')" public
}
