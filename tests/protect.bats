#!/usr/bin/env bats
# Hidden and read-only paths.
# shellcheck disable=SC2016 # scripts are written unexpanded

load helpers
load mounts
load hints

@test "the default profile hides .env files, three directories down" {
	plant .env .env.local .env.test.local .env.example a/b/c/.env a/b/c/d/.env node_modules/.env
	assert_equal "$(readable)" ".env.example a/b/c/d/.env node_modules/.env"
	assert_equal "$(readable --set workspace.scan-depth=4)" ".env.example node_modules/.env"
}

@test "the secrets profile hides the wider set" {
	plant .env.example .npmrc .netrc .pypirc .git-credentials a.pem b/c.key id_rsa id_ed25519 \
		.ssh/x .aws/x .gnupg/x .kube/x .docker/x main.c
	assert_equal "$(readable -p secrets)" main.c
}

@test "a hidden file is unreadable and not regular; a hidden directory is empty and read-only" {
	plant .env private/file
	succeeds --hide private '! cat .env && test ! -f .env && ! echo x >.env && ! rm .env && ! mv .env x &&
		! ln .env y && test -z "$(ls -A private)" && ! touch private/new'
	assert_equal "$(cat .env private/*)" $'secret\nsecret'
}

@test "patterns are as in .gitignore, and match their own spelling" {
	plant top a/top 'app/[id]/x' build/x b/build deep/1/2/x.log
	assert_equal "$(readable --hide ./top --hide 'app/[id]/x' --hide build/ --hide 'deep/**/*.log')" \
		"a/top b/build"
}

@test "a pattern without a wildcard must match, unless optional" {
	never_starts source-unavailable --hide typo
	pinwrap run --hide '*.typo' --set workspace.hide,optional=typo true
}

@test "show cancels a hide of its own layer or an earlier one, and never opens a hidden directory" {
	plant .env a.pem certs/ca.pem private/file
	policy '[workspace]' 'show = certs/ca.pem' 'hide = *.pem' 'show = .env' 'hide = private' \
		'show = private/file'
	assert_equal "$(readable -p "$T/p.ini")" ".env certs/ca.pem"
	assert_equal "$(readable -p "$T/p.ini" --hide ca.pem)" ".env"
}

@test "hiding a symlink hides what it leads to, by every name" {
	plant real/file "$T/shared/env"
	ln -s real/file link
	ln -s "$T/shared/env" .env
	ln -s nowhere .env.local
	local script="cat link real/file .env $T/shared/env /alias/real/file"
	assert_equal "$(inside --set workspace.show=.env --ro "$T/shared" --ro "$PWD:/alias" "$script" | wc -l)" 5
	run inside --hide link --ro "$T/shared" --ro "$PWD:/alias" "$script"
	assert_lacks "$output" secret
}

@test "hide and read-only hold through every mount that exposes the path" {
	plant .env golden/sub/file
	succeeds --read-only golden --rw "$T:/above" --rw "$PWD/golden/sub:/below" '
		! cat /above/project/.env && cat /above/project/golden/sub/file /below/file &&
		! touch /above/project/golden/x && ! touch /below/x && ! mv /above/project /above/moved'
}

