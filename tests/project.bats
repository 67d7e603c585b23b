#!/usr/bin/env bats
# A project's policy, trusted once.
# shellcheck disable=SC2016 # variables of the sandbox's shell, and of policies
load helpers

setup() {
	common_setup
	mkdir -p sub/deep
	echo secret >sub/key
	write pinwrap.ini '[workspace]' 'hide = sub/key' '[env]' 'set = MARK=project'
	RECORD=$HOME/.local/state/pinwrap/projects/trusted
}

# write FILE LINE...
write() { printf '%s\n' "${@:2}" >"$1"; }

# mark FLAG...: which policy has set MARK, and whether any did.
mark() { pinwrap run "$@" sh -c 'echo "${MARK-none}"'; }

on_terminal() { script -qec "$1" /dev/null </dev/null; }

# Runs the command that ends the last output.
paste_hint() { eval "pinwrap trust ${output##*: pinwrap trust }"; }

# untrusted TEXT: run, check and explain all refuse, and say so.
untrusted() {
	refused policy-untrusted check && assert_contains "$output" "$1" &&
		refused policy-untrusted explain && assert_contains "$output" "$1" &&
		refused policy-untrusted run touch ran && assert_contains "$output" "$1" && [[ ! -e ran ]]
}

@test "a policy applies from trust until revoke, in and below its directory" {
	assert_equal "$(mark) $(pinwrap run cat sub/key)" 'none secret'
	pinwrap trust
	assert_equal "$(mark)" project
	run -1 pinwrap run cat sub/key
	cd sub/deep
	run -1 pinwrap run cat ../key
	assert_equal "$(pinwrap run sh -c 'touch ../../made; echo "$MARK $PWD"')" "project $PWD"
	[[ -e ../../made ]]
	mkdir "$T/project-2"
	assert_equal "$(cd "$T/project-2" && mark)" none

	refused policy-untrusted trust --revoke
	paste_hint
	assert_equal "$(mark)" none
	refused policy-untrusted trust --revoke ../../pinwrap.ini
}

@test "a file that nobody trusted is never opened, and only a terminal hears of it" {
	run -0 strace -fo "$T/trace" -e trace=open,openat,openat2 -E ASAN_OPTIONS=detect_leaks=0 pinwrap check
	assert_equal "$output" ""
	grep -qF "$RECORD" "$T/trace"
	run -1 grep -F pinwrap.ini "$T/trace"
	assert_equal "$(mark 2>&1)" none

	local flags
	for flags in --no-project '-p pinwrap.ini' '-p system' '-w sub'; do
		assert_equal "$(on_terminal "pinwrap run $flags echo ran")" $'ran\r'
	done
	assert_contains "$(on_terminal 'pinwrap check')" "$PWD/pinwrap.ini is not trusted"
	assert_contains "$(on_terminal 'pinwrap explain .')" "$PWD/pinwrap.ini is not trusted"
	cd sub
	output=$(on_terminal 'pinwrap run true' | tr -d '\r')
	paste_hint
	assert_equal "$(on_terminal 'pinwrap run printenv MARK')" $'project\r'
}

@test "it comes after the base and before -p and the flags, and counts once" {
	write "$T/later.ini" '[env]' 'set = MARK=later'
	pinwrap trust
	assert_equal "$(mark -p "$T/later.ini") $(mark -e MARK=flag) $(mark -p agent)" 'later flag project'
	assert_equal "$(pinwrap run --show sub/key cat sub/key)" secret
	assert_equal "$(pinwrap explain -p pinwrap.ini | grep -c '^hide = sub/key')" 1

	echo token >.env
	write pinwrap.ini '[workspace]' 'show = .env' 'git = open'
	pinwrap trust
	assert_equal "$(pinwrap run -p default cat .env)" token
}

@test "another base, another workspace or --no-project leaves it out, changed or not" {
	write "$T/none.ini" '[policy]' 'base = none' 'include = system'
	write sub/own.ini '[workspace]' 'path = .'
	pinwrap trust
	assert_equal "$(mark -w .) $(cd sub && mark -w ..)" 'project project'
	assert_contains "$(on_terminal 'pinwrap run -w sub true')" 'left out, since another workspace is named'
	assert_contains "$(cd "$T" && on_terminal 'pinwrap run -w project true')" 'starts outside'
	assert_equal "$(on_terminal 'pinwrap run -w sub --no-project echo ran')" $'ran\r'
	echo '# changed' >>pinwrap.ini
	assert_equal "$(mark -p system) $(mark -p "$T/none.ini") $(mark -w sub) $(mark -p sub/own.ini)" \
		'none none none none'
	assert_equal "$(cd sub && pinwrap run --no-project ls ..)" sub
	refused policy-untrusted run -w . true
}

