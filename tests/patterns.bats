#!/usr/bin/env bats
# Patterns and paths that don't mean what they seem to, how deep a pattern goes, and the hints.
# shellcheck disable=SC2016,SC2088,SC2154 # dollars and tildes are for pinwrap; bats' run sets stderr

load helpers
load mounts
load hints

LISTS=('*.pem;*.key' '*.pem, *.key' '*.pem *.key' '*.pem|*.key' '*.pem:*.key' '*.{pem,key}'
	'{*.pem,{b,c}*.key}' '["*.pem", "*.key"]' "['a.pem','b.key']" '[*.pem, *.key]' 'a.pem,b*'
	'b.key *.pem' '*.pem b.key' '*.pem，*.key' '"*.pem, *.key"' '*.pem; *.key;' '*.pem ;*.key' '*.pem ; *.key')

@test "a list of patterns in a file is refused, and the lines that are offered hide both" {
	plant a.pem b.key open
	local value
	for value in "${LISTS[@]}"; do
		policy '[workspace]' "hide = $value"
		refused policy-value check -p "$T/p.ini"
		assert_contains "$output" 'p.ini:2: this looks like a list of patterns'
		pasted_lines workspace 'hint: write '
		assert_equal "$value: $(readable -p "$T/p.ini")" "$value: open"
	done
}

@test "so is one in a flag, optional or not" {
	plant a.pem b.key open
	local value
	for value in "${LISTS[@]:0:14}" $'a.pem\nb*'; do
		never_starts policy-value --hide "$value"
		pasted 'hint: write '
		assert_equal "$value: $(readable "${PASTED[@]}")" "$value: open"
	done
	refused policy-value check --set 'workspace.hide,optional=a.pem, b.key, c'
	pasted 'hint: write '
	assert_equal "$(readable "${PASTED[@]}")" open
}

@test "an array is refused although it matches a name of one letter" {
	plant secrets/a s
	policy '[workspace]' 'hide = ["secrets"]'
	never_starts policy-value -p "$T/p.ini"
	pasted_lines workspace 'hint: write '
	assert_equal "$(readable -p "$T/p.ini")" s
}

