#!/usr/bin/env bats
# [workspace] replace.
# shellcheck disable=SC2016 # scripts are written unexpanded

load helpers
load mounts
load hints

REPLACE=--set=workspace.replace=app/conf=example
# Each way for a workspace to be mounted that lets a mount point be made.
MODES=(--set=workspace.mode=rw --set=workspace.mode=overlay --draft=work --set=workspace.freeze=yes)

setup() {
	common_setup
	plant app/conf
	echo sample >example
}

@test "the sandbox reads FILE at PATH, and can neither change nor uncover it" {
	skip_without_overlays
	assert_equal "$(inside 'cat app/conf')" secret
	local mode
	for mode in "${MODES[@]}" --set=workspace.mode=ro --set=workspace.target=/work; do
		assert_equal "$mode $(inside "$REPLACE" "$mode" '! echo x >app/conf && ! rm -f app/conf &&
			! mv app/conf x && ! grep -rs secret . && cat app/conf')" "$mode sample"
	done
	succeeds "$REPLACE" '! mv app x'
	assert_equal "$(cat app/conf)" secret
}

@test "it takes the place of a hidden .env, show does not bring the real one, and a later layer wins" {
	plant .env
	echo other >~/'my file'
	policy '[workspace]' 'replace = .env=example'
	assert_equal "$(inside -p "$T/p.ini" --set workspace.show=.env 'cat .env')" sample
	printf '[workspace]\nreplace = ./.env = "~/my file"\n' >"$T/later.ini"
	assert_equal "$(inside -p "$T/p.ini" -p "$T/later.ini" 'cat .env')" other
	pinwrap explain -p "$T/later.ini" >"$T/again.ini"
	assert_equal "$(inside -p "$T/again.ini" 'cat .env')" other
	assert_contains "$(pinwrap explain -p "$T/p.ini" .env)" "(replaced by a copy, $T/p.ini:2)"
	never_starts policy-conflict "$REPLACE" --set workspace.replace=app/conf=.env
}

@test "the real file is hidden through every other mount" {
	assert_equal "$(inside --ro "$PWD:/alias" 'cat /alias/app/conf')" secret
	succeeds "$REPLACE" --ro "$PWD:/alias" --rw "$T:/above" 'cat /alias/example && ! grep -rs secret /alias /above/project'
	never_starts policy-conflict "$REPLACE" --ro app/conf:/conf
	assert_lacks "$output" '"show"'
}

@test "a PATH that does not exist is there for the run, and leaves nothing" {
	skip_without_overlays
	rm -r app
	local mode before
	before=$(snapshot)
	for mode in "${MODES[@]}"; do
		assert_equal "$mode $(inside "$REPLACE" "$mode" --ro "$PWD:/alias" 'cat app/conf')" "$mode sample"
		assert_equal "$(snapshot)" "$before"
	done
	assert_lacks "$(pinwrap diff work)" conf
	succeeds "$REPLACE" '! mv app x'
}

saves_stay_hidden() {
	hold "$REPLACE" --ro "$PWD:/alias"
	ask 'echo changed >example'
	for _ in 1 2; do
		plant new
		mv -f new app/conf
		eventually answers 'cat app/conf' sample
		eventually answers 'cat /alias/app/conf' "$HIDDEN"
	done
	let_go
	assert_equal "$(cat app/conf)" secret
}

@test "when the host saves the real file by rename, the copy from the launch comes back" {
	saves_stay_hidden
}

@test "so it does when the host first makes the file during the run" {
	rm app/conf
	saves_stay_hidden
}

@test "in a draft and an overlay, such a save shows nothing either" {
	skip_without_overlays
	local mode
	for mode in --draft=work --set=workspace.mode=overlay; do
		hold "$REPLACE" "$mode"
		plant new
		mv new app/conf
		eventually answers 'cat app/conf' sample
		let_go
	done
}

@test "git adds nothing for a replaced file, whether the real one exists or not" {
	git init -q
	assert_equal "$(inside "$REPLACE" --set workspace.replace=missing=example 'git add -A && git ls-files')" example
}

@test "a replaced file that git tracks is named, without the show that would not help" {
	git init -q
	git add -A
	run -0 inside "$REPLACE" 'cat app/conf'
	assert_contains "$output" 'git tracks the hidden path app/conf'
	assert_contains "$output" 'leave out its "replace"'
	assert_equal "${lines[-1]}" sample
}

@test "a link planted at FILE or above it brings nothing in" {
	plant ~/private/key
	inside "rm example && ln -s $HOME/private/key example && ln -s $HOME/private samples"
	never_starts source-symlink "$REPLACE"
	never_starts source-symlink --set workspace.replace,optional=app/conf=samples/key
	pasted 'write '
	assert_equal "$(inside "${PASTED[@]}" 'cat app/conf')" secret
}

@test "a FILE that is hidden is refused, wherever it lies" {
	plant .env ~/private/key
	ln app/conf twin
	local file
	for file in app/conf twin ~/private/key; do
		never_starts policy-conflict --hide ~/private --set "workspace.replace=app/conf=$file"
	done
	never_starts policy-conflict "$REPLACE" --set workspace.replace=other=app/conf
	echo sample >.env.example
	never_starts policy-conflict -p secrets --set workspace.replace=.env=.env.example
	pasted '"show": add '
	assert_equal "$(inside -p secrets --set workspace.replace=.env=.env.example "${PASTED[@]}" 'cat .env')" sample
}

@test "a PATH that is a link is refused, and the rule that is offered works" {
	plant "$T/far"
	ln -s app/conf near
	ln -s "$T/far" far
	local name
	for name in near far; do
		never_starts source-symlink --set "workspace.replace=$name=example"
		pasted 'write '
		assert_equal "$(inside "${PASTED[@]}" "cat $name")" sample
	done
}

@test "what is no file, too large or ill-formed is refused; without an optional FILE, PATH is hidden" {
	mkfifo fifo
	truncate -s $((16 * 1024 * 1024 + 1)) large
	local value code
	while read -r value code; do
		never_starts "$code" --set "workspace.replace=$value"
	done <<-'END'
		app/conf=fifo source-type
		app/conf=large limit-exceeded
		app/conf=none source-unavailable
		app=example target-invalid
		app/conf policy-value
		*/conf=example policy-value
		../x=example path-outside-workspace
		/etc/passwd=example path-outside-workspace
	END
	never_starts source-unavailable --set 'workspace.replace,optional=a=example, app/conf=example'
	assert_contains "$output" 'looks like a list'
	never_starts policy-conflict -p system "$REPLACE"
	succeeds -p system true
	succeeds --set workspace.replace,optional=app/conf=none '! cat app/conf'
}