@test "a policy's own base and workspace are obeyed" {
	write pinwrap.ini '[policy]' 'base = system' '[env]' 'set = MARK=project'
	pinwrap trust
	assert_equal "$(mark)" project
	run -2 pinwrap run ls "$PWD/sub"
	write pinwrap.ini '[workspace]' 'path = sub'
	pinwrap trust
	assert_equal "$(pinwrap run ls "$PWD")" sub
}

@test "check and explain show the layer" {
	assert_equal "$(pinwrap check --json | jq .project)" null
	pinwrap trust
	cd sub
	assert_equal "$(pinwrap check --json | jq -r .project)" "$T/project/pinwrap.ini"
	assert_equal "$(pinwrap explain --json | jq -r .project)" "$T/project/pinwrap.ini"
	assert_contains "$(pinwrap explain | head -1)" "$T/project/pinwrap.ini is the first layer"
	assert_equal "$(pinwrap explain key)" "hidden     key  (hide = sub/key, $T/project/pinwrap.ini:2)"
	assert_contains "$(pinwrap explain -p system | head -1)" 'left out, since the base'
	assert_equal "$(pinwrap explain -p system --json | jq .project)" null
	pinwrap explain >"$T/flat.ini"
	assert_equal "$(mark -p "$T/flat.ini")" project
}

@test "a changed policy is refused unparsed, in the report too, and the hint mends that" {
	pinwrap trust
	write pinwrap.ini 'no policy at all'
	untrusted "$PWD/pinwrap.ini has changed"
	assert_lacks "$output" 'at all'
	refused policy-untrusted run --report "$T/report.json" true
	assert_equal "$(jq -r '.status + " " + .error.code + " " + .error.path' "$T/report.json")" \
		"refused policy-untrusted $PWD/pinwrap.ini"
	write pinwrap.ini '[env]' 'set = MARK=second'
	untrusted 'has changed'
	paste_hint
	assert_equal "$(mark)" second
}

@test "a policy that is gone, or is no file, is refused, and the hint mends that" {
	pinwrap trust
	rm pinwrap.ini
	mkfifo pinwrap.ini
	untrusted 'not a regular file'
	rm pinwrap.ini
	truncate -s 2M pinwrap.ini
	untrusted 'too large'
	rm pinwrap.ini
	untrusted 'No such file'
	paste_hint
	assert_equal "$(mark)" none
}

@test "includes are shown and held too, the user's profiles among them" {
	mkdir -p ~/.config/pinwrap
	write pinwrap.ini '[policy]' 'include = sub/part.ini' 'include = secrets'
	write sub/part.ini '[policy]' 'include = mine' 'include = ../pinwrap.ini'
	write ~/.config/pinwrap/mine.ini '[env]' 'set = MARK=mine'
	run -0 pinwrap trust
	assert_contains "$output" "$PWD/sub/part.ini ($(pinwrap digest sub/part.ini))"
	assert_contains "$output" '2 | set = MARK=mine'
	assert_equal "$(mark)" mine
	local file
	for file in "$PWD/sub/part.ini" ~/.config/pinwrap/mine.ini; do
		mv "$file" "$T/kept"
		untrusted "can't read $file"
		cat "$T/kept" - <<<'' >"$file"
		untrusted "$file has changed"
		cp "$T/kept" "$file"
		assert_equal "$(mark)" mine
	done
}

@test "a variable can't bring in another include" {
	write pinwrap.ini '[policy]' 'include = $PART'
	write one.ini '[env]' 'set = MARK=one'
	write two.ini '[env]' 'set = MARK=two'
	PART=one.ini pinwrap trust
	assert_equal "$(PART=one.ini mark)" one
	PART=two.ini untrusted "$PWD/two.ini was no part of it"
	PART=secrets untrusted "$PWD/one.ini is no longer included"
}

@test "a link to the same bytes elsewhere is refused, since their paths would differ" {
	mkdir one two
	write pinwrap.ini '[policy]' 'include = link/part.ini'
	write one/part.ini '[mounts]' 'hide = *.key'
	cp one/part.ini two
	ln -s one link
	assert_contains "$(pinwrap trust)" "$PWD/link/part.ini -> $PWD/one/part.ini"
	pinwrap check
	ln -sfn two link
	untrusted "now leads to $PWD/two/part.ini"
}

@test "a project that has given way to a link is refused, and the hint mends that" {
	mkdir "$T/elsewhere"
	ln -s "$T/elsewhere" out
	pinwrap trust
	assert_equal "$(cd out && mark)" none
	mv "$T/project" "$T/moved"
	ln -s moved "$T/project"
	cd "$T/project/sub"
	untrusted "now leads to $T/moved/pinwrap.ini"
	paste_hint
	assert_equal "$(mark)" project
}