@test "an absolute hide holds under any mount, the system's too" {
	plant "$T/data/a.log" "$T/data/kept"
	assert_equal "$(inside --ro "$T/data:/in" --hide "$T/data/*.log" 'grep -rls secret /in; true')" /in/kept
	inside --hide /usr/include --hide /etc/services 'test -z "$(ls /usr/include)" && test ! -e /etc/services'
}

@test "mounting what is hidden is a conflict, but another file may take its place" {
	plant .env private/file
	echo stand-in >"$T/fake"
	never_starts policy-conflict --ro .env:/env
	assert_contains "$output" '"show"'
	never_starts policy-conflict --hide private --ro private/file:/file
	never_starts policy-conflict --hide private --ro "$T/fake:$PWD/private/new"
	assert_equal "$(inside --ro "$T/fake:$PWD/.env" 'cat .env')" stand-in
}

@test "the deepest rule decides, and on a tie read-only does" {
	plant a/b/c/file tie/file
	succeeds --read-only a --rw a/b --read-only a/b/c --rw tie --read-only tie '
		! touch a/x && touch a/b/x && ! touch a/b/c/x && ! touch tie/x'
	succeeds --set workspace.tmpfs=tie --read-only tie 'cat tie/file && ! touch tie/x'
}

@test "a tmpfs in the workspace takes writes, and the host sees none" {
	mkdir -p node_modules/.cache
	succeeds --read-only node_modules --set workspace.tmpfs=node_modules/.cache --set workspace.tmpfs=out \
		'touch node_modules/.cache/x out/x && ! touch node_modules/x'
	assert_equal "$(snapshot | xargs)" ". d ./node_modules d ./node_modules/.cache d"
}

@test "no parent of a protected path can be renamed, and other renames across them work" {
	plant a/b/.env a/b/file c/d/golden free/file
	inside --read-only c/d/golden '
		! mv a x && ! mv a/b a/x && ! mv c x && ! mv c/d x && mv free moved &&
		python3 -c "import os; os.rename(\"a/b/file\", \"c/d/file\"); os.rename(\"moved\", \"a/moved\")"'
	[[ -f a/b/.env && -f c/d/golden && -f c/d/file && -f a/moved/file ]]
	local option
	for option in workspace.freeze=yes workspace.mode=overlay; do
		inside --read-only c/d/golden --set "$option" 'touch c/new && ! mv c x && test -f c/d/golden'
	done
}

@test "a directory that an earlier run closed does not get its secrets past the search" {
	plant a/.env a/b/.env
	local mode
	for mode in 000 100 400; do
		inside "chmod $mode a"
		run inside 'chmod 700 a; cat a/.env a/b/.env; echo ran'
		assert_lacks "$output" secret
		assert_contains "$output" ran
		chmod 700 a
	done
}

@test "a hidden link can't be removed, which would uncover its file for a later run" {
	plant real/file
	ln -s real/file .env
	ln -s real directory
	succeeds '! rm .env && ! mv .env x && test -L .env'
	succeeds --hide directory/file '! rm directory'
	succeeds '! cat real/file'
}

@test "all that is in a directory takes few mounts, however much it is" {
	mkdir -p tests/golden private/keys
	touch tests/golden/{1..1500} private/keys/{1..1500} private/README
	succeeds --read-only 'tests/**' --hide 'private/**' --set workspace.show=private/README '
		! touch tests/golden/1 && ! touch tests/new && test ! -e private/keys/1 && cat private/README'
}

@test "a Python environment called .env is hidden with a warning that brings it back" {
	plant .env/pyvenv.cfg a/.env
	run -0 pinwrap run test ! -e .env/pyvenv.cfg
	assert_contains "$output" 'add --set workspace.show=.env/'
	assert_equal "$(readable --set workspace.show=.env/ 2>&1)" .env/pyvenv.cfg
}

@test "1,500 hidden files are attached, and each is hidden" {
	attached
	plant {1..1500}.key open
	assert_equal "$(readable --hide '*.key')" open
}

@test "spelled out, more hidden files than bwrap takes arguments for are one clear refusal" {
	spelled_out
	touch {1..3000}.key
	refused limit-exceeded run --hide '*.key' touch started
	assert_equal "${#lines[@]}" 2
	[[ ! -e started ]]
}

@test "check refuses those too" {
	spelled_out
	touch {1..3000}.key
	refused limit-exceeded check --hide '*.key'
}

@test "the limit on mounts holds from both sides, and counts parents" {
	attached
	mkdir -p a/b
	seq -f a/b/%g.key 19997 | xargs touch
	# Not check, for which this many could also be more than "ulimit -Hn".
	pinwrap explain --hide '*.key' --ro "$HOME:/one" a/b/1.key | grep -q ^hidden
	never_starts limit-exceeded --hide '*.key' --ro "$HOME:/one" --ro "$HOME:/two"
	assert_contains "$output" 20000
	assert_equal "${#lines[@]}" 2
}

@test "12,000 hidden files run" {
	attached
	(($(ulimit -Hn) >= 16384)) || skip "the hard limit on open files is too low"
	seq -f %g.key 12000 | xargs touch
	assert_equal "$(inside --hide '*.key' 'stat -c %F *.key | uniq -c | xargs')" '12000 socket'
}

@test "more hidden files than there are descriptors for are refused with the way out, by check too" {
	touch {1..300}.key
	ulimit -n 256
	refused limit-exceeded run --hide '*.key' true
	assert_contains "$output" ulimit
	never_starts limit-exceeded --hide '*.key'
}

@test "policy files in use can't be changed or swapped from inside" {
	mkdir rules
	printf '[policy]\ninclude = ./common.ini\n' >rules/main.ini
	touch rules/common.ini
	ln -s rules/main.ini link.ini
	succeeds 'touch rules/main.ini'
	succeeds -p link.ini '! touch rules/main.ini && ! touch rules/common.ini && ! mv rules x && ! rm link.ini'
}

@test "pinwrap's own directories are out of reach, even from a home that is the workspace" {
	inside --home kept 'echo secret >~/file'
	inside -w "$HOME" 'touch file && test -z "$(ls -A .local/state/pinwrap)" && ! mv .local x &&
		! touch .config/pinwrap/planted.ini && ! mv .config x'
	never_starts policy-conflict --ro "$HOME/.local/state/pinwrap/homes:/homes"
}

@test "a built-in profile's read-only path may be a link, which then can't be replaced" {
	git init -q
	mv .git/hooks hooks
	ln -s ../hooks .git/hooks
	succeeds 'ls .git/hooks/ && ! rm .git/hooks && ! touch .git/hooks/pre-commit && ! mv hooks x'
}

@test "a file that the host saves by rename is protected again, and the run goes on" {
	plant .env golden
	hold --read-only golden
	local round
	for round in 1 2 3; do
		echo "secret $round" >.env.new
		mv .env.new .env
		echo "new $round" >golden.new
		mv golden.new golden
		eventually answers 'cat .env' "$HIDDEN"
		eventually answers 'cat golden; touch golden' "new $round touch: cannot touch 'golden': Read-only"
	done
	let_go
}

@test "so is one that the host moves aside or deletes, and then writes anew" {
	plant .env a/b/.env private/file
	hold --hide private
	mv .env .env~
	rm -r a private
	assert_contains "$(ask 'cat .env~')" "$HIDDEN"
	plant .env a/b/.env private/file
	eventually answers 'grep -rls secret . | wc -l | sed s/^/count=/' count=0
	assert_contains "$(ask 'mv a x')" busy
	let_go
}

@test "so is one whose workspace the command has moved, by renaming a directory of its home" {
	plant "$HOME/src/app/.env"
	cd "$HOME/src/app"
	hold
	assert_equal "$(ask 'mv ~/src ~/moved && pwd -P')" "$HOME/moved/app"
	plant new
	mv new .env
	eventually answers 'cat .env' "$HIDDEN"
	let_go
}

@test "so is one below a mount that the host has deleted and made again" {
	plant vendor/.env
	hold --ro vendor
	rm -r vendor
	mkdir vendor
	eventually answers 'rm -f vendor/x; touch vendor/x' Read-only
	plant vendor/.env
	eventually answers 'cat vendor/.env' "$HIDDEN"
	let_go
}

@test "a protection that can't be put back ends the run" {
	plant .env other
	hold
	ln -s other link
	mv link .env
	eventually grep -q '\[protection-lost\]' "$T/held-stderr"
	local code=0
	let_go || code=$?
	assert_equal "$code" 125
}

@test "an optional read-only path that appears is reported" {
	run -0 inside --set workspace.read-only,optional=.github --report "$T/report" 'mkdir .github'
	assert_contains "$output" "$PWD/.github appeared"
	assert_contains "$(cat "$T/report")" "$PWD/.github"
}

@test "explain gives each state, and the rule that decides" {
	plant .env golden/file file
	ln -s .env link
	policy '[workspace]' 'read-only = golden'
	run -0 pinwrap explain -p "$T/p.ini" file golden/file link /tmp "$HOME/.ssh" /srv /bin/sh
	assert_equal "$(cut -d' ' -f1 <<<"$output" | xargs)" \
		"read-write read-only hidden temporary absent absent read-only"
	assert_contains "${lines[1]}" "(read-only = golden, $T/p.ini:2)"
	assert_contains "${lines[2]}" "(hide = .env, profile:default:"
}

@test "for random trees and rules in random order, the plan is what a probe finds" {
	python3 "$REPO/tests/tools/plan-property.py" "$T/cases" 60
}
