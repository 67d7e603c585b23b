#!/usr/bin/env bats
# The report, captured output and collected files.
# shellcheck disable=SC2016 # for the shell inside
load helpers
load mounts
load runs

# conforms REPORT...: to the schema, with no field that the schema lacks.
conforms() {
	python3 - "$REPO/docs/report.schema.json" "$@" <<-'EOF'
		import json, sys, jsonschema
		schema, *reports = (json.load(open(name, encoding="utf-8")) for name in sys.argv[1:])
		for report in reports:
		    jsonschema.validate(report, {**schema, "additionalProperties": False})
	EOF
}

collecting() {
	policy '[output]' "collect-to = $T/results" "${@/#/collect = }"
}

@test "the report of every ending conforms to the schema, and a wrong one doesn't" {
	collecting out
	run -3 inside --report "$T/exited" --allow a.invalid 'getent hosts b.invalid; exit 3'
	run -137 inside --report "$T/signaled" 'kill -9 $$'
	run -124 pinwrap run --report "$T/limit" --timeout 0.05 sleep 100
	run -125 pinwrap run --report "$T/refused" --ro missing true
	run -125 inside --report "$T/failed" -p "$T/p.ini" --rw "$T" "mkdir '$T/results'"
	for ending in exited signaled limit refused failed; do
		assert_equal "$(jq -r .status "$T/$ending")" $ending
	done
	conforms "$T"/{exited,signaled,limit,refused,failed}
	jq '.exit_code = null' "$T/exited" >"$T/wrong"
	run -1 conforms "$T/wrong"
}

@test "the report has the command, the labels and the mounts with their digests" {
	echo oracle >"$T/oracle"
	digest=$(pinwrap digest "$T/oracle")
	policy '[mount oracle]' "source = $T/oracle" 'target = /oracle' "digest = $digest"
	pinwrap run --report "$T/report" -p "$T/p.ini" --label task=1 --label a=b=c --label task=17 sleep 0.1
	assert_report '[.command, .labels, .wall_seconds >= 0.1]' '[["sleep","0.1"],{"task":"17","a":"b=c"},true]'
	assert_report '.mounts[] | select(.target == "/oracle")' \
		"{\"source\":\"$T/oracle\",\"target\":\"/oracle\",\"mode\":\"ro\",\"digest\":\"$digest\"}"
}

@test "the report is valid whatever bytes the arguments hold" {
	pinwrap run --report "$T/report" --label $'k\xff=\xc0"' true $'\xff\xed\xa0\x80' $'"\\\n\x01' é ''
	conforms "$T/report"
	assert_report '[.command[1:], .labels]' '[["\\xff\\xed\\xa0\\x80","\"\\\n\u0001","é",""],{"k\\xff":"\\xc0\""}]'
}

@test "a refusal's report names the code, the file and the line" {
	policy '[limits]' 'timeot = 1'
	refused policy-unknown-key run --report "$T/report" -p "$T/p.ini" --label task=17 true
	assert_report '[.status, .error.code, .error.file, .error.line, .labels.task]' \
		"[\"refused\",\"policy-unknown-key\",\"$T/p.ini\",2,\"17\"]"
}

@test "the report replaces an old one whole, and leaves nothing beside it" {
	mkdir "$T/reports"
	echo old >"$T/reports/report"
	ln "$T/reports/report" "$T/old"
	pinwrap run --report "$T/reports/report" true
	assert_equal "$(<"$T/old") $(ls -A "$T/reports") $(jq .exit_code "$T/reports/report")" 'old report 0'
}

@test "a killed pinwrap leaves no earlier report to pass for its own" {
	pinwrap run --report "$T/report" true
	hold --report "$T/report"
	kill -KILL "$HELD"
	let_go || true
	[[ ! -e $T/report ]]
}

@test "the report tells a signal from outside from one that the command sent itself" {
	run -143 inside --report "$T/report" 'kill $$'
	assert_report '[.signal, .caveats]' '[15,[]]'
	hold --report "$T/report"
	kill "$HELD"
	wait "$HELD" || true
	assert_report '[.signal, .caveats]' '[15,["signal-from-outside"]]'
}

@test "a report that could not be written is refused before the command starts" {
	ln -s "$HOME" planted
	ln -s "$HOME/victim" link
	refused io-error run --report missing/report touch started
	refused source-type run --report "$HOME" touch started
	refused source-type run --report /dev/null touch started
	refused source-symlink run --report planted/report touch started
	refused source-symlink run --report link touch started
	[[ ! -e started && -z $(ls -A "$HOME") ]]
}

@test "the command can't forge a report in its workspace, even if pinwrap is killed" {
	local forge='echo forged >out/report; rm -f out/report; mv out away; mkdir -p out; echo forged >out/report'
	mkdir out
	run -3 inside --report out/report "$forge; exit 3"
	assert_equal "$(jq .exit_code out/report)" 3
	rm out/report
	hold --report out/report
	ask "$forge"
	kill -KILL "$HELD"
	let_go || true
	assert_equal "$(jq -r .status out/report)" failed
	conforms out/report
}

