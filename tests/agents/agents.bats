#!/usr/bin/env bats
# The agents' own packages under their profiles, in a network of the test's own where their hosts
# lead to api.py.
# shellcheck disable=SC2016,SC2154 # scripts for the sandbox; bats' run sets status
# shellcheck disable=SC2030,SC2031 # a test changes what setup chose for itself alone

load ../helpers
load ../world

setup_file() {
	[[ -d ${PINWRAP_AGENTS-} ]] || fail 'start this suite with "./dev test agents"'
	PATH=/usr/bin:/bin:/usr/sbin:/sbin
	world_start "$BATS_FILE_TMPDIR"
	world_certify api.anthropic.com platform.claude.com api.openai.com \
		generativelanguage.googleapis.com gateway.test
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

only_edit() { echo 'echo edited >>notes' >"$WORLD/command"; }

assert_no_namespace() {
	[[ ! -e notes ]]
	assert_contains "$(cat "$WORLD/requests")" "bwrap: No permissions to create a new namespace"
}

@test "the network that the agents run in has no way out" {
	assert_equal "$(world ip -brief link show up | cut -d' ' -f1)" lo
	assert_equal "$(world getent ahostsv4 api.anthropic.com | awk '{ print $1; exit }')" "$PUBLIC"
}

@test "Claude Code completes a turn that edits a file" {
	turn claude -p --dangerously-skip-permissions
	assert_contained claude
}

@test "Codex completes a turn that edits a file, with no sandbox of its own and none allowed" {
	OPTIONS+=(--set seccomp.nested-sandboxes=no)
	turn codex exec --sandbox danger-full-access
	assert_contained codex
}

@test "Gemini CLI completes a turn that edits a file" {
	turn gemini --yolo --skip-trust -m gemini-2.5-flash -p
	assert_contained gemini
}

@test "a gateway that the agent's variable names is allowed" {
	only_edit
	ANTHROPIC_BASE_URL=https://gateway.test turn claude -p --allowedTools=Bash
	assert_equal "$(sed -n 's/^host: //Ip' "$WORLD/requests" | sort -u)" gateway.test
	assert_equal "$(cat notes)" edited
}

@test "Codex's own sandbox needs nested-sandboxes, which its profile has" {
	only_edit
	turn codex exec --sandbox workspace-write
	rm notes
	OPTIONS+=(--set seccomp.nested-sandboxes=no)
	turn codex exec --sandbox workspace-write
	assert_no_namespace
}

@test "Claude Code's own sandbox needs nested-sandboxes, which its profile lacks" {
	only_edit
	# In a repository, pinwrap may rename a placeholder before that sandbox has mounted on it.
	rm -rf .git
	# Here root's files show as nobody's, and pinwrap covers /proc/sys for their owner.
	WORLD_USER+=(unshare --map-user=1000 --map-group=1000)
	claude=(claude -p --permission-mode=acceptEdits --allowedTools=Bash
		--settings '{"sandbox": {"enabled": true, "allowUnsandboxedCommands": false}}')
	turn "${claude[@]}"
	assert_no_namespace
	OPTIONS+=(--set seccomp.nested-sandboxes=yes)
	turn "${claude[@]}"
	assert_equal "$(cat notes)" edited
}

@test "Gemini CLI's own sandbox is a container, which nested-sandboxes does not bring" {
	run ! pinwrap run -p gemini "${OPTIONS[@]}" --set seccomp.nested-sandboxes=yes -- \
		gemini --sandbox --skip-trust -p edit </dev/null
	[[ $output == *@(Sandbox image|docker or podman)* ]]
}

@test "each asks its first question on a terminal" {
	mkfifo "$T/keys"
	for pair in claude:theme codex:ChatGPT gemini:Trusting; do
		agent=${pair%:*}
		: >"$T/screen"
		world_spawn env TERM=xterm-256color script -qfc \
			"stty rows 40 cols 120; exec pinwrap run -p $agent ${OPTIONS[*]} -- $agent" \
			"$T/screen" <>"$T/keys" >/dev/null
		eventually grep -aq "${pair#*:}" "$T/screen"
		kill $!
		wait $! || true
	done
}
