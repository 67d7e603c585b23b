# shellcheck disable=SC2016 # the dollars are for pinwrap
load helpers

# policy FILE LINE...
policy() {
	local file=$1
	shift
	printf '%s\n' "$@" >"$file"
}

# rules ARGUMENTS...: the effective policy, as "[section] key = value", without origins.
rules() {
	local text
	text=$(pinwrap explain "$@") || return
	sed -E '/^#/d; s/ +# [^#]*$//' <<<"$text" | awk '/^\[/ { section = $0; next } NF { print section, $0 }'
}

# has RULE ARGUMENTS... and lacks TEXT ARGUMENTS...
has() {
	local text
	text=$(rules "${@:2}") && assert_contains "$text"$'\n' "$1"$'\n'
}

lacks() {
	local text
	text=$(rules "${@:2}") && assert_lacks "$text" "$1"
}

@test "each line in tests/policies that says so is refused with its code, place and hint; no other is" {
	local file expected number code part fault
	for file in "$REPO"/tests/policies/*.ini; do
		run -1 pinwrap check -p "$file"
		expected=$(grep -n ' # ' "$file" | sed -E 's/^([0-9]+):.* # ([a-z-]+): /\1 \2 /')
		assert_equal "$(grep -c '^  hint: ' <<<"$output")" "$(wc -l <<<"$expected")"
		while read -r number code part; do
			fault=$(grep -A1 -F "pinwrap: $file:$number: " <<<"$output") || fail "$file:$number: $output"
			assert_contains "$fault" "[$code]"
			assert_contains "$fault" "$part"
		done <<<"$expected"
	done
}

@test "check lists the faults of the policy and of its sources at once" {
	policy p.ini '[limits]' 'memroy = 1G' '[mounts]' 'ro = missing'
	refused policy-unknown-key check -p p.ini
	assert_contains "$output" 'p.ini:4: '
	assert_contains "$output" '[source-unavailable]'
}

@test "a faulty policy starts nothing" {
	policy p.ini '[limits]' 'memroy = 1G'
	refused policy-unknown-key run -p p.ini touch started
	[[ ! -e started ]]
}

@test "includes come before their file, files in order, and flags last" {
	policy a.ini '[limits]' 'timeout = 1' 'memory = 1G' '[env]' 'path = /a' 'set = A=a'
	policy b.ini '[limits]' 'timeout = 2' '[policy]' 'include = a.ini' '[env]' 'path = /b1' 'path = /b2'
	has '[limits] timeout = 2s' -p b.ini
	has '[limits] memory = 1G' -p b.ini
	has '[limits] timeout = 3s' --timeout 3 -p b.ini
	has '[limits] memory = none' -p b.ini --memory none
	has $'[env] path = /b1\n[env] path = /b2\n[env] path = /a' -p b.ini
	lacks 'A=a' -p b.ini -e A=b
}

@test "a file counts once, by any name and in a cycle" {
	policy a.ini '[policy]' 'include = b.ini' '[limits]' 'timeout = 1'
	policy b.ini '[policy]' 'include = a.ini'
	policy c.ini '[limits]' 'timeout = 3'
	ln a.ini same.ini
	has '[limits] timeout = 3s' -p a.ini -p c.ini -p same.ini
}

@test "the last base named comes first" {
	policy a.ini '[policy]' 'base = system' '[limits]' 'grace = 1'
	lacks '[workspace]' -p a.ini
	lacks '[workspace]' -p system -p secrets
	has "[workspace] path = $PWD" -p a.ini -p default
	has '[limits] grace = 1s' -p a.ini -p default
	lacks /usr -p a.ini --set policy.base=none
}

@test "a later layer replaces a mount or a system call's rule, and clears lists" {
	mkdir "$T/data"
	policy a.ini '[mounts]' 'rw = ../data' '[seccomp]' 'deny = ptrace'
	has "[mounts] rw = $T/data" -p a.ini
	lacks '[mounts] rw' -p a.ini --ro ../data
	lacks 'deny' -p a.ini --set seccomp.allow=ptrace
	lacks "$T/data" -p a.ini --set mounts.rw=
	has '[mounts] mirror = /usr' --set mounts.ro=
}

@test "a later layer changes or removes a mount by its name" {
	touch one two
	policy a.ini '[mount oracle]' 'source = one' 'target = /oracle'
	has "[mount oracle] source = $PWD/two"$'\n[mount oracle] target = /oracle' \
		-p a.ini --set 'mount oracle.source=two'
	lacks oracle -p a.ini --set 'mount oracle.source='
	policy b.ini '[mount oracle]' 'source = $NO_SUCH_VARIABLE' 'optional = yes'
	lacks oracle -p a.ini -p b.ini
}

@test "mounting the workspace itself sets its mode and keeps its protection" {
	has '[workspace] mode = ro' --ro .
	has '[workspace] hide,optional = .env' --ro .
	refused policy-conflict check --rw "/usr:$PWD"
}

@test "allow implies the allowlist unless the mode is set as late" {
	policy allow.ini '[network]' 'allow = a.example'
	policy none.ini '[network]' 'mode = none'
	has '[network] mode = allowlist' -p none.ini -p allow.ini
	has '[network] mode = none' -p allow.ini -p none.ini
	has '[network] mode = none' --net none --allow a.example
}

@test "a relative path starts where the file really is; in a pipe, at the current directory" {
	mkdir -p "$T/real/data" data
	policy "$T/real/p.ini" '[mounts]' 'ro = data'
	ln -s "$T/real/p.ini" link.ini
	has "[mounts] ro = $T/real/data" -p link.ini
	has "[mounts] ro = $PWD/data" -p <(cat link.ini)
}

@test "an included FIFO is refused, not waited for" {
	mkfifo fifo.ini
	policy p.ini '[policy]' 'include = fifo.ini'
	refused source-type check -p p.ini
}

@test "a user's profile is found by name, and never takes a built-in one's place" {
	mkdir -p ~/.config/pinwrap
	policy ~/.config/pinwrap/mine.ini '# My own.' '[limits]' 'timeout = 7'
	has '[limits] timeout = 7s' -p mine
	assert_contains "$(pinwrap list)" 'My own.'
	cp ~/.config/pinwrap/{mine,secrets}.ini
	refused policy-conflict check -p secrets
}

@test "each flag means its key" {
	mkdir a:b sub
	touch sub/x
	has "[mount flag-1] source = $PWD/a:b"$'\n[mount flag-1] target = /t\n[mount flag-1] mode = rw' --rw a:b:/t
	has "[workspace] path = $PWD/sub" -w sub
	has '[workspace] read-only = sub/x' --read-only sub/x
	has '[workspace] hide = sub/x' --hide sub/x
	has "[mounts] hide = $PWD/sub/x" --hide "$PWD/sub/x"
	has '[env] keep = A' -e A
	has "[env] set = 'A=~/\$HOME # \"x\"'" -e 'A=~/$HOME # "x"'
	has '[home] keep = agent' --home agent
	has $'[network] forward = 1\n[network] publish = 2:3' --forward 1 --publish 2:3
	has '[mounts] ro,optional = /no/such' --set mounts.ro,optional=/no/such
}

@test "a flag that is empty or misspelled is refused by its name" {
	refused usage check --hide ''
	assert_contains "$output" '--hide: '
	refused usage check --ro /usr:/data:ro
	refused usage check --set timeout=1
	refused policy-unknown-key check --set limits.timeuot=1
	refused policy-conflict check --timeout 1 --timeout 2
}

@test "what explain prints is a policy that comes to the same" {
	mkdir "it's \$a #b"
	local flags=(-p "$REPO/examples/dev.ini" --ro "it's \$a #b:/data" -e 'A= "b" ' --allow a.example)
	pinwrap explain "${flags[@]}" >"$T/again.ini"
	assert_equal "$(rules -p "$T/again.ini")" "$(rules "${flags[@]}")"
	has '[mount flag-1] target = /data' -p "$T/again.ini"
}

@test "a file that is not UTF-8 text is refused" {
	printf '[limits]\ntimeout = 1\n' | iconv -t UTF-16 >p.ini
	refused policy-syntax check -p p.ini
	assert_contains "$output" 'is UTF-16'
	printf '[limits]\ntimeout = 1\0000\n' >p.ini
	refused policy-syntax check -p p.ini
	assert_contains "$output" 'p.ini:2: '
	printf '[workspace]\nhide = caf\xe9*\n' >p.ini
	refused policy-syntax check -p p.ini
}

@test "a line of 8 KiB arrives whole, a comment's tail is no key, and one byte more is refused" {
	local value
	printf -v value '%08184d' 7
	policy p.ini '[env]' "set = A=$value" "#$(printf '%198s' '')set = B=live"
	has "[env] set = A=$value" -p p.ini
	lacks live -p p.ini
	policy p.ini '[env]' "set = A=${value}7"
	refused limit-exceeded check -p p.ini
}

@test "a file may have 1 MiB and no more" {
	{ head -c $((1048576 - 18)) /dev/zero | tr '\0' '\n' && printf '[limits]\ntimeout=7'; } >p.ini
	has '[limits] timeout = 7s' -p p.ini
	echo >>p.ini
	refused limit-exceeded check -p p.ini
}

@test "includes go 16 deep and no deeper" {
	for i in {0..16}; do policy "$i.ini" '[policy]' "include = $((i + 1)).ini"; done
	policy 17.ini '[limits]' 'timeout = 7'
	has '[limits] timeout = 7s' -p 1.ini
	refused limit-exceeded check -p 0.ini
}

@test "a policy may have 1,000 files and no more" {
	touch {1..1000}.ini
	policy p.ini '[policy]' 'include = '{1..999}.ini
	pinwrap check -p p.ini
	refused limit-exceeded check -p p.ini -p 1000.ini
}

@test "a policy may have 1,000 mounts and no more" {
	policy p.ini '[policy]' 'base = none' '[mounts]' 'ro,optional = /no/such/'{1..1000}
	has '[mounts] ro,optional = /no/such/1000' -p p.ini
	refused limit-exceeded check -p p.ini --ro /usr
}

@test "a list may have 1,000 entries and no more" {
	policy p.ini '[workspace]' 'read-only = *.'{1..1000}
	touch a.1000
	run ! pinwrap run -p p.ini touch a.1000
	assert_contains "$output" 'Read-only file system'
	refused limit-exceeded check -p p.ini --read-only '*.more'
	policy p.ini '[env]' 'set = A'{1..1000}=7
	assert_equal "$(pinwrap run -p p.ini printenv A1000)" 7
	refused limit-exceeded check -p p.ini -e B=7
}

@test "a file of nothing but faults gets fifty of them listed" {
	local line
	for line in $'[limits]\nno key' $'[limits]\ntimeout = soon' $'[policy]\ninclude = none'; do
		yes "$line" | head -n 2000 >p.ini
		refused policy-syntax check -p p.ini
		assert_contains "$output" 'too many faults'
		assert_equal "$(grep -c '^pinwrap: ' <<<"$output")" 51
	done
}

@test "several patterns in one flag are refused, as they would match nothing" {
	touch 'a,b.key' 'a .key'
	refused policy-value check --hide '*.pem,*.key'
	refused policy-value check --hide '*.{pem,key}'
	refused policy-value check --hide '*.pem *.key'
	pinwrap run --hide 'a\,*' --hide '*\ .key' sh -c 'test ! -f a,b.key && test ! -f "a .key"'
}

@test "examples/dev.ini hides secrets and guards the editor's settings, and suits an empty project" {
	pinwrap run -p "$REPO/examples/dev.ini" true
	mkdir .vscode
	echo secret | tee server.key >.env.example
	pinwrap run sh -c 'cat server.key && touch .vscode/a'
	run ! pinwrap run -p "$REPO/examples/dev.ini" cat server.key
	run ! pinwrap run -p "$REPO/examples/dev.ini" touch .vscode/b
	assert_equal "$(pinwrap run -p "$REPO/examples/dev.ini" cat .env.example)" secret
}