@test "captured streams go to their files and nowhere else, and replace what was there" {
	seq 100 >out
	run -0 inside --set output.stdout=out --set "output.stderr=$T/err" 'echo one; echo two >&2'
	assert_equal "$output|$(<out)|$(<"$T/err")" '|one|two'
	inside --set output.stdout=out --set output.stderr=out 'echo one; echo two >&2; echo three'
	assert_equal "$(<out)" $'one\ntwo\nthree'
}

@test "a refused run leaves the captured output of the last one" {
	echo old >"$T/out"
	refused source-unavailable run --set "output.stdout=$T/out" --ro missing true
	assert_equal "$(<"$T/out")" old
}

@test "the report can't be the captured output too" {
	refused policy-conflict run --report "$T/report" --set "output.stdout=$T/report" touch started
	[[ ! -e started ]]
}

@test "captured output is bounded, and the command can't write round the bound" {
	reaches output --set output.stdout=out --set limits.output=1K sh -c 'exec 2>/dev/null; seq 9999 >>out; seq 99999'
	cmp out <(seq 99999 | head -c 1024)
}

@test "output is never captured through a planted link or into a FIFO" {
	echo kept >"$HOME/victim"
	ln -s "$HOME/victim" link
	ln -s "$HOME" planted
	mkfifo fifo
	refused source-symlink run --set output.stdout=link true
	refused source-symlink run --set output.stderr=planted/victim true
	refused source-type run --set output.stdout=fifo true
	assert_equal "$(<"$HOME/victim")" kept
}

@test "collected files come out of a vanishing overlay, owner-only, with their digests" {
	collecting answer logs absent
	run -1 inside -p "$T/p.ini" --report "$T/report" --set workspace.mode=overlay \
		'mkdir logs; echo 42 >answer; echo log >logs/a; chmod 4777 answer; touch other; false'
	assert_contains "$output" 'not collected: absent'
	assert_equal "$(ls -A)" ''
	assert_equal "$(cd "$T/results" && find . -printf '%p %m\n' | sort | xargs)" \
		'. 700 ./answer 700 ./logs 700 ./logs/a 600'
	assert_report '.collected[0]' \
		"{\"path\":\"answer\",\"size\":3,\"digest\":\"sha256:$(echo 42 | sha256sum | cut -c-64)\"}"
	assert_report '[.collected[1].path, .not_collected]' '["logs/a",["absent"]]'
	conforms "$T/report"
}

@test "results are collected into the workspace itself, and after a limit" {
	reaches timeout --timeout 2 --set output.collect=partial --set output.collect-to=results \
		sh -c 'echo so far >partial; exec sleep 100'
	assert_equal "$(<results/partial)" 'so far'
}

@test "nothing is collected through a link that the command planted" {
	echo secret >"$HOME/key"
	collecting out/key
	for plant in "ln -s $HOME out" "mkdir out; ln -s $HOME/key out/key"; do
		run -0 inside -p "$T/p.ini" --set workspace.mode=overlay --report "$T/report" "$plant"
		assert_contains "$output" 'it is a symlink'
		assert_report '[.status, .collected, (.not_collected | length)]' '["exited",[],1]'
		assert_equal "$(find "$T/results" ! -type d)" ''
		rm -r "$T/results"
	done
}

@test "what can't be collected costs neither the other files nor the command's status" {
	echo secret >.env
	collecting .env out
	run -3 inside -p "$T/p.ini" --report "$T/report" 'mkdir out; cd out
		mkfifo fifo; ln -s kept link; truncate -s 17G huge; echo 42 >kept; exit 3'
	assert_report '[.status, .collected[].path, .not_collected]' \
		'["exited","out/kept",[".env","out/fifo","out/huge","out/link"]]'
	assert_equal "$(find "$T/results" ! -type d)" "$T/results/out/kept"
}

@test "collect-size bounds the total, and a file that fits still comes out" {
	collecting out
	inside -p "$T/p.ini" --set output.collect-size=1M --report "$T/report" \
		'mkdir out; truncate -s 600K out/a out/b; truncate -s 424K out/c'
	assert_report '[.collected[].path, .not_collected]' '["out/a","out/c",["out/b"]]'
}

@test "a file or directory that the command closed is left out" {
	! is_root || skip 'root reads them'
	collecting out
	inside -p "$T/p.ini" --report "$T/report" 'mkdir -p out/shut; touch out/file out/kept; chmod 0 out/shut out/file'
	assert_report '[.collected[].path, .not_collected]' '["out/kept",["out/file","out/shut"]]'
	rm -r "$T/results"
	inside -p "$T/p.ini" --report "$T/report" --set workspace.mode=overlay 'chmod 0 .'
	assert_report '[.status, .not_collected]' '["exited",["out"]]'
}

@test "a collect-to that exists is refused before the command starts" {
	mkdir "$T/results"
	collecting out
	refused destination-exists run -p "$T/p.ini" touch started
	[[ ! -e started ]]
}

@test "so is one that would be collected itself" {
	refused policy-conflict run --set output.collect=. --set output.collect-to=results touch started
	[[ ! -e started ]]
}