@test "a hard link between two includes drops neither" {
	mkdir one two
	write pinwrap.ini '[policy]' 'include = one/part.ini' 'include = two/part.ini'
	write one/part.ini '[mounts]' 'hide = key'
	cp one/part.ini two
	touch one/key two/key
	pinwrap trust
	ln -f one/part.ini two/part.ini
	assert_equal "$(pinwrap explain one/key two/key | cut -d ' ' -f 1)" $'hidden\nhidden'
}

@test "each file is read once, by trust and by a launch" {
	write pinwrap.ini '[policy]' 'include = part.ini' 'include = ./part.ini'
	write part.ini '[limits]' 'timeout = 9'
	local command
	for command in trust check; do
		strace -yo "$T/trace" -e trace=read -E ASAN_OPTIONS=detect_leaks=0 pinwrap "$command"
		assert_equal "$(grep -oP '/project/\K\w+\.ini(?=>, "\[)' "$T/trace")" $'pinwrap.ini\npart.ini'
	done
}

@test "the sandbox can't change the policy, an include or a link on the way" {
	write pinwrap.ini '[policy]' 'include = link/part.ini'
	write sub/part.ini '[env]' 'set = MARK=part'
	ln -s sub link
	pinwrap trust
	local attempt
	for attempt in 'echo >>pinwrap.ini' 'rm pinwrap.ini' 'echo >>sub/part.ini' 'rm link' 'mv sub bus'; do
		assert_equal "$(pinwrap run sh -c "$attempt || echo stopped")" stopped
	done
	assert_equal "$(mark)" part
	pinwrap run --no-project sh -c 'echo >>sub/part.ini'
	untrusted 'has changed'
}

@test "a policy that is planted below a trusted one counts only once it is trusted" {
	pinwrap trust
	pinwrap run sh -c 'printf "[env]\nset = MARK=planted\n" >sub/pinwrap.ini'
	cd sub/deep
	assert_equal "$(mark)" project
	assert_contains "$(on_terminal 'pinwrap run true')" "$T/project/sub/pinwrap.ini is not trusted"
	pinwrap trust ../pinwrap.ini
	pinwrap trust ../../pinwrap.ini
	assert_equal "$(mark) $(cd ../.. && mark)" 'planted project'
}

@test "the sandbox can't reach the record, even with the home mounted" {
	local inside=(pinwrap run --rw "$HOME" --ro "$BUILD" -e "XDG_STATE_HOME=$HOME/.local/state")
	run -1 "${inside[@]}" "$BUILD/pinwrap" trust
	assert_contains "$output" '[io-error]'
	assert_equal "$(mark)" none
	pinwrap trust
	[[ -s $RECORD ]]
	run -1 "${inside[@]}" cat "$RECORD"
	run -1 "${inside[@]}" mv ~/.local ~/moved
	assert_equal "$(mark)" project
}

@test "the sandbox can't turn a link toward a record or profiles of its own" {
	mkdir "$T/state" "$T/config"
	ln -s "$T/state" "$T/config" .
	ln -s "$T/state" other
	export XDG_STATE_HOME=$PWD/state XDG_CONFIG_HOME=$PWD/config
	pinwrap run rm other
	run -1 pinwrap run rm state
	run -1 pinwrap run rm config
}

@test "trust shows each byte, and ends lines where the reader does" {
	printf '\xef\xbb\xbf[env]\r\n# \e[2K\xe2\x80\xae\rset = MARK=odd\xe2\x80\x8b\n\n# end' >pinwrap.ini
	run -0 pinwrap trust
	assert_equal "${lines[0]}" "$PWD/pinwrap.ini ($(pinwrap digest pinwrap.ini))"
	assert_equal "$(printf '%s\n' "${lines[@]:1:5}")" '   1 | \xef\xbb\xbf[env]\x0d
   2 | # \x1b[2K\xe2\x80\xae\x0d
   3 | set = MARK=odd\xe2\x80\x8b
   4 |
   5 | # end'
	assert_equal "$(mark)" odd
	sed -i '1s/\r//' pinwrap.ini
	untrusted 'has changed'
}

