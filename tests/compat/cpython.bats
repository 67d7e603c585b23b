# Parts of CPython's own test suite, compared case by case.
load compare

# compare_tests NAME...
compare_tests() {
	local regrtest=(/usr/bin/python3 -m test -j 4 --verbose2 --timeout 900) host
	# A network namespace does not confine vsock. On a kernel without UDP-Lite, its cases crash regrtest.
	regrtest+=(--ignore '*VSOCK*' --ignore '*UDPLITE*')

	outside "${regrtest[@]}" --junit-xml "$T/outside.xml" "$@" >"$T/outside.log" 2>&1 &
	host=$!
	# Cases fail on the host too, so the status says nothing.
	inside "${regrtest[@]}" --junit-xml "$PWD/inside.xml" "$@" >"$T/inside.log" 2>&1 || true
	wait "$host" || true
	run python3 "$BATS_TEST_DIRNAME/cpython.py" "$T/outside.xml" inside.xml \
		"$BATS_TEST_DIRNAME/cpython.txt" "$@"
	((status == 0)) || fail "$(tail -n 40 "$T"/{outside,inside}.log)"
	echo "# $output" >&3
}

@test "CPython's tests of files, processes and terminals end as they do outside" {
	compare_tests test_os test_posix test_subprocess test_signal test_pty
}

@test "CPython's tests of sockets end as they do outside" {
	compare_tests test_socket
}

@test "CPython's tests of threads and asyncio end as they do outside" {
	compare_tests test_threading test_asyncio
}

@test "CPython's tests of multiprocessing end as they do outside" {
	compare_tests test_multiprocessing_{fork,forkserver,spawn}
}
