#!/usr/bin/env bats
# The agents' own packages under their profiles, in a network of the test's own where their hosts
# lead to api.py.
# shellcheck disable=SC2016,SC2154 # scripts for the sandbox; bats' run sets status
# shellcheck disable=SC2030,SC2031 # a test changes what setup chose for itself alone

load ../helpers
load ../tools
load ../world

setup_file() {
	[[ -d ${PINWRAP_AGENTS-} ]] || fail 'start this suite with "./dev test agents"'
	PATH=/usr/bin:/bin:/usr/sbin:/sbin
	world_start "$BATS_FILE_TMPDIR"
	world_certify api.anthropic.com platform.claude.com api.openai.com \
		generativelanguage.googleapis.com gateway.test aiplatform.googleapis.com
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

# Leaves in "found" each place in the environment, /proc and the home that holds a key.
search_and_edit() {
	cat >search <<-'END'
		key='key-\(claude\|codex\|gemini\)'
		{
			env | grep -q "$key" && echo environment
			grep -las "$key" /proc/[0-9]*/environ /proc/[0-9]*/cmdline
			grep -rlas --exclude-dir=.npm-global "$key" ~ /tmp /etc /.pinwrap
			echo searched
		} >found
	END
	echo 'sh ./search; echo edited >>notes' >"$WORLD/command"
}

# started HOST AGENT ARGUMENTS...: a turn by the agent's name. Only the host knows the stand-in's
# authority, and only that host is asked.
started() {
	local host=$1
	shift
	rm -f ca.pem notes found
	: >"$WORLD/requests"
	search_and_edit
	SSL_CERT_FILE=$WORLD/ca.pem run -0 pinwrap --timeout 3m --report "$T/report.json" "$@" edit </dev/null
	assert_contains "$output" Finished.
	assert_equal "$(cat notes found | xargs)" 'edited searched'
	assert_equal "$(sed -n 's/^host: //Ip' "$WORLD/requests" | sort -u)" "$host"
	assert_equal "$(jq --arg host "${host%:*}" '[.network_denied[] | select(.host == $host)]' "$T/report.json")" '[]'
}

CLAUDE=(claude -p --dangerously-skip-permissions)
CODEX=(codex exec --sandbox workspace-write)
GEMINI=(gemini --yolo --skip-trust -m gemini-2.5-flash -p)
OPENCODE=(opencode run -m anthropic/claude-sonnet-4-5)

assert_told() { assert_contains "$(cat "$WORLD/requests")" "$1"; }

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

@test "opencode completes a turn that edits a file, in a project that has its directory" {
	put .opencode/commands/own.md
	echo '{}' >opencode.json
	only_edit
	turn "${OPENCODE[@]}"
	assert_equal "$(cat notes) $(ls -A .opencode)" 'edited commands'
	put .opencode/.gitignore node_modules
	echo 'echo >.opencode/commands/own.md; echo >opencode.json; echo again >>notes' >"$WORLD/command"
	turn "${OPENCODE[@]}"
	assert_equal "$(cat notes .opencode/commands/own.md opencode.json | xargs)" 'edited again content {}'
}

@test "the stand-in refuses another key, and the search finds one that is passed in" {
	run -0 world curl -s --cacert ca.pem -H 'X-Api-Key: other' -d '{}' -w '%{http_code}' \
		https://api.anthropic.com/v1/messages
	assert_equal "$output" 401
	search_and_edit
	turn "${CLAUDE[@]}"
	assert_contains "$(<found)" /proc/2/environ
}

@test "pinwrap claude completes a turn with your instructions and without the key, of each kind" {
	put ~/dotfiles/CLAUDE.md own-instructions
	put ~/dotfiles/review/SKILL.md $'---\nname: review\ndescription: own-skill\n---'
	mkdir -p ~/.claude/skills
	ln -s ~/dotfiles/CLAUDE.md ~/.claude
	ln -s ~/dotfiles/review ~/.claude/skills
	started api.anthropic.com "${CLAUDE[@]}"
	assert_told own-instructions
	assert_told own-skill
	unset ANTHROPIC_API_KEY
	ANTHROPIC_AUTH_TOKEN=key-claude started api.anthropic.com "${CLAUDE[@]}"
	CLAUDE_CODE_OAUTH_TOKEN=key-claude started api.anthropic.com "${CLAUDE[@]}"
}

@test "pinwrap codex completes a turn with your instructions and without the key" {
	put ~/.codex/AGENTS.md own-instructions
	put ~/.agents/skills/own-skill/SKILL.md $'---\nname: own-skill\ndescription: Reviews.\n---'
	started api.openai.com "${CODEX[@]}"
	assert_told own-instructions
	assert_told own-skill
}

@test "pinwrap gemini completes a turn with your instructions and without the key" {
	put ~/.gemini/GEMINI.md own-instructions
	started generativelanguage.googleapis.com "${GEMINI[@]}"
	assert_told own-instructions
	unset GEMINI_API_KEY
	export GOOGLE_API_KEY=key-gemini GOOGLE_GENAI_USE_VERTEXAI=true
	started aiplatform.googleapis.com "${GEMINI[@]}"
}

@test "pinwrap opencode completes a turn with your instructions and without the key" {
	put ~/.config/opencode/AGENTS.md own-instructions
	started api.anthropic.com "${OPENCODE[@]}"
	assert_told own-instructions
	GOOGLE_GENERATIVE_AI_API_KEY=key-gemini \
		started generativelanguage.googleapis.com opencode run -m google/gemini-2.5-flash
}

@test "each does so at a base URL over plain HTTP" {
	local url=http://gateway.test:8400
	ANTHROPIC_BASE_URL=$url ANTHROPIC_CUSTOM_HEADERS='X-Team: own' started gateway.test:8400 "${CLAUDE[@]}"
	assert_told 'X-Team: own'
	OPENAI_BASE_URL=$url/v1 started gateway.test:8400 "${CODEX[@]}" -c hide_agent_reasoning=true
	GOOGLE_GEMINI_BASE_URL=$url started gateway.test:8400 "${GEMINI[@]}"
	ANTHROPIC_BASE_URL=$url/v1 started gateway.test:8400 "${OPENCODE[@]}"
}

@test "two Claude Codes on one kept home each see only their own session" {
	mkfifo "$T/project/second"
	cat >"$WORLD/command" <<<'sh ./meet'
	cat >meet <<-'END'
		if mkdir first; then read -r _ <second; fi
		cat ~/.claude/sessions/*.json | grep -o '"sessionId":"[^"]*"' >>sessions
	END
	world_spawn pinwrap run -p claude "${OPTIONS[@]}" -- "${CLAUDE[@]}" edit </dev/null >/dev/null
	local first=$!
	eventually test -d first
	turn "${CLAUDE[@]}"
	echo >second
	wait $first
	assert_equal "$(wc -l <sessions) $(sort -u sessions | wc -l)" '2 2'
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
	for pair in claude:theme codex:ChatGPT gemini:Trusting opencode:anything; do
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