@test "nothing is trusted that has faults, can't be shown, or would hold the home" {
	run -1 bash -c 'pinwrap trust >/dev/full'
	assert_contains "$output" '[io-error]'
	write bad.ini '[limits]' 'time = 1'
	refused policy-unknown-key trust bad.ini
	printf '# a\0b\n' >bad.ini
	refused policy-syntax trust bad.ini
	refused source-unavailable trust missing.ini
	refused source-type trust sub
	refused source-type trust /dev/null
	refused usage trust ''
	write ~/pinwrap.ini '[limits]'
	refused workspace-too-broad trust ~/pinwrap.ini
	cp ~/pinwrap.ini "$T"
	refused workspace-too-broad trust "$T/pinwrap.ini"
	[[ ! -e $RECORD ]]
}

@test "a directory has one policy, of any name, and list shows its state" {
	write other '[env]' 'set = MARK=other'
	pinwrap trust
	ln -s project "$T/link"
	(cd "$T" && pinwrap trust link/other)
	assert_equal "$(mark)" other
	assert_equal "$(pinwrap list --json | jq -c '.projects[] | [.directory, .path, .intact, .files[].digest]')" \
		"[\"$PWD\",\"$PWD/other\",true,\"$(pinwrap digest other)\"]"
	assert_equal "$(pinwrap list | tail -1)" "  $PWD/other"
	echo >>other
	assert_equal "$(pinwrap list | tail -1)" "  $PWD/other (changed or gone)"
	pinwrap trust --revoke
	assert_equal "$(pinwrap list | tail -1)" 'Trusted policies: none'
}

@test "odd names are kept exactly and shown escaped, and a project that is gone can be revoked" {
	local name=$T/$'a b\n\e\xff'
	mkdir "$name" "$T/it's \$x"
	write "$name/pinwrap.ini" '[env]' 'set = MARK=odd'
	assert_lacks "$(pinwrap trust "$name/pinwrap.ini")" $'\e'
	assert_equal "$(cd "$name" && mark)" odd
	assert_contains "$(pinwrap list)" 'a b\x0a\x1b\xff/pinwrap.ini'
	assert_equal "$(pinwrap list --json | jq -r '.projects[].directory')" "$T/"$'a b\n\e\\xff'
	mv "$name/pinwrap.ini" "$T/it's \$x"
	rmdir "$name"
	pinwrap trust --revoke "$name"
	cd "$T/it's \$x"
	run -0 pinwrap trust
	paste_hint
	assert_equal "$(pinwrap list --json | jq -c .projects)" '[]'
}

@test "a record that is cut short anywhere is refused, and the hint mends that" {
	pinwrap trust
	cp "$RECORD" "$T/whole"
	local size
	for size in 0 5 $(grep -aobP '\x00' "$T/whole" | cut -d : -f 1); do
		head -c "$size" "$T/whole" >"$RECORD"
		refused policy-untrusted check
	done
	head -c -4 "$T/whole" >"$RECORD"
	assert_equal "$(mark --no-project)" none
	untrusted damaged
	eval "${output##*after: }"
	pinwrap trust
	assert_equal "$(mark)" project
}

@test "trusts that are given at once all last" {
	local number pids=()
	for number in {1..12}; do
		install -D /dev/null "$T/many/$number/pinwrap.ini"
		pinwrap trust "$T/many/$number/pinwrap.ini" &
		pids+=($!)
	done
	wait "${pids[@]}"
	assert_equal "$(pinwrap list --json | jq '.projects | length')" 12
}

@test "a launch outside every project loads no library for the record" {
	pinwrap trust
	local traced=(strace -o "$T/trace" -e trace=%file -E ASAN_OPTIONS=detect_leaks=0 pinwrap run true)
	"${traced[@]}"
	grep -q libnettle "$T/trace"
	mkdir "$T/other"
	cd "$T/other"
	"${traced[@]}"
	run -1 grep -E 'libnettle|libjansson' "$T/trace"
}

@test "a draft made below the top is the whole project's" {
	pinwrap trust
	cd sub
	pinwrap run --draft fix sh -c 'echo "$MARK" >../made'
	pinwrap apply fix
	assert_equal "$(<../made)" project
}

@test "a user's profile replaces a built-in one, unless its name is reserved" {
	local reserved=' default system secrets node python rust go java gpu agent claude codex gemini '
	local name names
	names=$(pinwrap list --json | jq -r '.profiles[].name')
	assert_contains "$names" secrets
	mkdir -p ~/.config/pinwrap
	for name in $names; do
		write ~/.config/pinwrap/"$name.ini" '[env]' "set = MARK=$name"
		if [[ $reserved == *" $name "* ]]; then
			refused policy-conflict check -p "$name"
		else
			assert_equal "$(mark -p "$name")" "$name"
			assert_equal "$(pinwrap list --json | jq -r ".profiles[] | select(.name == \"$name\").path")" \
				~/.config/pinwrap/"$name.ini"
		fi
	done
}