@test "each other syntax is refused by its cause, and the flag that is offered hides the file" {
	cd "$HOME"
	mkdir work && cd work
	plant keys/old/a.pem open
	local value code cause
	while read -r value code cause; do
		refused "$code" check --hide "$value"
		assert_contains "$output" "$cause"
		pasted 'hint: write '
		assert_equal "$value: $(readable "${PASTED[@]}")" "$value: open"
	done <<-'END'
		.*\.pem policy-value regular expression
		\.pem$ source-unavailable regular expression
		^a\. source-unavailable regular expression
		"*.pem" policy-value quotes
		`*.pem` policy-value quotes
		keys\old\*.pem source-unavailable backslash
		keys\* source-unavailable backslash
		~/work/keys/old/*.pem policy-value nothing has expanded
		$HOME/work/keys source-unavailable nothing has expanded
		keys/**.pem policy-value stands alone
	END
	for value in '*.(pem|key)' '*.[pk' '*.pe{a..z}' '!open' '%HOME%/*.pem' '- *.pem' '(*.pem *.key)'; do
		never_starts policy-value --hide "$value"
	done
}

@test "a negation in a list becomes a show" {
	plant a.pem ca.pem
	refused policy-value check --hide '*.pem !ca.pem'
	pasted 'hint: write '
	assert_equal "$(readable "${PASTED[@]}")" ca.pem
}

@test "a leading slash that was meant for the workspace is refused" {
	plant keys/a.pem b.pem
	local value
	for value in '/keys/*.pem' '/keys' '/box/keys/*'; do
		refused source-unavailable check --set workspace.target=/box --hide "$value"
		pasted 'own, write '
		assert_equal "$(readable "${PASTED[@]}")" b.pem
	done
	refused source-unavailable check --hide '/*.pem'
	succeeds --hide "$T/none/*.pem" --set 'mounts.hide,optional=/keys/*' true
}

@test "a file that has such a name is named as it is; while it is missing, as the hint says" {
	local name
	for name in 'a,b' 'a;b' '{a,b}' '["a"]' '^a$' 'a\b' '$HOME.pem' '"a"' 'a.b .c' 'a[b'; do
		refused policy-value check --set "workspace.hide,optional=$name"
		pasted 'that very name, '
		succeeds "${PASTED[@]}" true
		plant "$name"
		assert_equal "$name: $(readable "${PASTED[@]}")$(readable --hide "$name")" "$name: "
		rm -- "$name"
	done
}

@test "what may be an ordinary pattern only gets a warning, which the hint's spelling ends" {
	plant other.png
	local value
	for value in '[abc]' 'Screen Shot *.png'; do
		policy '[workspace]' "hide = $value"
		run -0 succeeds -p "$T/p.ini" true
		assert_contains "$output" "names nothing as it is: $value"
		pasted_lines workspace 'that very name, '
		assert_equal "$(inside -p "$T/p.ini" 'echo ran' 2>&1)" ran
	done
	plant 'Screen Shot 1.png'
	assert_equal "$(readable -p "$T/p.ini")" other.png
}

@test "it is refused once a path that it seems to mean exists" {
	mkdir ~/a
	local rule
	for rule in 'hide = secrets *.pem' 'hide,optional = secrets private' 'hide = [secrets]'; do
		policy '[workspace]' "$rule"
		succeeds -p "$T/p.ini" true
		plant secrets/a
		never_starts policy-value -p "$T/p.ini"
		pasted_lines workspace 'hint: write '
		assert_equal "$(readable -p "$T/p.ini" 2>&1)" ''
		rm -r secrets
	done
	policy '[mounts]' 'ro,optional = ~/a, b'
	never_starts policy-value -p "$T/p.ini"
}

@test "a value that is all comment does not clear the list unawares" {
	plant '#a.pem' .env
	policy '[workspace]' 'hide = #a.pem'
	never_starts policy-value -p "$T/p.ini"
	pasted_lines workspace 'hint: write '
	assert_equal "$(readable -p "$T/p.ini" 2>&1)" ''
	policy '[workspace]' 'hide = # nothing' 'hide = *.pem ; not *.key' 'hide = *.pem #*.key'
	assert_equal "$(readable -p "$T/p.ini" 2>&1)" .env
}

@test "ordinary patterns that match nothing are not suspected" {
	mkdir 'label=a,b' && cd 'label=a,b'
	policy '[workspace]' 'hide = .*.swp' 'hide = .*.bak.*' 'hide = *.[ch]' 'hide = [Bb]uild/*' 'hide = My Files/*.doc' \
		'hide = {{name}}/*.pem' 'hide = ~$*' 'hide = c++/*' 'hide = ${PWD}/*.pem' 'hide = \#*#' \
		'hide = app/(shop)/[id]/*' 'hide = *.[,;]' 'hide = [0-9a-f]' 'hide = ./.config/My App/*' \
		'hide,optional = "a, b"' 'hide,optional = My Notes' 'hide = *:Zone.Identifier' \
		'[mounts]' 'ro,optional = $PWD/My Files' 'ro,optional = "/a, /b"' \
		'ro,optional = ~/cpu,cpuacct' 'ro,optional = ~/Smith, John/x'
	run -0 inside -p "$T/p.ini" 'echo ran'
	assert_equal "$output" ran
}

@test "a list of mounts is refused, optional or not, and what is offered mounts both" {
	plant ~/a/file ~/b/file
	local rule code
	for rule in 'ro = ~/a, ~/b' 'ro,optional = ~/a ~/b' 'rw,create = ~/a;~/b' 'ro = ~/{a,b}' \
		'ro = ["~/a", "$HOME/b"]' 'ro,optional = ~/?' 'ro,optional = ~/a:~/b' \
		'ro,glob,optional = ~/a*, ~/b*'; do
		policy '[mounts]' "$rule"
		code='policy-value'
		[[ $rule != 'ro = '* ]] || code='source-unavailable'
		never_starts "$code" -p "$T/p.ini"
		assert_equal "${#lines[@]}" 2
		pasted_lines mounts 'hint: write '
		succeeds -p "$T/p.ini" 'cat ~/a/file ~/b/file'
	done
	refused source-unavailable check --ro "$HOME/a,~/b"
	pasted 'hint: write '
	succeeds "${PASTED[@]}" 'cat ~/a/file ~/b/file'
	refused source-unavailable check --ro '~/a:/in'
	pasted 'hint: write '
	succeeds "${PASTED[@]}" 'cat /in/file'
	policy '[mounts]' 'rw,create = ~/a:rw'
	never_starts policy-value -p "$T/p.ini"
	plant 'a, b/file'
	succeeds --ro 'a, b:/in' 'cat /in/file'
}

@test "so is a list of paths that need not exist" {
	local setting
	for setting in 'workspace.tmpfs=a, b' 'mounts.tmpfs=/a /b' 'env.path=/a,/b' 'workspace.tmpfs=*/out'; do
		never_starts policy-value --set "$setting"
	done
	never_starts policy-value --set 'output.collect=a,b' --set "output.collect-to=$T/out"
	policy '[workspace]' 'tmpfs = "a, b"'
	succeeds -p "$T/p.ini" 'test -d "a, b"'
	mkdir 'a, b'
	succeeds --set 'workspace.tmpfs=a, b' 'touch "a, b/x"'
	[[ ! -e 'a, b/x' ]]
}

@test "a written ** goes to any depth, whatever scan-depth is; only hide enters node_modules" {
	plant 1/2/3/4/5/6/7/8/{a,ca}.pem node_modules/x/b.pem .git/c.pem
	assert_equal "$(readable --hide '**/*.pem' --set workspace.scan-depth=1)" .git/c.pem
	assert_equal "$(readable --hide "$T/**/?.pem")" '.git/c.pem 1/2/3/4/5/6/7/8/ca.pem'
	assert_equal "$(readable --hide '1/**/*.pem' --hide .git --hide node_modules --set workspace.show=ca.pem)" \
		1/2/3/4/5/6/7/8/ca.pem
	succeeds --read-only '**/*.pem' '! touch 1/2/3/4/5/6/7/8/a.pem && touch node_modules/x/b.pem'
}

