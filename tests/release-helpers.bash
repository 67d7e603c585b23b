# What release.bats asks of today's pinwrap, and fixtures/release/capture asked of 0.1.0.
# shellcheck disable=SC2016,SC2034 # for the shell inside; for those two

RELEASE=$REPO/tests/fixtures/release
STATE=home/.local/state/pinwrap

tree_text() { python3 "$REPO/tests/tools/tree-text.py" "$@"; }

# unrooted: standard input, with a placeholder for the test's directory.
unrooted() {
	local text
	text=$(cat)
	printf '%s\n' "${text//"$T"/@ROOT@}"
}

# The JSON of diff or apply, with a line for each change.
changes() { jq -c 'del(.changes), .changes[]'; }

# interface CHECKOUT: each command, flag, key, choice, profile and code, on a line of its own.
interface() {
	local command
	for command in $(pinwrap --help | awk '/^  / { print $1 }'); do
		echo "command $command"
		pinwrap help "$command" | grep -oP '^ +\K(-., )?--[a-z-]+( [A-Z])?' |
			sed -E "s/ [A-Z]$/ VALUE/; s/^(-.), (.*)/\1\nflag $command \2/; s/^/flag $command /"
	done
	policy-keys | awk '{ print "key", $1, $2; for (i = 3; i <= NF; i++) print "choice", $1, $2, $i }'
	pinwrap list --json | jq -r '"profile " + .profiles[].name'
	# manual.bats holds this section to the table of codes.
	sed -n '/^# DIAGNOSTICS$/,/^# /s/^\*\([a-z-]*\)\*$/code \1/p' "$1/docs/pinwrap.1.scd"
}

# What the policies and flags of the fixtures name.
policy_sources() {
	mkdir -p "$T"/{data,cache,layer,tools,nodes,policies} golden deep/er
	echo data | tee "$T"/{data/{file,a.key,public.key},layer/file,note,nodes/one} golden/file >kept
	echo secret | tee {a,public}.pem deep/er/b.pem >id_rsa
	printf '#!/bin/sh\necho tool\n' >"$T/tools/tool"
	chmod +x "$T/tools/tool"
	ln -s data "$T/linked"
	ln -s project "$T/linked-project"
	env -C "$T" python3 -c 'import socket; socket.socket(socket.AF_UNIX).bind("socket")'
	cp "$RELEASE"/*.ini "$T/policies"
	export RELEASE_ROOT=$T
}

# rules OPTION...: those that do not come from a built-in profile, as pinwrap understood them.
rules() {
	pinwrap explain --json "$@" | jq -r '.policy[] | select(.file // "" | startswith("profile:") | not) |
		select(.section != "policy") | "[\(.section)] \(.key) = \(.value)"' | unrooted | LC_ALL=C sort
}

rules_of_flags() {
	rules -p system --policy secrets -w . --ro ../data --ro=../note:/note --rw ../cache:/cache \
		--read-only golden --hide '*.pem' -e LANG --env A=b --home kept --timeout 1h30m \
		--memory 1.5G --net allowlist --allow a.test --publish 8080:3000 --forward 5432 \
		--set mounts.ro,optional=/absent --set 'mount named.source=../layer' --draft fix \
		--report ../report --label a=b &&
		rules --workspace=deep -eA=b -pdefault --net host
}

# report_of OPTION...: its exit status and its report, with only the mounts of the test.
report_of() {
	local status=0
	offline pinwrap run --report "$T/report" "$@" &>/dev/null </dev/null || status=$?
	unrooted <"$T/report" | jq -c --argjson status "$status" '{ $status, report: . } |
		.report.mounts |= map(select(.source // "" | startswith("@ROOT@")))'
	rm "$T/report"
}

# A run of each ending.
reports() {
	mkdir "$T/input"
	echo input >"$T/input/file"
	printf '[mounts]\nro = absent\n' >"$T/absent.ini"
	report_of --label task=17 --set 'mount input.source=../input' --set 'mount input.target=/input' \
		--set 'mount input.freeze=yes' --set output.collect=answer --set output.collect=link \
		--set output.collect-to=../results -- sh -c 'echo 42 >answer; ln -s answer link; exit 3'
	report_of -- sh -c 'kill -USR1 $$'
	report_of --timeout 0.2 -- sleep 60
	report_of -p ../absent.ini -- true
	report_of -- no-such-command
	report_of -- ./answer
	report_of --allow a.test -- sh -c 'curl -so /dev/null http://b.test; true'
}

# The JSON of the commands that the other fixtures leave out.
answers() {
	echo abc >file
	printf '[limits]\ntimeot = 1\n' >"$T/wrong.ini"
	pinwrap check --json
	pinwrap check --json -p ../wrong.ini || true
	pinwrap explain --json --hide file file
	pinwrap digest --json file
	pinwrap digest --json --only file --exclude '*.o' --exclude-secrets --max-entries 9 \
		--max-file-size 1K --max-size none .
	pinwrap freeze --json . ../frozen
	pinwrap verify --json ../frozen
	pinwrap thaw --json ../frozen ../copy
}
