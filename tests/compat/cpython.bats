# Parts of CPython's own test suite, compared case by case.
load compare

# compare_tests NAME...
compare_tests() {
	# A network namespace does not confine vsock, so its cases stay out.
	local regrtest=(/usr/bin/python3 -m test -j 4 --verbose2 --timeout 900 --ignore '*VSOCK*') host

	outside "${regrtest[@]}" --junit-xml "$T/outside.xml" "$@" >"$T/outside.log" 2>&1 &
	host=$!
	# Cases fail on the host too, so the status says nothing.
	inside "${regrtest[@]}" --junit-xml "$PWD/inside.xml" "$@" >"$T/inside.log" 2>&1 || true
	wait "$host" || true
	run python3 "$BATS_TEST_DIRNAME/cpython.py" "$T/outside.xml" inside.xml "$BATS_TEST_DIRNAME/cpython.txt"
	((status == 0)) || fail "$output" "$(tail -n 60 "$T/inside.log")"
	echo "# $output" >&3
}

@test "CPython's tests of files, processes and terminals end as they do outside" {
	compare_tests test_os test_posix test_subprocess test_signal test_pty
}

@test "CPython's tests of sockets, threads and asyncio end as they do outside" {
	compare_tests test_socket test_threading test_asyncio
}

@test "CPython's tests of multiprocessing end as they do outside" {
	compare_tests test_multiprocessing_{fork,forkserver,spawn}
}
