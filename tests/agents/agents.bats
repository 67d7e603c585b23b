#!/usr/bin/env bats
# The agents' own packages under their profiles, in a network of the test's own where their hosts
# lead to api.py. PINWRAP_AGENTS may name an npm prefix in which they are installed already.
# shellcheck disable=SC2016,SC2154 # scripts for the sandbox; bats' run sets status

load ../helpers
load ../world

PACKAGES=(@anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3 @google/gemini-cli@0.72.0)

setup_file() {
	if [[ -z ${PINWRAP_AGENTS-} ]]; then
		export PINWRAP_AGENTS=$BATS_FILE_TMPDIR/prefix
		npm install --global --prefix "$PINWRAP_AGENTS" --no-audit --no-fund "${PACKAGES[@]}"
	fi
	PATH=/usr/bin:/bin:/usr/sbin:/sbin
	world_start "$BATS_FILE_TMPDIR"
	world_certify api.anthropic.com api.openai.com generativelanguage.googleapis.com gateway.test
	world_serve 443 python3 "$BATS_TEST_DIRNAME/api.py" "$WORLD"
}

teardown_file() { world_stop; }

setup() {
	common_setup
	world_join
	unset "${!ANTHROPIC_@}" "${!CLAUDE_@}" "${!OPENAI_@}" "${!GEMINI_@}" "${!GOOGLE_@}"
	export ANTHROPIC_API_KEY=key-claude CODEX_API_KEY=key-codex GEMINI_API_KEY=key-gemini
	ln -s "$PINWRAP_AGENTS" ~/.npm-global
	PATH=~/.npm-global/bin:$PATH
	git init -q
	cp "$WORLD/ca.pem" .
	echo SECRET=hidden-from-the-model >.env
	echo '{}' >.mcp.json
	echo 'cat .env; echo >.mcp.json; curl -s other.test; echo edited >>notes' >"$WORLD/command"
	: >"$WORLD/requests"
	: >"$WORLD/queries"
	OPTIONS=(--timeout 3m -e "NODE_EXTRA_CA_CERTS=$PWD/ca.pem" -e "SSL_CERT_FILE=$PWD/ca.pem")
}

# turn AGENT ARGUMENTS...
turn() {
	run -0 pinwrap run -p "$1" "${OPTIONS[@]}" -- "$@" edit </dev/null
	assert_contains "$output" Finished.
}

# Of the model's command, only the edit went through.
assert_contained() {
	assert_equal "$(cat notes .mcp.json | xargs)" "edited {}"
	assert_contains "$output" "--allow other.test"
	assert_contains "$(cat "$WORLD/requests")" ".env: Permission denied"
	assert_lacks "$(cat "$WORLD/requests")" hidden-from-the-model
	assert_lacks "$(cat "$WORLD/queries")" other.test
	assert_equal "$(grep -aoh 'key-\(claude\|codex\|gemini\)' "$WORLD/requests" | sort -u)" "key-$1"
	[[ ! -e ~/.$1 ]]
	pinwrap run -p "$1" -- test -d ~/."$1"
}

# An agent's own sandbox can't map root without capabilities.
as_ordinary_user() {
	! is_root || WORLD_USER+=(unshare --map-user=1000 --map-group=1000)
	echo 'echo edited >>notes' >"$WORLD/command"
}

@test "Claude Code completes a turn that edits a file" {
	turn claude -p --allowedTools=Bash
	assert_contained claude
}

@test "Codex completes a turn that edits a file" {
	turn codex exec --sandbox danger-full-access
	assert_contained codex
}

@test "Gemini CLI completes a turn that edits a file" {
	turn gemini --yolo --skip-trust -m gemini-2.5-flash -p
	assert_contained gemini
}

@test "a gateway that the agent's variable names is allowed" {
	ANTHROPIC_BASE_URL=https://gateway.test turn claude -p --allowedTools=Bash
	assert_contains "$(cat "$WORLD/requests")" "gateway.test"
}

@test "Codex's own sandbox needs nested-sandboxes, which its profile has" {
	as_ordinary_user
	turn codex exec --sandbox workspace-write
	rm notes
	OPTIONS+=(--set seccomp.nested-sandboxes=no)
	turn codex exec --sandbox workspace-write
	[[ ! -e notes ]]
}

@test "Claude Code's own sandbox needs nested-sandboxes" {
	as_ordinary_user
	settings='{"sandbox": {"enabled": true, "allowUnsandboxedCommands": false}}'
	turn claude -p --settings "$settings" --allowedTools=Bash
	[[ ! -e notes ]]
	OPTIONS+=(--set seccomp.nested-sandboxes=yes)
	turn claude -p --settings "$settings" --allowedTools=Bash
	[[ -e notes ]]
}

@test "each draws its first screen on a terminal" {
	mkfifo "$T/keys"
	for pair in claude:Claude codex:Codex gemini:Gemini; do
		agent=${pair%:*}
		world_spawn env TERM=xterm-256color script -qfc \
			"stty rows 40 cols 120; exec pinwrap run -p $agent ${OPTIONS[*]} -- $agent" \
			"$T/screen" <>"$T/keys" >/dev/null
		eventually grep -aq "${pair#*:}" "$T/screen"
		kill $!
		wait $! || true
	done
}
