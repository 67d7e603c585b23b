#!/usr/bin/env bats
# What "collect" can name: patterns, and absolute paths outside the workspace.
# shellcheck disable=SC2016 # for the shell inside
load helpers
load mounts
load runs

# collect SCRIPT VALUE...: in a vanishing overlay, so that only collecting brings anything out.
collect() {
	rm -rf "$T/results"
	policy '[workspace]' 'mode = overlay' '[output]' "collect-to = $T/results" \
		"$(printf 'collect = %s\n' "${@:2}")"
	run -0 inside -p "$T/p.ini" --report "$T/report" "$1"
}

assert_results() {
	assert_equal "$(find "$T/results" -mindepth 1 -printf '%P\n' | LC_ALL=C sort | xargs)" "$1"
}

@test "a pattern starts at the top, goes deep with **, and leaves no other directory" {
	local make='mkdir -p a/b c empty; touch .x.xml t.xml a/b/u.xml a/v.txt c/w.xml; ln -s a link'
	collect "$make" '*.xml'
	assert_results '.x.xml t.xml'
	collect "$make" '**/*.xml'
	assert_results '.x.xml a a/b a/b/u.xml c c/w.xml t.xml'
	assert_report .not_collected '[]'
	collect "$make" '[ab]/*' 'a/**' a/b/u.xml
	assert_report '[.collected[].path, .not_collected]' '["a/b/u.xml","a/v.txt",[]]'
}

@test "a pattern with a final slash takes directories alone" {
	collect 'mkdir log1; touch log1/a log2' 'log*/'
	assert_results 'log1 log1/a'
}

@test "a pattern that matches nothing is named, and takes nothing" {
	collect 'touch a' '*.xml'
	assert_contains "$output" 'not collected: *.xml: nothing matches it'
	assert_report '[.collected, .not_collected]' '[[],["*.xml"]]'
	assert_results ''
	[[ -d $T/results ]]
}

@test "a name that looks like a pattern is still collected" {
	collect 'touch "out[1].txt" "a, b[2]"' 'out[1].txt' '"a, b[2]"'
	assert_report '[.collected[].path, .not_collected]' '["a, b[2]","out[1].txt",[]]'
}

@test "a pattern in another syntax is refused" {
	local value
	for value in '*.{xml,json}' '*.xml,*.json' '^.*\.xml$' '/tmp/*.{a,b}' '!*.log' '**.xml'; do
		never_starts policy-value --set "output.collect=$value" --set "output.collect-to=$T/out"
	done
}

@test "a pattern follows no link, and takes no hidden file" {
	mkdir "$HOME/private"
	echo secret | tee .env >"$HOME/private/key"
	collect "ln -s '$HOME/private' out; ln -s '$HOME/private/key' key" '**/key' '.e*' 'out/*'
	assert_report '[.collected, (.not_collected | sort)]' '[[],[".env","key","out","out/*"]]'
	assert_results ''
}

@test "a closed directory that could hold a match is named" {
	! is_root || skip 'root reads it'
	collect 'mkdir -p a/shut b/shut; touch a/x.xml; chmod 0 a/shut b/shut' 'a/**/*.xml'
	assert_report '[.collected[].path, .not_collected]' '["a/x.xml",["a/shut"]]'
}

@test "what stands in the way of several values is named once" {
	collect 'mkdir real; touch real/a.xml; ln -s real logs' 'logs/*.xml' 'logs/*.json' logs
	assert_contains "$output" 'not collected: logs: it is a symlink'
	assert_report .not_collected '["logs","logs/*.json","logs/*.xml"]'
}

@test "a pattern may match the directory that holds collect-to" {
	mkdir out
	inside --set 'output.collect=o*' --set output.collect-to=out/results 'touch out/a'
	assert_equal "$(find out -type f | sort | xargs)" 'out/a out/results/out/a'
}

@test "an absolute path is the sandbox's, and comes out beside the workspace's" {
	collect 'mkdir /var/tmp/logs; echo 1 >/var/tmp/logs/a.log; echo 2 >/dev/shm/b; touch c' \
		'/var/tmp/*/*.log' /dev/shm/../shm/b /var/tmp/absent c
	assert_results 'c dev dev/shm dev/shm/b var var/tmp var/tmp/logs var/tmp/logs/a.log'
	assert_equal "$(cat "$T"/results/{var/tmp/logs/a.log,dev/shm/b} | xargs)" '1 2'
	assert_report '[.collected[].path, .not_collected]' \
		'["/dev/shm/b","/var/tmp/logs/a.log","c",["/var/tmp/absent"]]'
}

@test "an absolute path in the workspace lands where a relative one does" {
	collect 'touch a.xml b' "$PWD/*.xml" "$PWD/b"
	assert_results 'a.xml b'
}

@test "an absolute path needs no workspace, and a relative one does" {
	pinwrap run -p system --set output.collect=/tmp/a --set "output.collect-to=$T/results" touch /tmp/a
	assert_results 'tmp tmp/a'
	refused policy-conflict run -p system --set output.collect=a --set "output.collect-to=$T/other" true
}

@test "an absolute path reaches nothing of the host, by a link either" {
	echo secret | tee "$HOME/host-key" >"$T/host-key"
	collect "ln -s '$T' /var/tmp/link; ln -s /proc/self/root /var/tmp/root" \
		"$HOME/host-key" /var/tmp/link/host-key "/var/tmp/root$T/host-key" /proc/self/environ \
		'/[!u]*/**/host-key'
	assert_report .collected '[]'
	assert_equal "$(find "$T/results" ! -type d)" ''
}

@test "no file of the workspace passes for an absolute one" {
	collect 'mkdir -p var/tmp/dir; echo real >/var/tmp/score; touch /var/tmp/dir
		echo forged >var/tmp/score; touch var/tmp/other var/tmp/dir/a' '/var/tmp/*' .
	assert_equal "$(<"$T/results/var/tmp/score")" real
	assert_report '[.collected[].path, .not_collected]' \
		'["/var/tmp/dir","/var/tmp/score","var/tmp/other",["var/tmp/dir","var/tmp/score"]]'
}

@test "collect-size holds for both together" {
	collect 'truncate -s 600K /var/tmp/a b; truncate -s 424K c' /var/tmp/a b $'c\ncollect-size = 1M'
	assert_report '[.collected[].path, .not_collected]' '["/var/tmp/a","c",["b"]]'
}

@test "thousands of matches all come out" {
	collect 'seq -f %g.xml 3000 | xargs touch; touch other' '*.xml' '1*'
	assert_report '[(.collected | length), .not_collected]' '[3000,[]]'
}
