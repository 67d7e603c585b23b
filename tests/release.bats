#!/usr/bin/env bats
# What 0.1.0 offered keeps working, and what it stored opens whole. fixtures/release/ is what that
# release wrote: a failure here is mended in the code, and never there.
# shellcheck disable=SC2016 # for the shell inside, and for jq
load helpers
load offline
load release-helpers

FROZEN=tree-sha256:3fbd97469078cfbe167969d8949e9c8929fb6ca174b86831031e6fc429fcaabc

# restore NAME...: the trees NAME.tree.
restore() {
	local name
	for name; do
		tree_text restore "$T" "$RELEASE/$name.tree"
	done
}

# assert_project NAME: it has just the names, modes and content of NAME.tree.
assert_project() {
	if [[ -e write-only ]]; then
		assert_equal "$(stat -c %a write-only)" 200
		chmod u+r write-only
	fi
	tree_text dump "$T" project | diff "$RELEASE/$1.tree" -
}

# assert_holds FIXTURE: each line of JSON on standard input has the values of that line of FIXTURE.
# Fields may be added. Sentences may be reworded, and measurements differ.
assert_holds() {
	local differences
	differences=$(jq -nr --slurpfile old "$RELEASE/$1" '
		def at($path): getpath($path) |
			if $path[-1] | IN("message", "hint", "rule", "wall_seconds", "cpu_seconds",
				"peak_memory_bytes", "memory_source", "caveats") then type
			elif type == "array" then "\(length) items"
			elif type == "object" then type
			else tojson end;
		def has_path($path): $path == [] or (getpath($path[:-1]) | has($path[-1]));
		[inputs] as $new | ([], ($old | paths)) as $path | ($old | at($path)) as $expected |
		($new | if has_path($path) then at($path) else "missing" end) | select(. != $expected) |
		"\($path): expected \($expected), actual \(.)"') && assert_equal "$differences" ''
}

draft_digest() { jq -rn 'input.digest' "$RELEASE/draft.jsonl"; }

# recovers OUTCOME: the next command ends the apply, says so, and leaves no journal.
recovers() {
	run -0 pinwrap list
	assert_contains "$output" "an interrupted apply of draft fix was $1"
	assert_equal "$(ls -A "$T/$STATE/journals")" ''
}

drafts() { pinwrap list --json | jq -c '[.drafts[].name]'; }

@test "each command, flag, key, choice, profile and code of 0.1.0 is still there" {
	interface "$REPO" >"$T/today"
	assert_equal "$(grep -vxFf "$T/today" "$RELEASE/interface.txt")" ''
}

@test "a draft of 0.1.0 is listed, and has the same changes and the same digest" {
	restore project draft
	assert_equal "$(pinwrap list --json | jq -c '.drafts[] | [.name, .workspace, .busy]')" \
		"[\"fix\",\"$PWD\",false]"
	pinwrap diff --json fix | unrooted | changes | assert_holds draft.jsonl
	assert_equal "$(pinwrap diff --digest fix)" "$(draft_digest)"
	assert_equal "$(pinwrap diff --name-status fix | xargs)" "A added file D deleted M edited D gone/file \
A link M locked/file A opaque/new D opaque/old M private/ M script T to-dir/ A to-dir/file \
A write-only"
	assert_contains "$(pinwrap diff fix)" $'+++ b/edited\n@@ -1 +1 @@\n-old\n+new'
}

@test "a draft of 0.1.0 is applied whole, by the digest that 0.1.0 gave" {
	restore project draft
	pinwrap apply --json --digest "$(draft_digest)" fix | unrooted | changes | assert_holds draft.jsonl
	assert_project applied
	assert_equal "$(drafts)" '[]'
}

@test "a run goes on from a draft of 0.1.0" {
	restore project draft
	run -0 pinwrap run --draft fix -- sh -ec 'echo * opaque/*; cat link untouched
		stat -c %a script private locked write-only; echo later >later'
	assert_equal "$(xargs <<<"$output")" "added file edited link locked opaque private script to-dir \
untouched write-only opaque/new new old 755 700 555 200"
	assert_project project
	pinwrap apply fix
	assert_equal "$(<later)" later
	rm later
	assert_project applied
}

@test "the baselines of 0.1.0 show what the workspace has changed since" {
	restore project draft
	echo OLD | tee edited >gone/newer
	chmod 600 deleted
	assert_equal "$(pinwrap diff --json fix | jq -c '[.changes[] | select(.conflict).path]')" \
		'["deleted","edited","gone"]'
	refused draft-conflict apply fix
}

@test "a draft of 0.1.0 keeps its doubts, and the start of a run that was killed" {
	conflicts() { pinwrap diff --json fix | jq -c '[.changes[] | [.path, .conflict != null]]'; }
	restore draft-killed
	assert_equal "$(conflicts)" '[["late",false],["raced",true]]'
	pinwrap discard fix
	rm late raced
	restore draft-killed
	echo host >late
	assert_equal "$(conflicts)" '[["late",true],["raced",true]]'
}

@test "an apply of 0.1.0 that was killed while staging is rolled back, and can be made again" {
	restore draft journal-staging
	recovers 'rolled back: '
	assert_project project
	pinwrap apply --digest "$(draft_digest)" fix
	assert_project applied
}

@test "an apply of 0.1.0 that was killed while swapping is rolled back, and can be made again" {
	restore draft journal-swapping
	recovers 'rolled back: '
	assert_project project
	pinwrap apply --digest "$(draft_digest)" fix
	assert_project applied
}

@test "rolling back an apply of 0.1.0 keeps an edit that was made after the crash" {
	restore draft journal-swapping
	echo own >'added file'
	recovers 'rolled back in part'
	assert_equal "$(<'added file')" own
	rm 'added file'
	assert_project project
}

@test "an apply of 0.1.0 that was killed after its last swap is finished" {
	restore draft journal-applied
	recovers finished
	assert_project applied
	assert_equal "$(drafts)" '[]'
}

@test "finishing an apply of 0.1.0 keeps a draft that holds commits" {
	restore journal-keeping
	recovers finished
	assert_equal "$(ls -A) $(<added)" 'added new'
	assert_equal "$(pinwrap diff --json fix | jq -c '[.changes, .holds_commits]')" '[[],true]'
	assert_equal "$(pinwrap run --draft fix -- cat .git/HEAD)" new
}

@test "a kept home of 0.1.0 is listed, used and discarded" {
	restore home
	assert_equal "$(pinwrap list --json | jq -r '.homes[] | .name + " " + .path')" \
		"kept $T/$STATE/homes/kept/home"
	run -0 pinwrap run --home kept -- sh -ec 'cat ~/link; stat -Lc %a ~/link; echo more >>~/link'
	assert_equal "$output" $'token\n600'
	assert_equal "$(pinwrap run --set home.keep=kept -- cat ~/.config/login)" $'token\nmore'
	pinwrap discard --home kept
	assert_equal "$(ls -A "$T/$STATE/homes")" ''
}

@test "a tree that 0.1.0 froze has the same digest and manifest, and is mounted by that digest" {
	restore frozen
	assert_equal "$(pinwrap digest ../frozen)" "$FROZEN"
	pinwrap digest --manifest ../frozen | cmp - ../frozen.mtree
	assert_equal "$(pinwrap verify --json --digest "$FROZEN" ../frozen | jq -c '[.intact, .digest]')" \
		"[true,\"$FROZEN\"]"
	run -0 pinwrap run --set 'mount in.source=../frozen' --set "mount in.digest=$FROZEN" \
		-- "$T/frozen/latest"
	assert_equal "$output" ran
}

@test "a tree that 0.1.0 froze is thawed, and freezes to the same again" {
	restore frozen
	pinwrap thaw --digest "$FROZEN" ../frozen ../copy
	assert_equal "$(pinwrap freeze --links-under . ../copy ../again)" "$FROZEN"
	tree_text dump "$T" again again.mtree | sed 's/ again/ frozen/' | diff "$RELEASE/frozen.tree" -
}

@test "a manifest of 0.1.0 names what has changed since" {
	restore frozen
	pinwrap thaw ../frozen
	echo DATA >'../frozen/two wörds'
	mv ../frozen/{empty,other}
	chmod -x ../frozen/bin/run
	refused digest-mismatch verify ../frozen
	run -1 --separate-stderr pinwrap verify --json ../frozen
	assert_equal "$(jq -c '[.expected, .added, .removed, .changed]' <<<"$output")" \
		"[\"$FROZEN\",[\"other\"],[\"empty\"],[\"bin/run\",\"two wörds\"]]"
}

@test "policies with each key, choice and flag of 0.1.0 come to the same rules" {
	policy_sources
	for name in work flagged bare; do
		rules -p "$T/policies/$name.ini" | diff "$RELEASE/$name.rules" -
	done
	while read -r _ _ key; do
		grep -qE "^\s*${key}[ ,]" "$RELEASE"/*.ini || fail "no policy has the key $key"
	done < <(grep '^key ' "$RELEASE/interface.txt")
}

@test "the flags of 0.1.0 come to the same rules" {
	policy_sources
	rules_of_flags | diff "$RELEASE/flags.rules" -
}

@test "a policy of 0.1.0 gives the same sandbox" {
	policy_sources
	KEPT_A=kept DROPPED=dropped pinwrap run -p ../policies/work.ini -- sh -c 'T=$1
		for file in id_rsa a.pem public.pem deep/er/b.pem $T/data/a.key $T/data/public.key $T/note \
			$T/nodes/one $T/linked/file /oracle; do
			cat $file 2>/dev/null || echo hidden
		done | xargs
		for place in . golden deep/scratch $T/data $T/cache $T/made $T/layer /scratch; do
			touch $place/new 2>/dev/null && echo rw || echo ro
		done | xargs
		echo "$PWD $KEPT_A ${DROPPED-unset} $GREETING $(tool) $(stat -c %F $T/socket)"
		mkdir denied 2>/dev/null || echo denied >&2
		echo 42 | tee answer >~/remembered' - "$T"
	assert_equal "$(<"$T/stdout")" "hidden hidden secret secret hidden data data data data data
rw ro rw ro rw rw rw rw
/work kept unset b # c tool socket"
	assert_equal "$(<"$T/stderr") $(<"$T/results/answer")" 'denied 42'
	assert_equal "$(cd "$T" && find . -name new | sort | xargs)" './cache/new ./made/new ./project/new'
	assert_equal "$(pinwrap run --home kept -- cat ~/remembered)" 42
}

@test "each ending has the exit status and the report that it had in 0.1.0, by either schema" {
	reports >"$T/today"
	assert_holds reports.jsonl <"$T/today"
	conform() {
		python3 -c 'import json, sys, jsonschema
for line in sys.stdin: jsonschema.validate(json.loads(line)["report"], json.load(open(sys.argv[1])))' "$1"
	}
	conform "$RELEASE/report.schema.json" <"$T/today"
	conform "$REPO/docs/report.schema.json" <"$RELEASE/reports.jsonl"
}

# bats test_tags=no-pinwrap
@test "the report's schema has each field and each value of 0.1.0" {
	promises() {
		jq -r 'paths(arrays) as $path | select($path[-1] | IN("required", "enum")) |
			"\($path | map(strings) | join(".")) \(getpath($path)[])"' "$1"
	}
	promises "$RELEASE/report.schema.json" >"$T/then"
	promises "$REPO/docs/report.schema.json" >"$T/today"
	grep -qx 'properties.limit.enum tmp-size' "$T/then"
	assert_equal "$(grep -vxFf "$T/today" "$T/then")" ''
}

@test "the other commands' JSON has the fields and the values of 0.1.0" {
	answers | unrooted | assert_holds answers.jsonl
	assert_equal "$(pinwrap doctor --json | jq -c '[.ok, (.checks[0] | has("name", "status", "message", "hint"))]')" \
		'[true,true,true,true,true]'
}

@test "a refusal has the code and the exit status that it had in 0.1.0" {
	restore frozen
	mkdir linked special
	ln -s .. linked/up
	mkfifo special/fifo
	echo nonsense >"$T/wrong.ini"
	refused usage list --no-such-flag
	refused usage run --no-such-flag
	refused policy-syntax check -p ../wrong.ini
	refused policy-unknown-key check --set limits.no-such-key=1
	refused policy-value run --timeout soon true
	refused policy-conflict check --timeout 1 --timeout 2
	refused source-unavailable run --ro absent true
	refused source-symlink check --ro linked/up
	refused source-type check --ro special/fifo
	refused target-invalid check --ro special:/proc/special
	refused path-outside-workspace check --read-only /usr
	refused limit-exceeded digest --max-entries 1 ../frozen
	refused tree-special-file freeze special ../copy
	refused tree-symlink freeze linked ../copy
	refused digest-mismatch verify --digest "${FROZEN%c}0" ../frozen
	refused destination-exists freeze ../wrong.ini ../frozen
	refused draft-refused diff absent
	cd ~
	refused workspace-too-broad run true
}
