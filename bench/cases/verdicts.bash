# Whether a program 10% over a limit, and one 10% under, each get one verdict every time.
# shellcheck disable=SC2016 # for the shell inside
rounds=${PINWRAP_ROUNDS:-100}
cp "$BUILD/tests/hog" .
head -c 200M /dev/zero >mapped

# trial LABEL VERDICT LIMIT=VALUE SCRIPT: by `run`, and by `exec` in a sandbox with that limit.
trial() {
	local way round right options=(--set "limits.$3")
	[[ $3 != disk=* ]] || options+=(--draft trial)
	for way in run exec; do
		[[ $way == run || $3 != cpu-time=* ]] || continue
		[[ $way == run ]] || pinwrap start box --parent $$ "${options[@]}"
		right=0
		for ((round = 0; round < rounds; round++)); do
			if [[ $way == run ]]; then
				pinwrap run --report "$T/report" "${options[@]}" sh -c "$4" || true
				[[ $3 != disk=* ]] || pinwrap discard trial
			else
				pinwrap exec --report "$T/report" box sh -c "$4" || true
				[[ $4 != *fill ]] || pinwrap exec box rm -f /tmp/fill fill
			fi &>/dev/null
			[[ $(<"$T/report") != *"$2"* ]] || ((++right))
		done
		[[ $way == run ]] || pinwrap stop box &>/dev/null
		figure "$way: $1" "$((100 * right / rounds))" % '>= 100'
	done
}

over() { trial "$1, over" "\"limit\": \"${2%%=*}\"" "${@:2}"; }
under() { trial "$1, under" '"status": "exited", "exit_code": 0' "${@:2}"; }

over 'dd' memory=16M 'exec dd if=/dev/zero of=/dev/null bs=18022K count=1'
under 'dd' memory=16M 'exec dd if=/dev/zero of=/dev/null bs=14746K count=1'
over 'dd in a script' memory=16M '/bin/true; dd if=/dev/zero of=/dev/null bs=18022K count=1; :'
under 'dd thrice' memory=16M 'for i in 1 2 3; do dd if=/dev/zero of=/dev/null bs=14746K count=1; done'
over 'a peak that is freed' memory=50M './hog spike 55; :'
under 'a peak that is freed' memory=50M './hog spike 45; :'
under '200M of a file, read' memory=16M './hog reads 200; :'
under '30M of a file, written' memory=16M './hog writes 30; :'
over 'two processes for 250 ms' memory=40M '(./hog private 22 9 & ./hog private 22 9 &) |
	{ read -r _; read -r _; sleep 0.25; pkill -x hog; }'
under 'two processes for 250 ms' memory=40M '(./hog private 17 9 & ./hog private 17 9 &) |
	{ read -r _; read -r _; sleep 0.25; pkill -x hog; }'
over 'one process' processes=1 '/bin/true; /bin/true; :'
under 'one process' processes=1 'exec /bin/true'
over 'ten processes for 250 ms' processes=10 'for i in 1 2 3 4 5 6 7 8 9 10; do sleep 0.25 & done; wait'
under 'ten processes for 250 ms' processes=10 'for i in 1 2 3 4 5 6 7 8; do sleep 0.25 & done; wait'
over 'CPU time' cpu-time=100ms 'exec ./hog cpu 110'
under 'CPU time' cpu-time=100ms 'exec ./hog cpu 90'
over 'temporary files' tmp-size=10M 'exec head -c 11M /dev/zero >/tmp/fill'
under 'temporary files' tmp-size=10M 'exec head -c 9M /dev/zero >/tmp/fill'
over 'a draft' disk=10M 'exec head -c 11M /dev/zero >fill'
under 'a draft' disk=10M 'exec head -c 9M /dev/zero >fill'
over 'output' output=100K 'exec head -c 110K /dev/zero'
under 'output' output=100K 'exec head -c 90K /dev/zero'
over 'a file' file-size=100K 'exec head -c 110K /dev/zero >file'
under 'a file' file-size=100K 'exec head -c 90K /dev/zero >file'