@test "a bare name that stops at scan-depth names what it misses, and both ways out work" {
	plant top.pem 1/2/3/4/5/a.pem 1/2/3/4/5/.env
	run -0 readable --hide '*.pem'
	assert_contains "$output" 'stops at scan-depth, and misses 1/2/3/4/5/a.pem'
	pasted 'any depth, write '
	assert_equal "$(readable "${PASTED[@]}" 2>&1)" 1/2/3/4/5/.env
	pasted 'top alone, '
	assert_equal "$(readable "${PASTED[@]}" 2>&1)" '1/2/3/4/5/.env 1/2/3/4/5/a.pem'
	run -0 pinwrap run --read-only '*.pem' true
	assert_contains "$output" 'misses 1/2/3/4/5/a.pem'
	refused source-unavailable check --hide a.pem
	pasted 'any depth, write '
	assert_equal "$(readable "${PASTED[@]}" 2>&1)" '1/2/3/4/5/.env top.pem'
}

@test "it says nothing where the depth was chosen, or the file is hidden or shown anyway" {
	plant 1/2/3/4/5/a.pem
	local flag
	for flag in --set=workspace.scan-depth=3 --hide=./1 --set=workspace.show=1/2; do
		assert_equal "$(inside --hide '*.pem' "$flag" 'echo ran' 2>&1)" ran
	done
}

@test "in a huge tree the look for what is missed ends, and says so" {
	mkdir -p 1/2/3/{1..5100}
	run -0 inside --hide '*.pem' 'echo ran'
	assert_contains "$output" 'may miss files in 1/2/3/'
	assert_equal "${#lines[@]}" 2
}

ODD=('#a.pem' '$HOME.pem' '!a.pem' "it's \"a\", b;*.pem" '-a [1] .pem' 'a\b.pem' $'a\n\xff\xe2\x80\xae.pem')

@test "the show that a refused mount offers works for any name, and shows nothing else" {
	local name
	for name in "${ODD[@]}"; do
		plant "./$name" "sub/$name"
		refused policy-conflict check -p secrets --ro "./$name:/in"
		pasted '"show": add '
		pinwrap run -p secrets --ro "./$name:/in" "${PASTED[@]}" -- \
			sh -c 'cat /in && ! cat "sub/$0" && echo ran' "$name" | grep -q ran
	done
}

@test "so does the line that a trace offers" {
	local name
	for name in "${ODD[@]}"; do
		plant "./$name"
		run -1 --separate-stderr pinwrap run --trace -p secrets cat "./$name"
		policy '[workspace]' "$(sed -n 's/^# show/show/p' <<<"$stderr")"
		assert_equal "$(pinwrap run -p secrets -p "$T/p.ini" cat "./$name")" secret
	done
}

@test "so do the flag and the line that the warning of a tracked file offers" {
	local name warning
	for name in "${ODD[@]}" '~a.pem' '[a].pem'; do
		git init -q
		plant "./$name"
		git add -A
		warning=$(pinwrap check -p secrets 2>&1)
		output=$warning
		pasted 'to [workspace], or: '
		assert_equal "$(pinwrap run -p secrets "${PASTED[@]}" cat "./$name" 2>&1)" secret
		output=${warning%% to \[workspace\]*}
		pasted_lines workspace 'no secret, add '
		assert_equal "$(pinwrap run -p secrets -p "$T/p.ini" cat "./$name" 2>&1)" secret
		rm -rf .git "./$name"
	done
}

@test "a read-only link, a FIFO and a missing path each get a rule that works" {
	plant '#a, $b/file' "$T/far [1]/file"
	ln -s '#a, $b' near
	ln -s "$T/far [1]" far
	mkfifo '$fifo'
	refused source-symlink check --read-only near
	pasted 'write '
	succeeds "${PASTED[@]}" 'cat near/file && ! touch near/file'
	policy '[workspace]' 'read-only = near'
	refused source-symlink check -p "$T/p.ini"
	pasted_lines workspace 'write '
	succeeds -p "$T/p.ini" 'cat near/file && ! touch near/file'
	refused source-symlink check --read-only far --rw "$T/far [1]"
	pasted 'write '
	succeeds "${PASTED[@]}" --rw "$T/far [1]" 'cat far/file && ! touch far/file'
	refused source-type check --read-only '$fifo'
	pasted 'write '
	succeeds "${PASTED[@]}" 'test ! -p \$fifo'
	refused source-unavailable check --hide '#typo'
	pasted 'write '
	succeeds "${PASTED[@]}" true
}

@test "a target that is missing in a read-only tree gets the command that makes it" {
	plant fixed/file "$T/file"
	local source
	for source in "$T/file" "$HOME"; do
		refused target-invalid check --read-only fixed --ro "$source:$PWD/fixed/it's/\$new"
		eval "$(offered 'host first: ')"
		succeeds --read-only fixed --ro "$source:$PWD/fixed/it's/\$new" true
		rm -r fixed/it*
	done
}
